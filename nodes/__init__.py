"""What a member is and how it runs, the roles, and the parts to build a pattern from."""

from ..state.aliases import add_old_paths
from .agent.agent import Agent
from .builder.team import Team
from .members.function import StepContext
from .members.person import Person
from .members.remote import RemoteAgent
from .members.types import MemberLike
from .patterns.blackboard.specialist import Specialist
from .patterns.event_bus.message import Message
from .patterns.stage import Stage
from .patterns.voting.track_record import TrackRecord
from .runtime.blueprint import BEGIN, FINISH
from .runtime.brief import Brief
from .runtime.graph import TeamGraph
from .runtime.member import Member, Scope
from .runtime.results import Blocked, Handoff, Refusal, Work
from .runtime.worker_report import WorkerReport
from .tools.mcp_server import MCPServer
from .tools.tool import Tool
from .tools.workspace import Workspace

__all__ = [
    "BEGIN",
    "FINISH",
    "Agent",
    "Blocked",
    "Brief",
    "Handoff",
    "MCPServer",
    "Member",
    "MemberLike",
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
    "Work",
    "WorkerReport",
    "Workspace",
]

add_old_paths(__name__)
