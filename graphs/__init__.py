"""The collaboration patterns. Each factory gives a compiled graph that can be a member of any."""

from ..knowledge.reports.report_page import report_html
from ..nodes.agent.streaming import Withdrawn
from .blackboard import blackboard
from .chat import as_node, astream_answer, stream_answer
from .debate import debate
from .event_bus import event_bus
from .group_chat import group_chat
from .map_reduce import map_reduce
from .orchestrate import orchestrate
from .parallel import parallel
from .pipeline import pipeline
from .report import report
from .research import research
from .review_loop import review_loop
from .router import router
from .swarm import swarm
from .vote import vote

__all__ = [
    "Withdrawn",
    "as_node",
    "astream_answer",
    "blackboard",
    "debate",
    "event_bus",
    "group_chat",
    "map_reduce",
    "orchestrate",
    "parallel",
    "pipeline",
    "report",
    "report_html",
    "research",
    "review_loop",
    "router",
    "stream_answer",
    "swarm",
    "vote",
]
