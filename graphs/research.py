"""A cited, checked answer from the user's own documents."""

from typing import Any, Literal

from langgraph.types import Checkpointer, Send

from ..knowledge import Library, check_claims, mark_unsupported
from ..models import Section
from ..nodes import BEGIN, FINISH, Brief, Scope, Team, TeamGraph
from ..nodes.checker import objections_to
from ..nodes.planner import MOST_QUERIES, QUERIES, default_planner, keyword_queries
from ..nodes.retriever import PASSAGES, Evidence, as_retriever, ranked
from ..nodes.review import ReviewLoop, Reviews, ReviewState
from ..nodes.reviewer import ASK_FOR_FAITHFULNESS, default_reviewer
from ..nodes.reviser import default_reviser
from ..nodes.writer import RULES, as_draft, default_writer, evidence_section
from ..state import Outcome, Outcomes, TeamOutput, as_text, issue
from ..state.content import text_of
from ..state.records import issues_of


class ResearchOutput(TeamOutput):
    plan: list[str]
    evidence: list[Evidence]
    claims: list[dict[str, Any]]
    reviews: Reviews
    mode: Literal["extractive", "generated"]


class ResearchState(ReviewState, ResearchOutput):
    planned: Outcome
    searches: Outcomes


def research(
    library: Any,
    *,
    planner: Any = None,
    retriever: Any = None,
    writer: Any = None,
    reviewer: Any = None,
    reviser: Any = None,
    max_rounds: int = 2,
    name: str | None = None,
    checkpointer: Checkpointer = None,
) -> TeamGraph:
    """Answer a question from a `Library` or a LangChain retriever, citing every sentence.

    Each role has a default: an agent when the run has a model, and otherwise code that quotes
    the documents. A writer of your own also revises, unless you give a reviser.
    """
    team = Team("research", ResearchState, ResearchOutput, name=name)
    if isinstance(library, str | list | tuple) or not (library or retriever):
        raise TypeError("research takes a Library, such as Library(['docs/']), or a retriever.")
    corpus = library if isinstance(library, Library) else None
    plans_itself, writes_itself = planner is None, writer is None
    reviser = reviser or writer or default_reviser(corpus)
    planner = team.enrol_role(planner or default_planner())
    retriever = team.enrol_role(as_retriever(retriever or library))
    writer = team.enrol_role(writer or default_writer(corpus))
    reviewer = team.enrol_role(reviewer or default_reviewer())
    reviser = team.enrol_role(reviser)
    loop = ReviewLoop(
        reviewer,
        reviser,
        max_rounds,
        ask=ASK_FOR_FAITHFULNESS,
        rules=(RULES,),
        material=_with_evidence,
        as_draft=as_draft,
    )

    async def plan(state: ResearchState, scope: Scope) -> dict[str, Any]:
        outcome = await scope.ask(planner, scope.brief.plus(shape=QUERIES))
        mode = "extractive" if writes_itself and not scope.settings.model else "generated"
        return {"planned": outcome, "plan": outcome["result"] or _keywords(state), "mode": mode}

    def each_query(state: ResearchState) -> list[Send]:
        # A model's queries can miss what the question's own words would find.
        queries = state["plan"] + (_keywords(state) if plans_itself else [])
        return [Send("retriever", {"query": query}) for query in dict.fromkeys(queries)]

    async def retrieve(search: dict[str, str], scope: Scope) -> dict[str, Any]:
        query = search["query"]
        brief = scope.brief.plus(Section.of("Search for", query), input=query, shape=PASSAGES)
        return {"searches": [await scope.ask(retriever, brief)]}

    async def rank(state: ResearchState, scope: Scope) -> dict[str, Any]:
        if evidence := ranked(search["result"] or [] for search in state["searches"]):
            return {"evidence": evidence}
        nothing = issue("no_evidence", retriever.name, "No passage matches the question.")
        return {"stopped": [nothing]}

    async def write(state: ResearchState, scope: Scope) -> dict[str, Any]:
        return loop.first_draft(await scope.ask(writer, _with_evidence(state, scope).plus(RULES)))

    async def check(state: Any, scope: Scope) -> dict[str, Any]:
        draft = state["draft"]
        return {"objections": objections_to(draft["result"], draft["member"], state["evidence"])}

    def conclude(state: ResearchState) -> dict[str, Any]:
        ending = loop.conclude(state)
        ending["issues"] = ending["issues"] + issues_of([state["planned"], *state["searches"]])
        return ending if ending["result"] is None else ending | _marked(state, ending["result"])

    team.add_role("planner", plan, planner)
    team.add_role("retriever", retrieve, retriever)
    team.add_step("rank", rank)
    team.add_role("writer", write, writer)
    team.add_step("check", check)
    team.add_role("reviewer", loop.review, reviewer)
    team.add_role("reviser", loop.revise, reviser)

    team.add_edge(BEGIN, "planner")
    team.add_route("planner", each_query, ["retriever"])
    team.add_edge("retriever", "rank")
    team.add_route("rank", _if_found, {"found": "writer", "finish": FINISH})
    team.add_route("writer", loop.after_draft, {"review": "check", "finish": FINISH})
    team.add_edge("check", "reviewer")
    team.add_route("reviewer", loop.after_review, {"revise": "reviser", "finish": FINISH})
    team.add_route("reviser", loop.after_draft, {"review": "check", "finish": FINISH})

    team.expect([planner], 1, 1)
    team.expect([retriever], 1, 2 * MOST_QUERIES, "together")
    team.expect([writer], 0, 1)
    team.expect([reviewer], 0, max_rounds + 1)
    team.expect([reviser], 0, max_rounds)
    start = {"plan": [], "evidence": [], "claims": []}
    return team.build(conclude, start=start, amend=_amended, checkpointer=checkpointer)


def _keywords(state: ResearchState) -> list[str]:
    return keyword_queries(text_of(state.get("task", "")))


def _marked(state: ResearchState, answer: str) -> dict[str, Any]:
    claims = check_claims(answer, state["evidence"])
    return {"result": mark_unsupported(answer, claims), "claims": claims}


def _amended(state: ResearchState, answer: Any) -> dict[str, Any]:
    """A person's answer is checked like any other."""
    objections = objections_to(as_text(answer), "person", state["evidence"] or [])
    return _marked(state, as_text(answer)) | {"issues": objections}


def _if_found(state: ResearchState) -> Literal["found", "finish"]:
    return "found" if state["evidence"] else "finish"


def _with_evidence(state: ResearchState, scope: Scope) -> Brief:
    evidence, draft = state["evidence"], state["draft"]
    claims = check_claims(draft["result"], evidence) if draft else []
    cited = {number for claim in claims for number in claim["cites"]}
    return scope.brief.plus(evidence_section(evidence, cited), evidence=evidence)
