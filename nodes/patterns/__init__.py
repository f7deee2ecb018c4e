"""The logic behind single patterns, whose graphs are in `rolegraph.graphs`."""

from .handoffs import (
    HandoffRecord,
    ask_in_swarm,
    handoff_targets,
    last_to_answer,
    next_handoff,
    tool_notes,
)
from .reduction import Level, groups_to_reduce, make_level, next_level
from .stage import Stage

__all__ = [
    "HandoffRecord",
    "Level",
    "Stage",
    "ask_in_swarm",
    "groups_to_reduce",
    "handoff_targets",
    "last_to_answer",
    "make_level",
    "next_handoff",
    "next_level",
    "tool_notes",
]
