"""What a member is and how it runs, the roles, and the parts to build a pattern from."""

from .agent import Agent
from .brief import Brief
from .function import StepContext
from .graph import TeamGraph
from .mcp_server import MCPServer
from .member import Handoff, Member, Refusal
from .message import Message
from .person import Person
from .remote import RemoteAgent
from .scope import Scope
from .soundness import BEGIN, FINISH
from .specialist import Specialist
from .stage import Stage
from .team import Team
from .tools import Tool
from .track_record import TrackRecord
from .worker_report import WorkerReport
from .workspace import Workspace

__all__ = [
    "BEGIN",
    "FINISH",
    "Agent",
    "Brief",
    "Handoff",
    "MCPServer",
    "Member",
    "Message",
    "Person",
    "Refusal",
    "RemoteAgent",
    "Scope",
    "Specialist",
    "Stage",
    "StepContext",
    "Team",
    "TeamGraph",
    "Tool",
    "TrackRecord",
    "WorkerReport",
    "Workspace",
]
