"""Making and running the plans of `orchestrate`."""

from .plans import Plan, ask_and_correct, default_orchestrator, how_to_plan, plan_shape
from .scheduler import Attempt, execute_plan, result_in

__all__ = [
    "Attempt",
    "Plan",
    "ask_and_correct",
    "default_orchestrator",
    "execute_plan",
    "how_to_plan",
    "plan_shape",
    "result_in",
]
