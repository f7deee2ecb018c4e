"""Read, split, index and search documents, quote from them, and check claims against them."""

from importlib import import_module
from typing import TYPE_CHECKING

from ..state.aliases import add_old_paths
from .drafts.checking import CheckedDraft, check_draft
from .extractive.quoting import quote_answer
from .loaders.custom import Reader
from .loaders.heartbeat import heartbeat
from .loaders.plain_text import read_plain_text
from .search.library import DocumentIdentity, DocumentText, Library, SkippedFile
from .search.limits import limited_to
from .search.passages import Passage
from .search.sections import Heading
from .text.citations import defuse_citations
from .text.questions import plan_queries
from .verify.checker import Entailment
from .verify.claims import Claim, check_claims, mark_unsupported
from .verify.conflicts import Conflict, find_conflicts
from .verify.local_entailment import LocalEntailment

if TYPE_CHECKING:
    from .search.local_embeddings import LocalEmbeddings
    from .search.local_reranker import LocalReranker

__all__ = [
    "CheckedDraft",
    "Claim",
    "Conflict",
    "DocumentIdentity",
    "DocumentText",
    "Entailment",
    "Heading",
    "Library",
    "LocalEmbeddings",
    "LocalEntailment",
    "LocalReranker",
    "Passage",
    "Reader",
    "SkippedFile",
    "check_claims",
    "check_draft",
    "defuse_citations",
    "find_conflicts",
    "heartbeat",
    "limited_to",
    "mark_unsupported",
    "plan_queries",
    "quote_answer",
    "read_plain_text",
]

add_old_paths(__name__)


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # These are imported on demand, because LangChain is slow to import.
        modules = {"LocalEmbeddings": "local_embeddings", "LocalReranker": "local_reranker"}
        if name not in modules:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".search.{modules[name]}", __name__), name)
