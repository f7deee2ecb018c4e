"""Groups results that do not fit one prompt, for reducing them level by level."""

from typing import Any

from typing_extensions import TypedDict

from ...state import Issue, Outcome, as_text, has_code


class Level(TypedDict):
    groups: list[list[Any]]
    size: int | None
    """The most characters in a group, which shrinks when a model refuses one as too long."""
    reduced: int
    """How many reductions the levels before this one made."""


def make_level(results: list[Any], size: int | None, reduced: int = 0) -> Level:
    """Group the results. A group takes at least two, so each level is smaller than the last."""
    groups: list[list[Any]] = [[]]
    used = 0
    for result in results:
        length = len(as_text(result)) if size else 0
        if size and used + length > size and len(groups[-1]) >= 2:
            groups.append([])
            used = 0
        groups[-1].append(result)
        used += length
    return {"groups": groups, "size": size, "reduced": reduced}


def groups_to_reduce(level: Level) -> list[list[Any]]:
    """Return this level's groups. A single result that is left over waits for the next level."""
    groups = level["groups"]
    return groups[:-1] if len(groups) > 1 and len(groups[-1]) == 1 else groups


def next_level(level: Level, outcomes: list[Outcome]) -> tuple[Level | None, list[Issue]]:
    """Return the next level, or `None` if this was the last, and this level's issues."""
    results: list[Any] = []
    issues: list[Issue] = []
    size, split = level["size"], False
    for group, outcome in zip(level["groups"], outcomes, strict=False):
        if outcome.get("too_long") and len(group) > 2:
            results += group
            half = max(sum(len(as_text(result)) for result in group) // 2, 1)
            size, split = min(size or half, half), True
            continue
        issues += outcome["issues"]
        if outcome["result"] is not None:
            results.append(outcome["result"])
    if has_code(issues, "budget") or not results or (len(level["groups"]) == 1 and not split):
        return None, issues
    results += [result for group in level["groups"][len(outcomes) :] for result in group]
    return make_level(results, size, level["reduced"] + len(outcomes)), issues
