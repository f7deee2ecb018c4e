"""Roles that several patterns share: the reviewer and its loop, the combiner and the chooser."""

from .chooser import default_chooser, member_choices, name_shape
from .combiner import combined_result_or, combiner_brief, default_combiner
from .default_role import DefaultRole
from .review_loop import (
    Review,
    ReviewLoop,
    Reviews,
    ReviewState,
    at_round_cap,
    may_revise,
    revision_brief,
    verdict_brief,
    with_comment,
)
from .reviewer import approves, default_critic

__all__ = [
    "DefaultRole",
    "Review",
    "ReviewLoop",
    "ReviewState",
    "Reviews",
    "approves",
    "at_round_cap",
    "combined_result_or",
    "combiner_brief",
    "default_chooser",
    "default_combiner",
    "default_critic",
    "may_revise",
    "member_choices",
    "name_shape",
    "revision_brief",
    "verdict_brief",
    "with_comment",
]
