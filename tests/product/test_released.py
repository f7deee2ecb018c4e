"""What the first release offered keeps working."""

from importlib import import_module

import pytest

EXPORTS = {
    "advice": "Comparison compare estimate recommend",
    "graphs": "Withdrawn as_node astream_answer blackboard debate event_bus group_chat map_reduce "
    "orchestrate parallel pipeline report report_html research review_loop router stream_answer "
    "swarm vote",
    "knowledge": "Library LocalEmbeddings Passage check_claims defuse_citations find_conflicts "
    "mark_unsupported plan_queries quote_answer",
    "models": "ModelError ScriptedModel Section Shape",
    "nodes": "BEGIN FINISH Agent Brief Handoff MCPServer Member Message Person Refusal RemoteAgent "
    "Scope Specialist Stage StepContext Team TeamGraph Tool TrackRecord WorkerReport Workspace",
    "runs": "Queue RunView Runs",
    "state": "APPEND_ONLY Content Issue IssueCode Outcome Outcomes Settings Status Step TeamInput "
    "TeamOutput TeamState Turn Usage as_text has_code issue issues_of results_of",
}
DEEP_PATHS = """
    advice.comparing.compare advice.comparison.Comparison advice.estimating.estimate
    advice.recommending.recommend knowledge.citations.defuse_citations knowledge.claims.check_claims
    knowledge.conflicts.find_conflicts knowledge.library.Library knowledge.passages.Passage
    knowledge.local_embeddings.LocalEmbeddings knowledge.questions.plan_queries
    knowledge.quoting.quote_answer models.errors.ModelError models.shapes.Shape nodes.agent.Agent
    nodes.brief.Brief nodes.function.StepContext nodes.graph.TeamGraph nodes.mcp_server.MCPServer
    nodes.member.Handoff nodes.member.Member nodes.message.Message nodes.person.Person
    nodes.remote.RemoteAgent nodes.scope.Scope nodes.soundness.FINISH nodes.specialist.Specialist
    nodes.stage.Stage nodes.team.Team nodes.tools.Tool nodes.track_record.TrackRecord
    nodes.worker_report.WorkerReport nodes.workspace.Workspace runs.kept.Runs runs.queue.Queue
    runs.run_page.RunView
"""


@pytest.mark.parametrize("package", EXPORTS)
def test_its_public_names(package):
    module = import_module(f"rolegraph.{package}")
    assert set(EXPORTS[package].split()) <= set(module.__all__)
    assert [name for name in module.__all__ if not hasattr(module, name)] == []


@pytest.mark.parametrize("path", DEEP_PATHS.split())
def test_the_modules_that_its_names_were_in(path):
    package, module, name = path.split(".")
    public = import_module(f"rolegraph.{package}")
    assert getattr(import_module(f"rolegraph.{package}.{module}"), name) is getattr(public, name)
    assert getattr(getattr(public, module), name) is getattr(public, name)
