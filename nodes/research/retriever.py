"""The retriever, which finds passages for a query, and the ranking of what all queries found."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any

from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import Runnable
from langgraph.pregel import Pregel
from typing_extensions import TypedDict

from ...knowledge import Library, Passage
from ...knowledge.extractive.relevance import headings_above
from ...models import Shape, bridge
from ..builder import TEXT, Brief, Member, Role, Scope, Team, Work
from ..members.function import call_function
from ..members.user_code import user_code
from ..runtime.sources import known_sources

PASSAGES_PER_QUERY = 5
_RANK_DAMPING = 60


_Retriever = Library | Runnable | Role[str, Sequence[Any] | Mapping[str, Any]]
Retrievers = _Retriever | Sequence[_Retriever]
"""A `Library`, a LangChain retriever, a function from a query to passages, or a list of those."""


class Evidence(TypedDict):
    """A passage that an answer can cite."""

    source: str
    location: str
    text: str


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

    async def perform(self, brief: Brief, scope: Scope, work: Work) -> None:
        sources = scope.sources or self._sources

        def search() -> list[Passage]:
            held = None if sources is None else known_sources(self.library, sources)
            if held == []:
                return []
            return self.library.search(brief.input, PASSAGES_PER_QUERY, sources=held)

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


def with_headings(
    evidence: Sequence[Evidence], libraries: Sequence[Library]
) -> list[dict[str, Any]]:
    """Add to each passage its document's title and the headings above it, where known."""
    return [
        {
            **passage,
            "headings": next(filter(None, (headings_above(passage, one) for one in libraries)), ()),
        }
        for passage in evidence
    ]


def ranked(found: Iterable[list[Evidence]]) -> list[Evidence]:
    """Merge the queries' results by reciprocal rank, since their scores cannot be compared."""
    scores: Counter[tuple[str, str, str]] = Counter()
    for passages in found:
        for rank, passage in enumerate(passages):
            key = (passage["source"], passage["location"], passage["text"])
            scores[key] += 1 / (_RANK_DAMPING + rank)  # pyright: ignore[reportArgumentType]
    best = (key for key, _ in scores.most_common())
    return [{"source": source, "location": at, "text": text} for source, at, text in best]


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
