"""The collaboration patterns. Each factory gives a compiled graph that can be a member of any."""

from .debate import debate
from .map_reduce import map_reduce
from .orchestrate import orchestrate
from .parallel import parallel
from .pipeline import pipeline
from .research import research
from .review_loop import review_loop
from .router import router
from .vote import vote

__all__ = [
    "debate",
    "map_reduce",
    "orchestrate",
    "parallel",
    "pipeline",
    "research",
    "review_loop",
    "router",
    "vote",
]
