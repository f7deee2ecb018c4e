"""The collaboration patterns. Each factory gives a compiled graph that can be a member of any."""

from ..knowledge.reports import answer_html, report_docx, report_html
from ..nodes.agent import Withdrawn
from .blackboard import BlackboardOutput, blackboard
from .chat import as_node, astream_answer, stream_answer
from .debate import DebateOutput, debate
from .declarative import load, team_schema
from .event_bus import EventBusOutput, event_bus
from .fact_check import FactCheckOutput, fact_check
from .group_chat import ChatOutput, group_chat
from .guard import guard
from .map_reduce import map_reduce
from .orchestrate import OrchestrateOutput, orchestrate
from .parallel import parallel
from .pipeline import PipelineOutput, pipeline
from .report import ReportOutput, report
from .research import ResearchOutput, research
from .review_loop import ReviewedOutput, review_loop
from .router import RouterOutput, router
from .swarm import SwarmOutput, swarm
from .vote import VoteOutput, vote

__all__ = [
    "BlackboardOutput",
    "ChatOutput",
    "DebateOutput",
    "EventBusOutput",
    "FactCheckOutput",
    "OrchestrateOutput",
    "PipelineOutput",
    "ReportOutput",
    "ResearchOutput",
    "ReviewedOutput",
    "RouterOutput",
    "SwarmOutput",
    "VoteOutput",
    "Withdrawn",
    "answer_html",
    "as_node",
    "astream_answer",
    "blackboard",
    "debate",
    "event_bus",
    "fact_check",
    "group_chat",
    "guard",
    "load",
    "map_reduce",
    "orchestrate",
    "parallel",
    "pipeline",
    "report",
    "report_docx",
    "report_html",
    "research",
    "review_loop",
    "router",
    "stream_answer",
    "swarm",
    "team_schema",
    "vote",
]
