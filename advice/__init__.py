"""What a team will cost, which pattern suits a task, and whether a team beats one agent."""

from ..state.aliases import add_old_paths
from .estimation.estimator import estimate
from .evaluation.comparison import Comparison
from .evaluation.runner import compare
from .recommendation.recommender import recommend

__all__ = ["Comparison", "compare", "estimate", "recommend"]

add_old_paths(__name__)
