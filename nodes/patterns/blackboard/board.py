"""The state of a blackboard, replayed from the specialists' contributions and the rulings."""

from collections.abc import Sequence
from typing import Any

from typing_extensions import TypedDict

from ....state import Issue, Outcome, as_text, has_code, issue, issues_of
from .specialist import TASK, BoundSpecialist

_DECLINED = ("needs_info", "out_of_scope", "low_confidence")


class Contribution(TypedDict):
    round: int
    outcome: Outcome


class Ruling(Contribution):
    key: str


class Board:
    def __init__(
        self,
        specialists: Sequence[BoundSpecialist],
        contributions: Sequence[Contribution],
        rulings: Sequence[Ruling],
    ) -> None:
        self.writes: list[dict[str, Any]] = []
        self.latest: dict[str, Outcome] = {}
        self._specialists = specialists
        self._claims: dict[str, dict[str, Any]] = {}
        """For each key, the competing values by member. The first of them is the entry."""
        self._last_written: dict[tuple[str, str], Any] = {}
        self._seen: dict[str, dict[str, Any]] = {}
        self._ruled: dict[str, tuple[dict[str, Any], Outcome]] = {}

        # Branches finish in any order, so the replay follows the order of specialists and keys.
        outcomes = {(c["round"], c["outcome"]["member"]): c["outcome"] for c in contributions}
        rulings = sorted(rulings, key=lambda ruling: ruling["key"])
        self.rounds = max((round for round, _ in outcomes), default=0)
        for round in range(1, self.rounds + 1):
            before = self.entries
            for specialist in specialists:
                if outcome := outcomes.get((round, specialist.member.name)):
                    self._contribute(round, specialist, outcome, specialist.inputs_in(before))
            for ruling in rulings:
                if ruling["round"] == round:
                    self._rule(ruling)

    @property
    def entries(self) -> dict[str, Any]:
        return {key: next(iter(claims.values())) for key, claims in self._claims.items()}

    @property
    def out_of_budget(self) -> bool:
        rulings = (outcome for _, outcome in self._ruled.values())
        return has_code(issues_of([*self.latest.values(), *rulings]), "budget")

    def ready(self) -> list[BoundSpecialist]:
        """Return the specialists who have what they need, and have not run with these inputs."""
        entries = self.entries
        return [
            specialist
            for specialist in self._specialists
            if {TASK, *entries}.issuperset(specialist.needs)
            and self._seen.get(specialist.member.name) != specialist.inputs_in(entries)
        ]

    def has_reached(self, goal: Sequence[str]) -> bool:
        """Check that the goal is written, and that none of its inputs is about to be redone."""
        sources = set(goal)
        for _ in self._specialists:
            sources |= {key for s in self._specialists if sources & {*s.writes} for key in s.inputs}
        redone = {key for s in self.ready() if s.member.name in self._seen for key in s.writes}
        return bool(goal) and self._claims.keys() >= {*goal} and not redone & sources

    def conflicts(self) -> dict[str, dict[str, Any]]:
        entries = self.entries
        return {
            key: claims
            for key, claims in self._claims.items()
            if any(value != entries[key] for value in claims.values())
        }

    def unheard_conflicts(self) -> dict[str, dict[str, Any]]:
        heard = {key: claims for key, (claims, _) in self._ruled.items()}
        return {key: claims for key, claims in self.conflicts().items() if heard.get(key) != claims}

    def open_issues(self, team_name: str) -> list[Issue]:
        conflicts = self.conflicts()
        outcomes = [self.latest[s.member.name] for s in self._specialists if self._is_open(s)]
        for key, (_, ruling) in self._ruled.items():
            if ruling["result"] is not None or key in conflicts:
                outcomes.append(ruling)
        issues = issues_of(outcomes)
        for key, claims in conflicts.items():
            told = "\n".join(f"{member} wrote: {as_text(v)}" for member, v in claims.items())
            said = f"The entry {key!r} is disputed, and the first value stands.\n{told}"
            issues.append(issue("conflict", team_name, said))
        return issues

    def _is_open(self, specialist: BoundSpecialist) -> bool:
        """A refusal is no open issue if others have written every entry of that specialist."""
        if (outcome := self.latest.get(specialist.member.name)) is None:
            return False
        declined = outcome["result"] is None and has_code(outcome["issues"], *_DECLINED)
        writers = (
            self._claims.get(key, {}).keys() - {specialist.member.name} for key in specialist.writes
        )
        return not (declined and all(writers))

    def _contribute(
        self, round: int, specialist: BoundSpecialist, outcome: Outcome, seen: dict[str, Any]
    ) -> None:
        name, written = specialist.member.name, specialist.written_in(outcome)
        self.latest[name] = outcome
        # A specialist is not run again because of its own write.
        self._seen[name] = seen | specialist.inputs_in(written)
        for key, value in written.items():
            self.writes.append({"round": round, "member": name, "key": key, "value": value})
            claims = self._claims.get(key, {})
            if key in seen:
                # A specialist that replaces a value that it was shown is revising it, not disputing
                # it.
                rivals = {m: claim for m, claim in claims.items() if claim != seen[key]}
                is_first = len(rivals) < len(claims)
                self._claims[key] = ({name: value} if is_first else {}) | rivals | {name: value}
            elif self._last_written.get((name, key)) != value:
                self._claims[key] = claims | {name: value}
            self._last_written[name, key] = value

    def _rule(self, ruling: Ruling) -> None:
        key, outcome = ruling["key"], ruling["outcome"]
        self._ruled[key] = (self._claims[key], outcome)
        if (value := outcome["result"]) is not None:
            name = outcome["member"]
            self._claims[key] = {name: value}
            self.writes.append(
                {"round": ruling["round"], "member": name, "key": key, "value": value}
            )
