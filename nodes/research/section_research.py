"""`research` as the worker for one section of a report."""

from typing import Any

from ...knowledge.extractive.summary import Span
from ...knowledge.reports.assembly import citations_to_file_names
from ...models.prompt import Prompt
from ..builder import Brief, Scope, TeamGraph, Work
from ..members.subgraph import NestedTeam


class Assigned(list[Span]):
    """As a brief's evidence, this tells `research` which passages to read for a section."""


class SectionResearch(NestedTeam):
    """Runs `research` on one section's question, and keeps the evidence with the answer."""

    sees_task = False

    def __init__(self, research: TeamGraph) -> None:
        super().__init__("section", research)

    async def perform(self, brief: Brief, scope: Scope, work: Work) -> None:
        heading, question = brief.input["heading"], brief.input["question"]
        spans = Assigned(brief.input.get("spans", ())) or None
        own = Brief(question, question, Prompt(question), brief.vars, evidence=spans)
        await super().perform(own, scope, work)
        evidence = work.result["evidence"] if work.result else []
        work.issues = [found.copy() for found in work.issues]
        for found in work.issues:
            found["message"] = f"{heading}: {citations_to_file_names(found['message'], evidence)}"
        if work.result is not None:
            work.result = work.result | {"heading": heading, "is_digest": bool(spans)}

    def result_in(self, output: Any) -> Any:
        kept = ("result", "evidence", "claims", "mode")
        return None if output["result"] is None else {key: output[key] for key in kept}
