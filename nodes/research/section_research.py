"""`research` as the worker for one section of a report."""

from typing import Any

from ...knowledge.reports.assembly import citations_to_file_names
from ...models.prompt import Prompt
from ..builder import Brief, Scope, TeamGraph, Work
from ..members.subgraph import NestedTeam


class SectionResearch(NestedTeam):
    """Runs `research` on one section's question, and keeps the evidence with the answer."""

    sees_task = False

    def __init__(self, research: TeamGraph) -> None:
        super().__init__("section", research)

    async def perform(self, brief: Brief, scope: Scope, work: Work) -> None:
        heading, question = brief.input["heading"], brief.input["question"]
        await super().perform(Brief(question, question, Prompt(question), brief.vars), scope, work)
        evidence = work.result["evidence"] if work.result else []
        work.issues = [found.copy() for found in work.issues]
        for found in work.issues:
            found["message"] = f"{heading}: {citations_to_file_names(found['message'], evidence)}"
        if work.result is not None:
            work.result = work.result | {"heading": heading}

    def result_in(self, output: Any) -> Any:
        kept = ("result", "evidence", "claims", "mode")
        return None if output["result"] is None else {key: output[key] for key in kept}
