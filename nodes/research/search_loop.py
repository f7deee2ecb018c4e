"""The search loop of `research`: plan, retrieve, rank, and search again from what was found."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from typing_extensions import TypedDict

from ...knowledge.extractive.multihop import MAX_FOLLOW_UPS, HopRanker, rerank_by_links
from ...models import Section, bridge
from ...state import Issue, Outcome, Outcomes, issue, issues_of, text_of
from ..builder import Member, Scope, require_int
from ..builder.node import NodeBody
from ..roles import ReviewState
from .fact_checker import MOST_SEARCHES
from .planner import (
    ASK_WHAT_IS_MISSING,
    FURTHER_QUERIES,
    MOST_QUERIES,
    QUERIES,
    keyword_queries,
    read_plan,
)
from .retriever import PASSAGES, Evidence, LibraryRetriever, ranked
from .writer import evidence_section

_FIRST_EVIDENCE = 8
_ADDED_EVIDENCE = 4


class Search(TypedDict):
    query: str
    retriever: int


class SearchState(ReviewState):
    plan: list[str]
    evidence: list[Evidence]
    plans: Outcomes
    pending: list[Search] | None
    """The searches to make next, or that were just made and are still to be ranked."""
    searches: Outcomes


@dataclass
class SearchLoop:
    planner: Member
    retrievers: Sequence[Member]
    max_hops: int
    plans_itself: bool

    def __post_init__(self) -> None:
        require_int("max_hops", self.max_hops, least=0)

    def most_searches(self, max_rounds: int) -> int:
        """Count one retriever's searches at most: for the plan, each hop and each review."""
        hops = self.max_hops * max(MOST_QUERIES, MAX_FOLLOW_UPS)
        return 2 * MOST_QUERIES + hops + max_rounds * MOST_SEARCHES

    def searches_for(self, queries: Sequence[str]) -> list[Search]:
        everywhere = range(len(self.retrievers))
        return [{"query": q, "retriever": at} for q in dict.fromkeys(queries) for at in everywhere]

    async def plan(self, state: SearchState, scope: Scope) -> dict[str, Any]:
        if state["plans"]:
            return await self._plan_again(state, scope)
        outcome = await scope.ask(self.planner, scope.brief.plus(shape=QUERIES))
        plan = read_plan(outcome["result"])[0] or _keywords(state)
        # A model's queries can miss what the question's own words would find.
        queries = plan + (_keywords(state) if self.plans_itself else [])
        return {"plans": [outcome], "plan": plan, "pending": self.searches_for(queries)}

    def retrieve_with(self, retriever: Member) -> NodeBody:
        async def retrieve(search: Search, scope: Scope) -> dict[str, Any]:
            query = search["query"]
            brief = scope.brief.plus(Section.of("Search for", query), input=query, shape=PASSAGES)
            return {"searches": [await scope.ask(retriever, brief)]}

        return retrieve

    async def rank(self, state: SearchState, scope: Scope) -> dict[str, Any]:
        known, searches = state["evidence"], state["searches"]
        latest = searches[len(searches) - len(state["pending"] or ()) :]
        found = [p for p in ranked(search["result"] or [] for search in latest) if p not in known]
        leads: list[Search] = []
        if state["draft"]:
            # Drafts cite the evidence by number, so new passages may only be added at the end.
            evidence = known + found[:_ADDED_EVIDENCE]
        elif not known:
            evidence = found[:_FIRST_EVIDENCE]
            if self.plans_itself and self.max_hops and not scope.settings.model:
                leads = await bridge.off_loop(lambda: self._leads(state, evidence))
        elif len(state["plans"]) > 1:
            in_turn = chain.from_iterable(zip_longest(known, found[:_ADDED_EVIDENCE]))
            evidence = [passage for passage in in_turn if passage]
        else:
            evidence = await bridge.off_loop(lambda: self._linked(state, found))
        return {"evidence": evidence, "pending": leads}

    def wants_another_plan(self, state: SearchState) -> bool:
        _, wants_more = read_plan(state["plans"][-1]["result"])
        return wants_more and len(state["plans"]) <= self.max_hops

    def issues(self, state: SearchState) -> list[Issue]:
        nothing = issue("no_evidence", self.retrievers[0].name, "No passage matches the question.")
        failures = issues_of([*state["plans"], *state["searches"]])
        return failures if state["evidence"] else [nothing, *failures]

    async def _plan_again(self, state: SearchState, scope: Scope) -> dict[str, Any]:
        plan, evidence = state["plan"], state["evidence"]
        shown = (Section("Searched for", tuple(plan)), evidence_section(evidence))
        brief = scope.brief.plus(*shown, ASK_WHAT_IS_MISSING, input=scope.brief.input)
        brief = brief.plus(evidence=evidence, shape=FURTHER_QUERIES)
        outcome: Outcome = await scope.ask(self.planner, brief)
        queries = [query for query in read_plan(outcome["result"])[0] if query not in plan]
        return {"plans": [outcome], "plan": plan + queries, "pending": self.searches_for(queries)}

    @property
    def _libraries(self) -> dict[int, LibraryRetriever]:
        return {at: r for at, r in enumerate(self.retrievers) if isinstance(r, LibraryRetriever)}

    def _leads(self, state: SearchState, evidence: list[Evidence]) -> list[Search]:
        """Make multi-hop queries, for libraries only. Another retriever may charge for each."""
        return [
            {"query": query, "retriever": at}
            for at, retriever in self._libraries.items()
            for query in HopRanker(
                " ".join(state["plan"]), evidence, retriever.library
            ).follow_up_queries()
        ]

    def _linked(self, state: SearchState, followed: list[Evidence]) -> list[Evidence]:
        known, library = state["evidence"], next(iter(self._libraries.values())).library
        ordered = rerank_by_links(" ".join(state["plan"]), known, followed, library)
        added = [passage for passage in ordered if passage not in known][:_ADDED_EVIDENCE]
        return [passage for passage in ordered if passage in known or passage in added]


def _keywords(state: SearchState) -> list[str]:
    return keyword_queries(text_of(state.get("task", "")))
