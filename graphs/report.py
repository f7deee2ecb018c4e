"""A cited report: outline it, research its sections side by side, and number the sources once."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer

from ..knowledge import Claim
from ..knowledge.reports import as_markdown, merge_sections, one_line
from ..nodes import BEGIN, FINISH, Scope, TeamGraph
from ..nodes.builder import MemberLike, require_int, validate_sources
from ..nodes.research import (
    Evidence,
    LimitedTeam,
    Retrievers,
    SectionResearch,
    default_outliner,
    outline_shape,
    with_excerpts,
)
from ..state import Outcome, TeamOutput, TeamState, issues_of, keeps_recipe, text_of
from .map_reduce import map_reduce
from .research import research

_EXCERPT_TOKENS = 6_000
_STYLE = (
    "This is one section of a report. Write it as a paragraph or two with no heading, and as fully "
    "as the evidence on its own subject allows. Leave other subjects to the other sections."
)


class ReportOutput(TeamOutput):
    """The `evidence` and `claims` of all the `sections` are numbered together."""

    title: str
    sections: list[dict[str, Any]]
    evidence: list[Evidence]
    claims: list[Claim]
    mode: Literal["extractive", "generated"] | None


class ReportState(TeamState, ReportOutput):
    outline: Outcome
    researched: Outcome | None


@keeps_recipe
def report(
    library: Retrievers,
    *,
    outliner: MemberLike | None = None,
    max_sections: int = 6,
    sources: Sequence[str] | None = None,
    where: Mapping[str, Any] | None = None,
    instructions: str | None = None,
    name: str | None = None,
    checkpointer: Checkpointer = None,
    store: BaseStore | None = None,
    **roles: Any,
) -> TeamGraph[ReportOutput]:
    """Write a report on the task's topic, as Markdown. `report_html` makes a page of the output.

    The `outliner` gets the topic and returns `[{heading, question}]`. Each section is then written
    and checked by `research`, which gets the other arguments.
    """
    team = LimitedTeam("report", ReportState, ReportOutput, name=name)
    shape = outline_shape(require_int("max_sections", max_sections, least=1))
    style = "\n".join(filter(None, [_STYLE, instructions]))
    section = research(library, sources=sources, where=where, instructions=style, **roles)
    team.limit_documents(validate_sources(sources, section.builder.libraries or []), where)
    each = SectionResearch(section)
    outliner = team.enrol_role(outliner or default_outliner(max_sections, library))
    sections = team.enrol_role(map_reduce(each, name="sections"))
    # The outline supplies the items, so the input needs none.
    sections.takes_items = False

    async def outline(state: ReportState, scope: Scope) -> dict[str, Any]:
        brief = await with_excerpts(scope.brief, library)
        return {"outline": await scope.ask(outliner, brief.plus(shape=shape))}

    async def research_all(state: ReportState, scope: Scope) -> dict[str, Any]:
        whole = [{"heading": _title(state), "question": text_of(state.get("task", ""))}]
        brief = scope.brief.plus(input=state["outline"]["result"] or whole)
        return {"researched": await scope.ask(sections, brief)}

    def conclude(state: Any) -> dict[str, Any]:
        issues = issues_of([state["outline"], state["researched"]])
        answers = list(filter(None, state["researched"]["result"] or ()))
        if not answers:
            return {"result": None, "issues": issues}
        joined = merge_sections(answers) | {"title": _title(state), "mode": answers[0]["mode"]}
        return joined | {"result": as_markdown(joined | {"issues": issues}), "issues": issues}

    team.add_role("outline", outline, outliner)
    team.add_role("research", research_all, sections)
    team.add_edge(BEGIN, "outline")
    team.add_edge("outline", "research")
    team.add_edge("research", FINISH)

    team.expect([outliner], 1, 1, material=_EXCERPT_TOKENS)
    team.expect([each], 1, 1, "each_item", reads=0, items=max_sections)
    start = {"title": "", "sections": [], "evidence": [], "claims": []}
    return team.build(conclude, start=start, checkpointer=checkpointer, store=store)


def _title(state: ReportState) -> str:
    return one_line(text_of(state.get("task", "")).strip().partition("\n")[0])[:200]
