"""The search loop of `research`: plan, retrieve, rank, and search again for what is missing."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any, NotRequired

from typing_extensions import TypedDict

from ...knowledge.extractive.multihop import MAX_FOLLOW_UPS, HopRanker, rerank_by_links
from ...knowledge.extractive.summary import Span, spans_to_summarise
from ...knowledge.search.view import LibraryView
from ...knowledge.text.citations import CITATION, cited_numbers
from ...models import Section, bridge
from ...state import Issue, Outcomes, as_text, issue, issues_of
from ..builder import Member, Scope, require_int
from ..builder.node import NodeBody
from ..roles import ReviewState
from .briefing import brief_again, brief_first
from .evidence import Evidence, extended, fitted, not_among, ranked
from .fact_checker import MOST_SEARCHES
from .language_gap import EMBEDDINGS_HINT, language_gap
from .lookups import MOST_LOOKUPS, Lookup, describe
from .planner import MOST_QUERIES, keyword_queries, question_of, read_plan
from .retriever import PASSAGES, PASSAGES_IN_LIMITS, SURE_PASSAGES, LibraryRetriever, Request
from .section_research import Assigned

LEAST_EVIDENCE = 500
_LINKED, _ADDED_LINKS = 8, 4
# A model's first evidence leaves room for what a review asks for, and costs less to send twice.
_FIRST_SHARE = 0.75


class Search(TypedDict):
    query: str
    retriever: int
    lookup: NotRequired[Lookup]
    room: NotRequired[int]
    """The most characters that a library returns for it."""
    spans: NotRequired[list[Span]]
    """The passages to read from start to end, in place of a search."""


class SearchState(ReviewState):
    plan: list[str]
    evidence: list[Evidence]
    plans: Outcomes
    pending: list[Search] | None
    """The searches to make next, or that were just made and are still to be ranked."""
    searches: Outcomes
    missing: str | None
    """What the writer lacked, until a search has added to the evidence."""
    strangers: list[str] | None
    """The names in the question that no document is about."""
    language_gap: str | None
    """What to add to a `no_evidence` message, if keywords had to cross languages."""


@dataclass
class SearchLoop:
    planner: Member
    retrievers: Sequence[Member]
    max_hops: int
    max_evidence: int
    plans_itself: bool

    def __post_init__(self) -> None:
        require_int("max_hops", self.max_hops, least=0)
        require_int("max_evidence", self.max_evidence, least=LEAST_EVIDENCE)

    def most_searches(self, max_rounds: int) -> int:
        """Count one retriever's searches at most: for the plan, each hop and each review."""
        for_a_plan = max(MOST_QUERIES + MOST_LOOKUPS + 1, MAX_FOLLOW_UPS)
        return MOST_QUERIES + (1 + self.max_hops) * for_a_plan + max_rounds * MOST_SEARCHES

    def searches_for(self, queries: Sequence[str], lookups: Sequence[Lookup] = ()) -> list[Search]:
        """Lookups come first, and the more searches there are, the less each may return."""
        aimed = {describe(one): one for one in lookups if one["action"] != "outline"}
        room = self.max_evidence * 2 // min(max(len({*queries, *aimed}), 2), 8)
        searches: list[Search] = [
            {"query": query, "retriever": at, "lookup": lookup, "room": room}
            for query, lookup in aimed.items()
            for at in self._libraries
        ]
        everywhere = range(len(self.retrievers))
        for query in dict.fromkeys(queries):
            searches += [Search(query=query, retriever=at, room=room) for at in everywhere]
        return searches

    async def plan(self, state: SearchState, scope: Scope) -> dict[str, Any]:
        if state["plans"]:
            return await self._plan_again(state, scope)
        views, question = await self._views(scope), question_of(scope)
        may_read = self.plans_itself and not state["searches"]
        if may_read and (read := await bridge.off_loop(lambda: self._readings(question, scope))):
            return {"plan": [question], "pending": read}
        shown = [] if self._is_by_code(scope) else views
        brief = await bridge.off_loop(lambda: brief_first(scope.brief, shown, question))
        outcome = await scope.ask(self.planner, brief)
        queries, lookups, _ = read_plan(outcome["result"])
        plan = [*queries, *map(describe, lookups)] or keyword_queries(question)
        # A model's queries can miss what the question's own words would find.
        own = keyword_queries(question) if self.plans_itself or not (queries or lookups) else []
        focuses = await bridge.off_loop(lambda: [view.focus(question) for view in views])
        by_keywords = views if self._is_by_code(scope) and self._has_only_libraries else []
        return {
            "plans": [outcome],
            "plan": plan,
            "pending": self.searches_for(queries + own, lookups),
            "strangers": [name for focus in focuses if not focus.named for name in focus.names],
            "language_gap": await bridge.off_loop(lambda: language_gap(question, by_keywords)),
        }

    def retrieve_with(self, retriever: Member) -> NodeBody:
        async def retrieve(search: Search, scope: Scope) -> dict[str, Any]:
            query = search["query"]
            shape = PASSAGES if isinstance(retriever, LibraryRetriever) else PASSAGES_IN_LIMITS
            brief = scope.brief.plus(Section.of("Search for", query), input=query, shape=shape)
            if isinstance(retriever, LibraryRetriever):
                room = search.get("room", self.max_evidence)
                aim = search.get("lookup"), room, search.get("spans")
                brief = brief.plus(subtask=Request(question_of(scope), *aim))
            return {"searches": [await scope.ask(retriever, brief)]}

        return retrieve

    async def rank(self, state: SearchState, scope: Scope) -> dict[str, Any]:
        known, pending, room = state["evidence"], state["pending"] or [], self.max_evidence
        results = [
            s["result"] or [] for s in state["searches"][len(state["searches"]) - len(pending) :]
        ]
        if any("spans" in search for search in pending):
            return {"evidence": [*chain(*results)], "pending": []}
        opened = [
            passages
            for search, passages in zip(pending, results, strict=True)
            if "lookup" in search and search["lookup"]["action"] != "search"
        ]
        # What was opened by name is wanted whole, so it does not compete by rank.
        first = fitted(_in_turn(*opened), room // 2)
        found = not_among([*first, *ranked(results)], known)
        leads: list[Search] = []
        if state["draft"]:
            evidence = extended(known, found, _last_cited(state), room)
        elif not known:
            evidence = fitted(found, int(room * (_FIRST_SHARE if scope.settings.model else 1)))
            if self._is_by_code(scope) and self.max_hops:
                leads = await bridge.off_loop(lambda: self._leads(state, evidence, scope))
        elif len(state["plans"]) == 1:
            evidence = fitted(await bridge.off_loop(lambda: self._linked(state, results)), room)
        else:
            evidence = fitted(_in_turn(known, found), room)
        is_new = bool(not_among(evidence, known))
        return {"evidence": evidence, "pending": leads} | ({"missing": None} if is_new else {})

    def may_plan_again(self, state: SearchState) -> bool:
        return len(state["plans"]) <= self.max_hops

    def wants_another_plan(self, state: SearchState) -> bool:
        plans = state["plans"]
        return (
            bool(plans) and read_plan(plans[-1]["result"]).wants_more and self.may_plan_again(state)
        )

    def wants_an_outline(self, state: SearchState) -> bool:
        lookups = read_plan(state["plans"][-1]["result"]).lookups
        return any(one["action"] == "outline" for one in lookups) and self.may_plan_again(state)

    def with_own_issues(self, issues: list[Issue], state: SearchState) -> list[Issue]:
        """Add the issues of planning and searching, and say why there was no evidence."""
        names = " or ".join(state.get("strangers") or ())
        cause = f"No document is about {names}." if names else "No passage matches the question."
        gap = state.get("language_gap") or ""
        if not state["evidence"]:
            issues = [*issues, issue("no_evidence", self.retrievers[0].name, cause)]
            gap += EMBEDDINGS_HINT if gap else ""
        explained: list[Issue] = [
            {**one, "message": one["message"] + gap} if one["code"] == "no_evidence" else one
            for one in issues
        ]
        return explained + issues_of([*state["plans"], *state["searches"]])

    async def _plan_again(self, state: SearchState, scope: Scope) -> dict[str, Any]:
        plan, missing = state["plan"], state.get("missing")
        earlier = read_plan(state["plans"][-1]["result"]).lookups
        views = await self._views(scope)
        is_tiny = len(views) == len(self.retrievers) and all(view.is_tiny() for view in views)
        if missing is not None and (is_tiny or self._is_by_code(scope)):
            # No planner could add much here, so the writer's words are the query.
            return self._planned(state, state["plans"][-1] | {"result": [], "issues": []})
        brief = await bridge.off_loop(
            lambda: brief_again(
                scope.brief, views, question_of(scope), plan, state["evidence"], earlier, missing
            )
        )
        return self._planned(state, await scope.ask(self.planner, brief))

    def _planned(self, state: SearchState, outcome: Any) -> dict[str, Any]:
        plan, missing = state["plan"], state.get("missing")
        queries, lookups, _ = read_plan(outcome["result"])
        queries = [query for query in queries if query not in plan]
        lookups = [lookup for lookup in lookups if describe(lookup) not in plan]
        if missing and missing not in plan and not (queries or lookups):
            queries = [missing]
        return {
            "plans": [outcome],
            "plan": [*plan, *queries, *map(describe, lookups)],
            "pending": self.searches_for(queries, lookups),
        }

    def _readings(self, question: str, scope: Scope) -> list[Search]:
        """A summary, or a section of a report that has its passages, needs no search."""
        given = scope.brief.evidence if isinstance(scope.brief.evidence, Assigned) else None
        wanted = {
            at: spans
            for at, retriever in self._libraries.items()
            if (view := retriever.view(scope))
            and (spans := list(given or spans_to_summarise(question, view)))
        }
        room = int(self.max_evidence * (_FIRST_SHARE if scope.settings.model else 1))
        return [
            {"query": question, "retriever": at, "room": room // len(wanted), "spans": spans}
            for at, spans in wanted.items()
        ]

    def _is_by_code(self, scope: Scope) -> bool:
        return self.plans_itself and not scope.settings.model

    @property
    def _has_only_libraries(self) -> bool:
        return len(self._libraries) == len(self.retrievers)

    @property
    def _libraries(self) -> dict[int, LibraryRetriever]:
        return {at: r for at, r in enumerate(self.retrievers) if isinstance(r, LibraryRetriever)}

    async def _views(self, scope: Scope) -> list[LibraryView]:
        views = (one.view(scope) for one in self._libraries.values())
        return await bridge.off_loop(lambda: [view for view in views if view])

    def _leads(self, state: SearchState, evidence: list[Evidence], scope: Scope) -> list[Search]:
        """Make multi-hop queries, for libraries only. Another retriever may charge for each."""
        question = " ".join(state["plan"])
        return [
            {"query": query, "retriever": at, "room": self.max_evidence // 4}
            for at, retriever in self._libraries.items()
            # The names in a long document that was asked about lead only away from it.
            if (view := retriever.view(scope))
            and not (
                view.focus(question).named and any(map(view.is_long, view.likeliest(question)))
            )
            for query in HopRanker(
                question, _to_follow(evidence, state), view.library
            ).follow_up_queries()
        ]

    def _linked(self, state: SearchState, results: list[list[Evidence]]) -> list[Evidence]:
        known, library = state["evidence"], next(iter(self._libraries.values())).library
        best = _to_follow(known, state)
        followed = not_among(ranked(found[:SURE_PASSAGES] for found in results), best)
        ordered = rerank_by_links(" ".join(state["plan"]), best, followed, library._frozen())
        added = [passage for passage in ordered if passage not in best][:_ADDED_LINKS]
        return [*(passage for passage in ordered if passage in best or passage in added), *known]


def _to_follow(evidence: list[Evidence], state: SearchState) -> list[Evidence]:
    return evidence[: min(SURE_PASSAGES * len(state["plan"]), _LINKED)]


def _in_turn(*lists: Sequence[Evidence]) -> list[Evidence]:
    return [passage for passage in chain.from_iterable(zip_longest(*lists)) if passage]


def _last_cited(state: SearchState) -> int:
    drafts = [review["draft"] for review in state["reviews"]]
    marks = (mark[0] for draft in drafts for mark in CITATION.finditer(as_text(draft)))
    cited = [number for mark in marks for number in cited_numbers(mark)]
    return max((number for number in cited if number <= len(state["evidence"])), default=0)
