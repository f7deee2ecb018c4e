"""Read, split, index and search documents, quote from them, and check claims against them."""

from typing import TYPE_CHECKING

from ..state.aliases import add_old_paths
from .extractive.quoting import quote_answer
from .loaders.custom import Reader
from .loaders.heartbeat import heartbeat
from .loaders.plain_text import read_plain_text
from .search.library import DocumentText, Library, SkippedFile
from .search.passages import Passage
from .text.citations import defuse_citations
from .text.questions import plan_queries
from .verify.checker import Entailment
from .verify.claims import Claim, check_claims, mark_unsupported
from .verify.conflicts import Conflict, find_conflicts
from .verify.local_entailment import LocalEntailment

if TYPE_CHECKING:
    from .search.local_embeddings import LocalEmbeddings

__all__ = [
    "Claim",
    "Conflict",
    "DocumentText",
    "Entailment",
    "Library",
    "LocalEmbeddings",
    "LocalEntailment",
    "Passage",
    "Reader",
    "SkippedFile",
    "check_claims",
    "defuse_citations",
    "find_conflicts",
    "heartbeat",
    "mark_unsupported",
    "plan_queries",
    "quote_answer",
    "read_plain_text",
]

add_old_paths(__name__)


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # `LocalEmbeddings` is imported on demand, because LangChain is slow to import.
        if name != "LocalEmbeddings":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .search.local_embeddings import LocalEmbeddings

        return LocalEmbeddings
