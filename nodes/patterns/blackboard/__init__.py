"""The board, the specialists and the arbiter of `blackboard`."""

from ...runtime.arguments import parse_keys
from .arbitration import arbitrate
from .board import Board, Contribution, Ruling
from .specialist import TASK, BoundSpecialist, Specialist, check_reachable

__all__ = [
    "TASK",
    "Board",
    "BoundSpecialist",
    "Contribution",
    "Ruling",
    "Specialist",
    "arbitrate",
    "check_reachable",
    "parse_keys",
]
