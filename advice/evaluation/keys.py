"""What a saved run or verdict is found by: everything that could have changed it."""

from collections import Counter
from collections.abc import Mapping
from functools import cache
from typing import Any

from ...knowledge.search.limits import limits_in_force
from ...state import Settings, as_text
from ...state.settings import LIMITS
from .earlier_releases import earlier_fingerprints, earlier_setup
from .fingerprint import fingerprint
from .saved_results import SavedResults

_DECIDING = ("model", "fallback_models", *LIMITS, "call_timeout", "document_limit", "cache")


class Keys:
    """Each method also carries over what an earlier release saved for the same thing."""

    def __init__(
        self,
        saved: SavedResults,
        teams: Mapping[str, Any],
        judge: Any,
        cases: list[dict[str, Any]],
        settings: Settings,
    ) -> None:
        self._saved = saved
        self._cases = cases
        members = {None: judge, **teams}
        self._fingerprints = {
            name: fingerprint(member) if saved.path else "" for name, member in members.items()
        }

        defaults = Settings()
        given = {name: getattr(settings, name) for name in _DECIDING}
        given = {name: value for name, value in given.items() if value != getattr(defaults, name)}
        self._setup = [fingerprint(given), settings.storable()["prices"], limits_in_force()]

        # Earlier releases knew no limit, so what they saved was made from every document.
        is_limited = bool(settings.document_limit or limits_in_force())
        self._earlier_setup = earlier_setup(settings)
        self._earlier = cache(
            lambda name: (
                [] if is_limited else earlier_fingerprints(members[name], saved.earlier_saved_at)
            )
        )

        # A case is known by its content, so that adding one does not displace the others.
        seen: Counter[str] = Counter()
        self._repeats = []
        for case in cases:
            seen[text := as_text(case["input"])] += 1
            self._repeats.append(seen[text])

    def of_run(self, name: str, at: int) -> list[Any]:
        input = self._cases[at]["input"]
        key = [name, self._fingerprints[name], self._setup, self._repeats[at], input]
        self._saved.carry_over(
            key,
            lambda: ([name, old, self._earlier_setup, at, input] for old in self._earlier(name)),
        )
        return key

    def of_verdict(self, result: Any, at: int) -> list[Any]:
        judged = [result, self._cases[at]]
        key = [self._fingerprints[None], self._setup, *judged]
        self._saved.carry_over(
            key, lambda: ([old, self._earlier_setup, *judged] for old in self._earlier(None))
        )
        return key
