"""Tells a reducer which items each result came from, at every level of a reduction."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from typing_extensions import TypedDict

from ...models import Section
from ...state import Outcome, abridged, as_text
from ..builder import Brief
from ..roles import combiner_brief

_EXCERPT = 120
LONGEST_LABEL = _EXCERPT + 30
"""The most characters in a result's label."""
_LONGEST_MISSING = 1_000
_ONLY_A_PART = Section.rule(
    "Your part",
    "You have only some of the results, and your reply will be combined with others. Keep the "
    "number and name of each item that the answer may need to mention.",
)


class Origin(TypedDict):
    """The items behind a result, as ranges of their indices with both ends included."""

    ranges: list[list[int]]
    label: str


def origins_of(items: Sequence[Any], outcomes: Sequence[Outcome]) -> list[Origin]:
    """Return an origin for each item whose worker gave a result."""
    return [
        {"ranges": [[at, at]], "label": _label(at, items[at])}
        for at, outcome in enumerate(outcomes)
        if outcome["result"] is not None
    ]


def merge_origins(origins: Sequence[Origin]) -> Origin:
    ranges = _joined(span for origin in origins for span in origin["ranges"])
    listed = _numbers(ranges)
    # Many failures leave many gaps, and the last reducer is told of those in any case.
    if len(listed) > _EXCERPT:
        listed = _numbers([[ranges[0][0], ranges[-1][1]]])
    return {"ranges": ranges, "label": f"Items {listed}, already combined"}


def reducer_brief(
    brief: Brief,
    items: Sequence[Any],
    *,
    results: list[Any],
    missing: Sequence[int],
    last: bool,
    origins: Sequence[Origin] = (),
) -> Brief:
    """Show a reducer one group of results. `last` says that they are all that is left."""
    if not origins:
        return combiner_brief(brief, results, missing)
    brief = combiner_brief(brief, results, labels=[origin["label"] for origin in origins])
    if not last:
        return brief.plus(_ONLY_A_PART, input=results)
    # This also finds the items of a group whose reduction failed.
    seen = {at for o in origins for first, end in o["ranges"] for at in range(first, end + 1)}
    if lost := [at for at in range(len(items)) if at not in seen]:
        names = "; ".join(_label(at, items[at]) for at in lost)
        if len(names) > _LONGEST_MISSING:
            numbers = _numbers(_joined([at, at] for at in lost))
            names = abridged(f"{len(lost)} items, numbered {numbers}", _LONGEST_MISSING)
        said = Section.of("Missing", f"These failed and gave no result: {names}")
        brief = brief.plus(said, input=results)
    return brief.plus(missing=missing)


def _label(at: int, item: Any) -> str:
    """Items are numbered from 1, since the reducer's answer is for people."""
    text = " ".join(as_text(item)[: 4 * _EXCERPT].split())
    shown = json.dumps(text, ensure_ascii=False) if isinstance(item, str) else text
    return f"Item {at + 1} ({shown if len(shown) <= _EXCERPT else shown[:_EXCERPT] + '…'})"


def _joined(ranges: Iterable[Sequence[int]]) -> list[list[int]]:
    joined: list[list[int]] = []
    for first, end in ranges:
        if joined and joined[-1][1] == first - 1:
            joined[-1][1] = end
        else:
            joined.append([first, end])
    return joined


def _numbers(ranges: Iterable[Sequence[int]]) -> str:
    return ", ".join(f"{a + 1}" if a == b else f"{a + 1} to {b + 1}" for a, b in ranges)
