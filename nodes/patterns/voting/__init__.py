"""Comparing and counting answers, for `vote` and `debate`."""

from .answers import ASK_FOR_FINAL_ANSWER
from .ballots import (
    CONFIDENCE,
    count_votes,
    draws_to_settle,
    group_answers,
    has_majority,
    leaders,
    restore_groups,
)
from .grouper import Grouper, Grouping
from .judge import Adjudicator
from .swaps import merge_swapped
from .track_record import TrackRecord

__all__ = [
    "ASK_FOR_FINAL_ANSWER",
    "CONFIDENCE",
    "Adjudicator",
    "Grouper",
    "Grouping",
    "TrackRecord",
    "count_votes",
    "draws_to_settle",
    "group_answers",
    "has_majority",
    "leaders",
    "merge_swapped",
    "restore_groups",
]
