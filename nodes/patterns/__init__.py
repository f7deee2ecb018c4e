"""The logic behind single patterns, whose graphs are in `rolegraph.graphs`."""

from .guarding import check_input, check_output, guarded_brief
from .handoffs import (
    HandoffRecord,
    ask_in_swarm,
    handoff_targets,
    last_to_answer,
    next_handoff,
    tool_notes,
)
from .origins import LONGEST_LABEL, Origin, origins_of, reducer_brief
from .reduction import Level, groups_to_reduce, make_level, next_level, origins_in
from .stage import Stage

__all__ = [
    "LONGEST_LABEL",
    "HandoffRecord",
    "Level",
    "Origin",
    "Stage",
    "ask_in_swarm",
    "check_input",
    "check_output",
    "groups_to_reduce",
    "guarded_brief",
    "handoff_targets",
    "last_to_answer",
    "make_level",
    "next_handoff",
    "next_level",
    "origins_in",
    "origins_of",
    "reducer_brief",
    "tool_notes",
]
