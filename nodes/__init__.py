"""What a member is and how it runs, the roles, and the parts to build a pattern from."""

from ..state.aliases import add_old_paths
from .agent.agent import Agent
from .builder.team import Team
from .builder.validation import BEGIN, FINISH
from .members.function import StepContext
from .members.person import Person
from .members.remote import RemoteAgent
from .patterns.blackboard.specialist import Specialist
from .patterns.event_bus.message import Message
from .patterns.stage import Stage
from .patterns.voting.track_record import TrackRecord
from .runtime.brief import Brief
from .runtime.graph import TeamGraph
from .runtime.member import Handoff, Member, Refusal
from .runtime.scope import Scope
from .runtime.worker_report import WorkerReport
from .tools.mcp_server import MCPServer
from .tools.tool import Tool
from .tools.workspace import Workspace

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

add_old_paths(__name__)
