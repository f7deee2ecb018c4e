"""The kit for writing a pattern. The built-in patterns are written with it too."""

from ..members.function import StepContext
from ..members.person import decide
from ..members.types import Chooser, MemberLike, Reviewer, Role
from ..runtime.arguments import require_int, require_number
from ..runtime.blueprint import BEGIN, FINISH
from ..runtime.brief import Brief
from ..runtime.document_limits import keeps_callers_limits
from ..runtime.graph import TeamGraph
from ..runtime.items import ITEMS, find_items
from ..runtime.member import Member, Scope
from ..runtime.results import Blocked, Handoff, Refusal, Work
from ..runtime.schemas import NULL, TEXT
from ..runtime.sources import validate_sources
from .finish import answer_turn, apology_for
from .team import Team
from .timeout import ask_within
from .unseen import show_steps, unseen

__all__ = [
    "BEGIN",
    "FINISH",
    "ITEMS",
    "NULL",
    "TEXT",
    "Blocked",
    "Brief",
    "Chooser",
    "Handoff",
    "Member",
    "MemberLike",
    "Refusal",
    "Reviewer",
    "Role",
    "Scope",
    "StepContext",
    "Team",
    "TeamGraph",
    "Work",
    "answer_turn",
    "apology_for",
    "ask_within",
    "decide",
    "find_items",
    "keeps_callers_limits",
    "require_int",
    "require_number",
    "show_steps",
    "unseen",
    "validate_sources",
]
