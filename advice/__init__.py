"""What a team will cost, which pattern suits a task, and whether a team beats one agent."""

from .comparing import compare
from .comparison import Comparison
from .estimating import estimate
from .recommending import recommend

__all__ = ["Comparison", "compare", "estimate", "recommend"]
