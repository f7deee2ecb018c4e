"""Notices debaters who agree, and have only taken each other's words."""

from collections.abc import Sequence

from ....state import text_of
from ...builder import Scope
from .ballots import AnswerGroup, merge_groups
from .matching import Answer


def merge_swapped(
    groups: Sequence[AnswerGroup], before: Sequence[AnswerGroup], scope: Scope
) -> list[AnswerGroup]:
    """Merge answers that changed hands since the round `before`, if one restates the other.

    A swap alone shows nothing, since two debaters can each persuade the other.
    """
    task = text_of(scope.brief.task)
    held, now = _answers(before, task), _answers(groups, task)
    moves = [(held[by], now[by]) for by in now if by in held and held[by].key != now[by].key]
    swapped = {left.key for left, _ in moves} & {taken.key for _, taken in moves}
    places = {
        now[ballot["member"]].key: at
        for at, group in enumerate(groups)
        for ballot in group.ballots
        if ballot["member"] in now
    }
    same: list[set[int]] = []
    for left, taken in moves:
        if {left.key, taken.key} <= swapped and left.restates(taken):
            pair = {places[left.key], places[taken.key]}
            linked = [known for known in same if known & pair]
            same = [known for known in same if known not in linked] + [pair.union(*linked)]
    return merge_groups(groups, map(sorted, same))


def _answers(groups: Sequence[AnswerGroup], task: str) -> dict[str, Answer]:
    return {
        ballot["member"]: Answer.of(ballot["result"], task)
        for group in groups
        for ballot in group.ballots
        if isinstance(ballot["result"], str)
    }
