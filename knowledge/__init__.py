"""Read, split, index and search documents, quote from them, and check claims against them."""

from typing import TYPE_CHECKING

from .citations import defuse_citations
from .conflicts import find_conflicts
from .library import Library
from .local_entailment import LocalEntailment
from .passages import Passage
from .questions import plan_queries
from .quoting import quote_answer
from .verify.claims import check_claims, mark_unsupported

if TYPE_CHECKING:
    from .local_embeddings import LocalEmbeddings

__all__ = [
    "Library",
    "LocalEmbeddings",
    "LocalEntailment",
    "Passage",
    "check_claims",
    "defuse_citations",
    "find_conflicts",
    "mark_unsupported",
    "plan_queries",
    "quote_answer",
]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # It stands on LangChain, which is slow to import and which keyword search does not need.
        if name != "LocalEmbeddings":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .local_embeddings import LocalEmbeddings

        return LocalEmbeddings
