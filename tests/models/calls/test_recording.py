import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from rolegraph.graphs import pipeline, research, vote
from rolegraph.knowledge import Library
from rolegraph.models import (
    ModelError,
    ScriptedModel,
    override_model,
    record_replies,
    replay_replies,
)
from rolegraph.nodes import Agent, Tool

from provider import Says, calls, cooperative, refuses


@pytest.fixture
def file(tmp_path):
    return tmp_path / "recordings" / "run.json"


@pytest.fixture
def go_offline(provider, monkeypatch):
    """Leaves no model and no key. The address stays, so that a stray request would show."""

    def go_offline():
        provider.requests.clear()
        for name in ("OPENAI_API_KEY", "ROLEGRAPH_MODEL"):
            monkeypatch.delenv(name)

    return go_offline


def look_up(order: int) -> str:
    """Find an order."""
    return f"订单 {order} has shipped."


def without_times(run):
    steps = [step | {"started": None, "seconds": None} for step in run["trace"]]
    return run | {"trace": steps}


def test_a_replay_gives_the_recorded_run_with_no_request(provider, call, file, go_offline):
    team = research(Library.from_texts({"Refunds": "A refund takes 7 days."}))

    def reply(request):
        return cooperative(request) if "response_format" in request else "It takes 7 days. [1]"

    provider.script("", reply)
    with record_replies(file):
        recorded = call(team, "How long does a refund take?")
    go_offline()
    with replay_replies(file) as replay:
        replayed = call(team, "How long does a refund take?")
    assert recorded["usage"]["calls"] > 2
    assert without_times(replayed) == without_times(recorded)
    assert (provider.requests, replay.unused) == ([], [])


def test_a_conversation_with_tools_and_a_pause_is_replayed(provider, call, thread, file):
    def converse():
        tools = [Tool(look_up, needs_approval=True)]
        agent = Agent("clerk", "Help.", tools=tools, checkpointer=InMemorySaver())
        inputs = ("Where is 7?", Command(resume="yes"), "Sure?")
        return [(run["result"], run["usage"]) for run in (call(agent, i, thread) for i in inputs)]

    provider.script(calls(("look_up", {"order": 7})), "Shipped.", "Yes.")
    with record_replies(file):
        recorded = converse()
    with replay_replies(file):
        assert converse() == recorded
    assert ([result for result, _ in recorded], len(provider.requests)) == (
        [None, "Shipped.", "Yes."],
        3,
    )
    assert "订单 7 has shipped." in file.read_text("utf-8")


def test_each_of_several_equal_requests_gets_its_own_reply(provider, call, file):
    team = vote(Agent("solver", "Solve."), samples=3, early_stop=False)
    provider.script("4", "5", "4")
    with record_replies(file):
        recorded = call(team, "2 + 2?")
    with replay_replies(file):
        assert call(team, "2 + 2?")["tally"] == recorded["tally"]
        with pytest.raises(ModelError, match="more often than was recorded"):
            call(team, "2 + 2?")
    assert len(provider.requests) == 3


def test_a_request_that_was_not_recorded_is_an_error_that_shows_the_change(provider, call, file):
    with record_replies(file):
        call(Agent("writer", "Write a short memo."))
    with replay_replies(file) as replay:
        with pytest.raises(ModelError, match=r"'writer'.*run\.json.*a long memo.*a short memo"):
            call(Agent("writer", "Write a long memo.", fallback_models=["gpt-4o"]))
        with pytest.raises(ModelError, match="No request of this member"):
            call(Agent("editor", "Write a short memo."))
    assert ([one["member"] for one in replay.unused], len(provider.requests)) == (["writer"], 1)


def test_a_members_own_model_call_is_refused_in_a_replay(provider, call, file):
    with record_replies(file):
        pass
    with replay_replies(file):
        assert call(pipeline(lambda task: ScriptedModel(["Hi."]).invoke(task)))["result"] == "Hi."
        with pytest.raises(ModelError, match="own code calls a chat model"):
            call(pipeline(lambda task: ChatOpenAI(model="gpt-4o").invoke(task)))
    assert provider.requests == []


def test_failures_are_replayed_and_a_budget_holds(provider, call, file):
    team = pipeline(Agent("first", "Write."), Agent("second", "Edit."))
    provider.script("A memo.", Says("", finish="content_filter"))
    with record_replies(file):
        recorded = call(team)
    with replay_replies(file):
        assert call(team)["issues"] == recorded["issues"] != []
    with replay_replies(file):
        assert [found["code"] for found in call(team, max_calls=1)["issues"]] == ["budget"]


