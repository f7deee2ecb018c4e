"""Counts answers, and knows when more of them could no longer change the winner."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import comb, isclose

from ....models import Shape
from ....state import Content, Outcome, as_text, text_of
from .answers import final_answer
from .matching import vote_key

CONFIDENCE = 0.93
"""The default of `vote`'s early stop, which `benchmarks/votes.py` chooses."""


@dataclass
class AnswerGroup:
    """The ballots that gave the same answer."""

    ballots: list[Outcome] = field(default_factory=list)
    weight: float = 0

    @property
    def best(self) -> Outcome:
        return min(self.ballots, key=lambda ballot: len(ballot["issues"]))


def group_answers(
    ballots: Iterable[Outcome],
    shape: Shape | None,
    weights: Mapping[str, float] = {},
    task: Content = "",
) -> list[AnswerGroup]:
    """Group ballots by answer, with the heaviest group first. Failed ballots are left out.

    The `task` shows whether a reason that follows a choice is part of the answer.
    """
    groups: dict[str, AnswerGroup] = {}
    asked = text_of(task)
    for ballot in ballots:
        if (answer := ballot["result"]) is not None:
            key = vote_key(shape.gist(answer) if shape and shape.gist else answer, asked)
            group = groups.setdefault(key, AnswerGroup())
            group.ballots.append(ballot)
            group.weight += weights.get(ballot["member"], 1)
    return sorted(groups.values(), key=lambda group: -group.weight)


def merge_groups(groups: Sequence[AnswerGroup], same: Iterable[Sequence[int]]) -> list[AnswerGroup]:
    """Make one group of those at each list of places in `same`, and put the heaviest first."""
    merged = dict(enumerate(groups))
    for places in same:
        parts = [merged.pop(at) for at in sorted(places)]
        ballots = [ballot for part in parts for ballot in part.ballots]
        merged[min(places)] = AnswerGroup(ballots, sum(part.weight for part in parts))
    return sorted((merged[at] for at in sorted(merged)), key=lambda group: -group.weight)


def restore_groups(stored: Iterable[list[Outcome]]) -> list[AnswerGroup]:
    """Rebuild groups from the state, which stores only their ballots."""
    return [AnswerGroup(ballots) for ballots in stored]


def leaders(groups: Sequence[AnswerGroup]) -> list[AnswerGroup]:
    return [group for group in groups if isclose(group.weight, groups[0].weight)]


def has_majority(groups: Sequence[AnswerGroup]) -> bool:
    """Check whether the leader outweighs all the others together, however they might merge."""
    others = sum(group.weight for group in groups[1:])
    return len(groups) < 2 or (groups[0].weight > others and not isclose(groups[0].weight, others))


def count_votes(groups: Iterable[AnswerGroup]) -> dict[str, float]:
    return {as_text(final_answer(group.best["result"])): group.weight for group in groups}


def draws_to_settle(
    groups: Sequence[AnswerGroup],
    to_come: Sequence[float],
    unheard: int,
    confidence: float = CONFIDENCE,
) -> int:
    """The fewest further ballots that could make the lead safe, if all went to the leader.

    `to_come` has the weights of those that may yet be drawn. The first `unheard` are from voters
    who have not voted, and who may be unlike the others, so no odds are taken until they have.
    """
    first, second = [*groups, AnswerGroup(), AnswerGroup()][:2]
    lead, left = first.weight - second.weight, sum(to_come)
    rival = max((len(group.ballots) for group in groups[1:]), default=0)
    for drawn, weight in enumerate(to_come):
        if lead > left and not isclose(lead, left):
            return drawn
        if (
            drawn >= unheard
            and lead > 0
            and _behind(len(first.ballots) + drawn, rival) <= 1 - confidence
        ):
            return drawn
        lead, left = lead + weight, left - weight
    return len(to_come)


def _behind(leader: int, rival: int) -> float:
    """Return the chance that the rival is the likelier answer: Beta(leader+1, rival+1) < 1/2."""
    trials = leader + rival + 1
    return sum(comb(trials, wins) for wins in range(rival + 1)) / 2**trials
