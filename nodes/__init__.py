"""What a member is and how it runs, the roles, and the parts to build a pattern from."""

from .agent import Agent
from .brief import Brief
from .function import StepContext
from .graph import TeamGraph
from .member import Handoff, Member, Refusal
from .scope import Scope
from .stage import Stage
from .team import BEGIN, FINISH, Team
from .track_record import TrackRecord
from .worker_report import WorkerReport

__all__ = [
    "BEGIN",
    "FINISH",
    "Agent",
    "Brief",
    "Handoff",
    "Member",
    "Refusal",
    "Scope",
    "Stage",
    "StepContext",
    "Team",
    "TeamGraph",
    "TrackRecord",
    "WorkerReport",
]
