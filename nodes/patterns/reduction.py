"""Groups results that do not fit one prompt, for reducing them level by level."""

from collections.abc import Sequence
from typing import Any, NotRequired

from typing_extensions import TypedDict

from ...state import Issue, Outcome, as_text, has_code
from .origins import Origin, merge_origins


class Level(TypedDict):
    groups: list[list[Any]]
    size: int | None
    """The most characters in a group, which shrinks when a model refuses one as too long."""
    reduced: int
    """How many reductions the levels before this one made."""
    origins: NotRequired[list[list[Origin]]]
    """Where each group's results came from, if the reducer is told that."""


def make_level(
    results: list[Any], size: int | None, reduced: int = 0, origins: Sequence[Origin] = ()
) -> Level:
    """Group the results. A group takes at least two, so each level is smaller than the last."""
    groups: list[list[Any]] = [[]]
    grouped_origins: list[list[Origin]] = [[]]
    used = 0
    for at, result in enumerate(results):
        origin = origins[at : at + 1]
        length = _characters([result], origin) if size else 0
        if size and used + length > size and len(groups[-1]) >= 2:
            groups.append([])
            grouped_origins.append([])
            used = 0
        groups[-1].append(result)
        grouped_origins[-1] += origin
        used += length
    return {"groups": groups, "size": size, "reduced": reduced, "origins": grouped_origins}


def origins_in(level: Level, group: int) -> list[Origin]:
    """Return the origins of one group's results. A run stored by version 0.1 has none."""
    return level["origins"][group] if "origins" in level else []


def groups_to_reduce(level: Level) -> list[list[Any]]:
    """Return this level's groups. A single result that is left over waits for the next level."""
    groups = level["groups"]
    return groups[:-1] if len(groups) > 1 and len(groups[-1]) == 1 else groups


def next_level(level: Level, outcomes: list[Outcome]) -> tuple[Level | None, list[Issue]]:
    """Return the next level, or `None` if this was the last, and this level's issues."""
    results: list[Any] = []
    origins: list[Origin] = []
    issues: list[Issue] = []
    size, split = level["size"], False
    for at, (group, outcome) in enumerate(zip(level["groups"], outcomes, strict=False)):
        sources = origins_in(level, at)
        if outcome.get("too_long") and len(group) > 2:
            results += group
            origins += sources
            half = max(_characters(group, sources) // 2, 1)
            size, split = min(size or half, half), True
            continue
        issues += outcome["issues"]
        if outcome["result"] is not None:
            results.append(outcome["result"])
            origins += [merge_origins(sources)] if sources else []
    if has_code(issues, "budget") or not results or (len(level["groups"]) == 1 and not split):
        return None, issues
    for at in range(len(outcomes), len(level["groups"])):
        results += level["groups"][at]
        origins += origins_in(level, at)
    return make_level(results, size, level["reduced"] + len(outcomes), origins), issues


def _characters(results: Sequence[Any], origins: Sequence[Origin]) -> int:
    return sum(len(as_text(result)) for result in results) + sum(len(o["label"]) for o in origins)
