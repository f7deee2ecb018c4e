"""The combiner, who makes one result of several and is told which are missing."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...models import Section
from ...state import Outcome, abridged, as_text
from ..agent import Agent
from ..builder import Brief
from .default_role import DefaultRole

_INSTRUCTIONS = """\
You combine your team's results into one answer to the task. Use only what the results say. \
If a part is missing, say so, and do not fill it in yourself."""


def default_combiner() -> DefaultRole:
    return DefaultRole(Agent("combiner", _INSTRUCTIONS), lambda results: results)


def combiner_brief(
    brief: Brief,
    results: Mapping[str, Any] | list[Any],
    missing: Sequence[str | int] = (),
    *,
    labels: Sequence[str] = (),
) -> Brief:
    """Show results to a combiner. `labels` tell an agent where each one in a list came from."""
    if isinstance(results, list):
        leads = [f"- {label}: " for label in labels] or ["- "] * len(results)
        shown = (lead + as_text(result) for lead, result in zip(leads, results, strict=True))
        sections = [Section("Results to combine", tuple(shown))]
    else:
        sections = [Section.of(f"Result of {name}", result) for name, result in results.items()]
        brief = brief.plus(results={**brief.results, **results})
    if missing:
        names = abridged(", ".join(map(str, missing)), 500)
        sections.append(Section.of("Missing", f"These failed and gave no result: {names}"))
    return brief.plus(*sections, input=results, missing=missing)


def combined_result_or(uncombined: Any, combined: Outcome | None) -> Any:
    """Return the combiner's result, or the results that it was given if it failed."""
    return uncombined if combined is None or combined["result"] is None else combined["result"]
