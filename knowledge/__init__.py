"""Read, split, index and search documents, quote from them, and check claims against them."""

from .citations import defuse_citations
from .claims import check_claims, mark_unsupported
from .library import Library
from .passages import Passage
from .questions import plan_queries
from .quoting import quote_answer

__all__ = [
    "Library",
    "Passage",
    "check_claims",
    "defuse_citations",
    "mark_unsupported",
    "plan_queries",
    "quote_answer",
]
