"""The retriever, which finds passages for a query."""

import re
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, NamedTuple

from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import Runnable
from langgraph.pregel import Pregel

from ...knowledge import Library
from ...knowledge.extractive.summary import Span, read_spans, spread
from ...knowledge.search.view import LibraryView
from ...models import Shape, bridge
from ..builder import TEXT, Brief, Member, Role, Scope, Team, Work
from ..members.function import call_function
from ..members.user_code import user_code
from ..runtime.sources import known_sources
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
    return each


def enrol_retriever(team: Team, given: Any, sources: Sequence[str] | None) -> Member:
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
        sources = scope.sources or self._sources
        held = None if sources is None else known_sources(self.library, sources)
        return None if held == [] else LibraryView(self.library, held)

    async def perform(self, brief: Brief, scope: Scope, work: Work) -> None:
        question, lookup, room, spans = brief.subtask

        def search() -> list[Evidence]:
            if (view := self.view(scope)) is None:
                return []
            if spans is not None:
                read = spread(read_spans(self.library, view, spans), room)
                return fitted((_evidence(vars(p)) for p in read), room)
            if lookup:
                found = look_up(lookup, self.library, view, _MOST_PASSAGES)
            else:
                found = self.library.search(
                    brief.input, _MOST_PASSAGES, sources=view.sources, question=question, whole=True
                )
            if not lookup or lookup["action"] == "search":
                found = [p for p in found if not _ONLY_HEADINGS.fullmatch(p.text)] or found
            near = [p for p in found[SURE_PASSAGES:] if p.score >= found[0].score * _NEAR_BEST]
            return fitted((_evidence(vars(p)) for p in found[:SURE_PASSAGES] + near), room)

        work.result = await call_function(self.name, search, scope, work)


class _LangChainRetriever(Member):
    def __init__(self, retriever: BaseRetriever | Runnable) -> None:
        self.name = "retriever"
        self._retriever = retriever

    async def perform(self, brief: Brief, scope: Scope, work: Work) -> None:
        retriever = self._retriever
        async with user_code(self.name, scope, work) as config:
            work.result = await bridge.either(
                retriever.invoke, retriever.ainvoke, brief.input, config
            )


def _passages(given: Any) -> list[Evidence]:
    found = given.get("passages") if isinstance(given, dict) else given
    if not isinstance(found, list):
        raise ValueError("A retriever returns a list of {source, text}.")
    return [passage for passage in map(_evidence, found) if passage["text"].strip()]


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
        }
    if not (
        isinstance(given, Mapping) and isinstance(given.get("text"), str) and "source" in given
    ):
        raise ValueError("Each passage needs a source and a text.")
    location = str(given.get("location") or "")
    return {"source": str(given["source"]), "location": location, "text": given["text"]}


PASSAGES = Shape.with_fields(
    "list of passages",
    _passages,
    passages={
        "type": "array",
        "items": {"type": "object", "properties": {"source": TEXT, "text": TEXT}},
    },
)
