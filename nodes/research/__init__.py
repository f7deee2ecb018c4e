"""The roles and loops of `research` and `report`: plan, retrieve, write, review and revise."""

from .cited_review import CitedReview, CitedState
from .draft_review import DraftReview, DraftState
from .evidence import MAX_EVIDENCE, Evidence
from .fact_checker import ASK_FOR_FAITHFULNESS, default_reviewer
from .limited_team import LimitedTeam
from .outliner import default_outliner, outline_shape, with_excerpts
from .planner import default_planner
from .retriever import Retrievers, enrol_retriever, list_retrievers
from .search_loop import SearchLoop
from .section_research import SectionResearch
from .writer import REMINDER, RULES, as_draft, default_reviser, default_writer, what_is_missing

__all__ = [
    "ASK_FOR_FAITHFULNESS",
    "MAX_EVIDENCE",
    "REMINDER",
    "RULES",
    "CitedReview",
    "CitedState",
    "DraftReview",
    "DraftState",
    "Evidence",
    "LimitedTeam",
    "Retrievers",
    "SearchLoop",
    "SectionResearch",
    "as_draft",
    "default_outliner",
    "default_planner",
    "default_reviewer",
    "default_reviser",
    "default_writer",
    "enrol_retriever",
    "list_retrievers",
    "outline_shape",
    "what_is_missing",
    "with_excerpts",
]
