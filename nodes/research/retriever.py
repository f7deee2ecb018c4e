"""The retriever, which finds passages for a query."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, NamedTuple

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import Runnable
from langgraph.pregel import Pregel

from ...knowledge import Library, Passage
from ...knowledge.extractive.summary import Span, read_spans, spread
from ...knowledge.search.limits import limits_in_force, narrowed_to
from ...knowledge.search.metadata import matches, plain_entries
from ...knowledge.search.view import LibraryView
from ...models import Shape, bridge
from ..builder import TEXT, Brief, Member, Role, Scope, Team, Work
from ..members.function import call_function
from ..members.user_code import user_code
from ..tools.mcp_server import MCPServer, MCPTool
from .evidence import Evidence, fitted
from .lookups import Lookup, look_up

# After a query's first few passages, only those that score near the best are worth their tokens.
SURE_PASSAGES, _MOST_PASSAGES, _NEAR_BEST = 5, 40, 0.45
_ONLY_HEADINGS = re.compile(r"(?:#+ [^\n]*\n*+)++")


_Retriever = Library | Runnable | Role[str, Sequence[Any] | Mapping[str, Any]]
Retrievers = _Retriever | Sequence[_Retriever]
"""A `Library`, a LangChain retriever, a function from a query to passages, or a list of those."""


class Request(NamedTuple):
    """What a library is told beside the query."""

    question: str
    lookup: Lookup | None
    room: int
    spans: list[Span] | None = None  # These are read from start to end, in place of a search.


def list_retrievers(given: Any) -> list[Any]:
    each = list(given) if isinstance(given, list | tuple) else [given]
    if not each or any(one is None or isinstance(one, str | PathLike) for one in each):
        raise TypeError(
            "research takes a Library, such as Library(['docs/']), a retriever, or a list of those."
        )
    if any(isinstance(one, MCPServer | MCPTool) for one in each):
        raise TypeError(
            'To search with a tool of an MCP server, pass server.retriever("its_name").'
        )
    return each


def enrol_retriever(team: Team, given: Any, sources: Sequence[str] | None = None) -> Member:
    if isinstance(given, Library):
        return team.enrol_default(LibraryRetriever(given, sources))
    if isinstance(given, Runnable) and not isinstance(given, Member | Pregel):
        return team.enrol_default(_LangChainRetriever(given))
    return team.enrol_role(given)


class LibraryRetriever(Member):
    """Searches a `Library`, within the `sources` of the run's input or else within its own."""

    def __init__(self, library: Library, sources: Sequence[str] | None) -> None:
        self.name = "retriever"
        self.library = library
        self._sources = sources

    def view(self, scope: Scope) -> LibraryView | None:
        """Return the part of the library that this run may see, or `None` if that is nothing."""
        with narrowed_to(scope.sources or self._sources):
            view = LibraryView(self.library)
        return None if view.is_empty() else view

    async def perform(self, brief: Brief, scope: Scope, work: Work) -> None:
        question, lookup, room, spans = brief.subtask

        def search() -> list[Evidence]:
            if (view := self.view(scope)) is None:
                return []
            if spans is not None:
                read = spread(read_spans(view.library, view, spans), room)
                return fitted(map(_as_evidence, read), room)
            if lookup:
                found = look_up(lookup, view, _MOST_PASSAGES)
            else:
                found = view.library.search(
                    brief.input, _MOST_PASSAGES, question=question, whole=True
                )
            if not lookup or lookup["action"] == "search":
                found = [p for p in found if not _ONLY_HEADINGS.fullmatch(p.text)] or found
            near = [p for p in found[SURE_PASSAGES:] if p.score >= found[0].score * _NEAR_BEST]
            return fitted(map(_as_evidence, found[:SURE_PASSAGES] + near), room)

        work.result = await call_function(self.name, search, scope, work)


class _LangChainRetriever(Member):
    def __init__(self, retriever: BaseRetriever | Runnable) -> None:
        self.name = "retriever"
        self._retriever = retriever

    async def perform(self, brief: Brief, scope: Scope, work: Work) -> None:
        retriever = self._retriever
        async with user_code(self.name, scope, work) as config:
            found = await bridge.either(retriever.invoke, retriever.ainvoke, brief.input, config)
        work.result = [*map(_with_plain_metadata, found)] if isinstance(found, list) else found


def _with_plain_metadata(found: Any) -> Any:
    """A store can put anything in metadata, such as a numpy score, and a result must be data."""
    if not isinstance(found, Document):
        return found
    return found.model_copy(update={"metadata": plain_entries(found.metadata)})


def _passages(given: Any) -> list[Evidence]:
    found = given.get("passages") if isinstance(given, dict) else given
    if not isinstance(found, list):
        raise ValueError("A retriever returns a list of {source, text}.")
    return [passage for passage in map(_evidence, found) if passage["text"].strip()]


def _passages_in_limits(given: Any) -> list[Evidence]:
    """Another retriever knows of no limit, so what does not show that it matches is dropped."""
    conditions = [limit.where for limit in limits_in_force() if limit.where]
    return [p for p in _passages(given) if all(matches(p["metadata"], w) for w in conditions)]


def _evidence(given: Any) -> Evidence:
    if isinstance(given, Mapping) and "page_content" in given:
        about = given["metadata"]
        source = about.get("source") or about.get("url") or about.get("title") or given["id"]
        # Loaders count `page` from 0 or from 1, so only a page's label can be shown as it is.
        page = about.get("page_label")
        location = about.get("location") or (f"page {page}" if page else "")
        given = {
            "source": source or "document",
            "location": location,
            "text": given["page_content"],
            "metadata": ({"id": given["id"]} if given.get("id") else {}) | about,
        }
    if not (
        isinstance(given, Mapping) and isinstance(given.get("text"), str) and "source" in given
    ):
        raise ValueError("Each passage needs a source and a text.")
    return {
        "source": str(given["source"]),
        "location": str(given.get("location") or ""),
        "text": given["text"],
        "metadata": _metadata_of(given),
    }


def _metadata_of(passage: Mapping[str, Any]) -> dict[str, Any]:
    """A function can give metadata under that key, or as further keys beside the text."""
    beside = {key: value for key, value in passage.items() if key not in Evidence.__annotations__}
    inside = passage.get("metadata")
    return plain_entries({**beside, **(inside if isinstance(inside, Mapping) else {})})


def _as_evidence(passage: Passage) -> Evidence:
    return Evidence(**{key: getattr(passage, key) for key in Evidence.__annotations__})


PASSAGES = Shape.with_fields(
    "list of passages",
    _passages,
    passages={
        "type": "array",
        "items": {"type": "object", "properties": {"source": TEXT, "text": TEXT}},
    },
)
PASSAGES_IN_LIMITS = replace(PASSAGES, parse=_passages_in_limits)