def test_an_error_loses_neither_paid_replies_nor_an_older_recording(provider, call, file):
    team = pipeline(Agent("first", "Write."), Agent("second", "Edit."))
    provider.script("A memo.", refuses(401, "Bad key."))
    for _ in range(2):
        with pytest.raises(ModelError), record_replies(file):
            call(team)
        [kept] = json.loads(file.read_text("utf-8"))["calls"]
        assert kept["reply"]["value"] == "A memo."


def test_a_recording_holds_no_key(provider, call, file):
    own = ChatOpenAI(model="gpt-4o", api_key="the-objects-own-key")
    provider.script(f"Bearer bonds, {provider.key} and the-objects-own-key.")
    with record_replies(file):
        call(Agent("writer", f"Use {provider.key}.", model=own))
    assert "Bearer bonds, *** and ***." in file.read_text("utf-8")
    assert provider.key not in file.read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "not a recording"),
        ("[]", "not a recording"),
        ('{"format": 1, "model": null, "calls": [{"member": "a"}]}', "not a recording"),
        ('{"format": 2}', "later release"),
    ],
)
def test_another_file_is_refused(tmp_path, text, said):
    (other := tmp_path / "other.json").write_text(text)
    with pytest.raises(ValueError, match=said), replay_replies(other):
        pass


def test_a_place_that_cannot_be_written_to_is_refused_first(tmp_path):
    with pytest.raises(ValueError, match="cannot be written"), record_replies(tmp_path):
        raise AssertionError("The block must not run.")


COMMAND = """
import typer
from rolegraph.cli.execution import start
from rolegraph.cli.settings import with_settings

@with_settings(recording=True)
def run(context):
    start("team.py:team", {"task": "Hello."}, context, None, None, True)

typer.run(run)
"""


def test_a_commands_flags_record_replay_and_trace_prompts(provider, tmp_path, go_offline):
    def run(*flags):
        done = subprocess.run([sys.executable, "-c", COMMAND, *flags], cwd=tmp_path, stdout=-1)
        return json.loads(done.stdout)

    team = "from rolegraph.nodes import Agent\nteam = Agent('writer', 'Write.')"
    (tmp_path / "team.py").write_text(team)
    provider.script("A memo.")
    [exchange] = run("--record", "run.json", "--trace-prompts")["trace"][0]["exchanges"]
    assert exchange["request"]["messages"] == provider.requests[0]["messages"]
    go_offline()
    assert (run("--replay", "run.json")["result"], provider.requests) == ("A memo.", [])


def test_an_override_beats_every_named_model_at_any_depth(provider, call):
    deep = Agent("deep", "Dig.", model=ChatOpenAI(model="gpt-4o"), fallback_models=["gpt-4o"])
    boss = Agent("boss", "Delegate.", model="gpt-5", tools=[deep])
    called = pipeline(Agent("called", "Edit.", model="gpt-5"))
    team = pipeline(pipeline(boss), lambda text: called.invoke({"task": text})["result"])
    asks = ScriptedModel.calls("deep", task="Dig.")
    script = ScriptedModel({"boss": [asks, "Found."], "deep": ["Gold."], "called": ["Edited."]})
    with override_model(script) as model:
        run = call(team, model="gpt-5-nano", max_cost=1)
    assert (run["result"], model.unused, provider.requests) == ("Edited.", [], [])
    assert call(called)["result"] == "Hello."


def test_an_override_gives_default_roles_a_model_and_outlasts_a_pause(call, thread):
    library = Library.from_texts({"Refunds": "A refund takes 7 days."})
    replies = [{"queries": ["refund"]}, "A refund takes 7 days. [1]", {"approved": True}]
    looks = [ScriptedModel.calls("look_up", order=7), "Shipped."]
    tools = [Tool(look_up, needs_approval=True)]
    agent = Agent("clerk", "Help.", tools=tools, checkpointer=InMemorySaver())
    with override_model(ScriptedModel([*replies, *looks])) as model:
        assert call(research(library), "How long does a refund take?")["status"] == "success"
        call(agent, "Where is 7?", thread)
        assert call(agent, Command(resume="yes"), thread)["result"] == "Shipped."
    assert model.unused == []


def test_an_override_is_not_seen_by_another_thread(provider):
    agent = Agent("writer", "Write.")
    with override_model(ScriptedModel([])), ThreadPoolExecutor() as pool:
        assert pool.submit(agent.invoke, {"task": "Hello."}).result()["result"] == "Hello."


@pytest.mark.parametrize("model", [None, "", ["Hello."]])
def test_an_override_must_be_a_model(model):
    with pytest.raises(TypeError, match="name or a chat model"), override_model(model):
        pass
