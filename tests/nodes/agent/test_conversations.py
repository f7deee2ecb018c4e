import json
import pickle

import pytest
from langchain_core.messages import ToolMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from rolegraph.graphs import guard, parallel, pipeline
from rolegraph.models import ScriptedModel
from rolegraph.nodes import Agent, Tool

from provider import Says, calls, prompt_of, refuses, tool_replies


def look_up(order: int) -> dict:
    """Find an order."""
    return {"order": order, "tracking": f"TRK-{order}"}


def clerk(name="clerk", tools=(look_up,), **options):
    return Agent(name, "Help with orders.", tools=tools, **options)


def roles(request):
    return [message["role"] for message in request["messages"]]


def test_a_lone_agent_remembers_its_thread_and_no_other(provider, call, thread):
    agent = Agent("helper", "Help.", checkpointer=InMemorySaver())
    provider.script("Noted.", "Ada.", "I do not know.")
    call(agent, "I am Ada.", thread)
    call(agent, "Who am I?", thread)
    call(agent, "Who am I?", {"configurable": {"thread_id": "other"}})
    said = [[m["content"] for m in request["messages"][1:]] for request in provider.requests]
    assert said[1:] == [["I am Ada.", "Noted.", "Who am I?"], ["Who am I?"]]


def test_a_lone_agent_with_a_checkpointer_can_wait_for_approval(provider, call, thread):
    agent = clerk(tools=[Tool(look_up, needs_approval=True)], checkpointer=InMemorySaver())
    provider.script(calls(("look_up", {"order": 7})), "Shipped.")
    assert call(agent, "Where is 7?", thread)["status"] == "waiting"
    assert call(agent, Command(resume="yes"), thread)["result"] == "Shipped."


def test_a_member_uses_its_teams_checkpointer_and_not_its_own(provider, call, thread):
    own = InMemorySaver()
    team = pipeline(Agent("helper", "Help.", checkpointer=own), checkpointer=InMemorySaver())
    call(team, "I am Ada.", thread)
    call(team, "Who am I?", thread)
    assert "I am Ada." in prompt_of(provider.requests[1])
    assert list(own.list(None)) == []


@pytest.mark.parametrize("options", [{"checkpointer": "runs.db"}, {"store": {}}])
def test_a_checkpointer_or_a_store_of_the_wrong_kind_is_refused(options):
    with pytest.raises(TypeError, match=next(iter(options))):
        Agent("helper", "Help.", **options)


@pytest.mark.parametrize(
    "make",
    [
        lambda saver: clerk(checkpointer=saver),
        lambda saver: pipeline(pipeline(clerk()), checkpointer=saver),
    ],
)
def test_tool_calls_and_results_are_remembered_as_tool_messages(provider, call, thread, make):
    team = make(InMemorySaver())
    provider.script(calls(("look_up", {"order": 7})), "It has shipped.", "TRK-7.", "Bye.")
    for task in ("Where is 7?", "Its number?", "Thanks."):
        call(team, task, thread)
    second, third = provider.requests[2:]
    assert roles(second) == ["system", "user", "assistant", "tool", "assistant", "user"]
    made, reply = second["messages"][2]["tool_calls"][0], second["messages"][3]
    assert (made["function"]["name"], made["id"]) == ("look_up", reply["tool_call_id"])
    assert json.loads(made["function"]["arguments"]) == {"order": 7}
    assert json.loads(reply["content"]) == {"order": 7, "tracking": "TRK-7"}
    assert third["messages"][:6] == second["messages"]


def test_an_agent_remembers_no_other_agents_calls(thread):
    model = ScriptedModel(
        {
            "clerk": [ScriptedModel.calls("look_up", order=7), "Shipped.", "Yes."],
            "auditor": ["Fine.", "Fine."],
        }
    )
    team = parallel(clerk(), clerk("auditor"), checkpointer=InMemorySaver())
    for task in ("Where is 7?", "Sure?"):
        team.invoke({"task": task}, thread, context={"model": model})
    assert [r.member for r in model.requests[3:] if "TRK-7" in r.text] == ["clerk"]


def test_a_team_as_a_tool_is_remembered_with_its_task_and_whole_result(provider, call, thread):
    both = parallel(lambda task: "North: 3.", lambda task: "South: 4.", name="stock")
    agent = clerk(tools=[both], checkpointer=InMemorySaver())
    provider.script(calls(("stock", {"task": "Count tea."})), "Seven.", "Three.")
    call(agent, "How much tea?", thread)
    call(agent, "And in the north?", thread)
    [remembered] = tool_replies(provider.requests[2])
    assert "North: 3." in remembered and "South: 4." in remembered
    assert "Count tea." in json.dumps(provider.requests[2])


def test_a_rejected_call_is_remembered_as_one_that_did_not_succeed(provider, call, thread):
    agent = clerk(tools=[Tool(look_up, needs_approval=True)], checkpointer=InMemorySaver())
    provider.script(calls(("look_up", {"order": 7})), "I may not.", "No.")
    call(agent, "Where is 7?", thread)
    call(agent, Command(resume="no"), thread)
    call(agent, "Did you look?", thread)
    assert tool_replies(provider.requests[2]) == ["Error: this call did not succeed."]
    assert '{\\"order\\": 7}' in json.dumps(provider.requests[2])


def test_what_a_guard_removed_from_the_answer_is_not_remembered(provider, call, thread):
    checked = guard(clerk(), after=lambda text: text.replace("TRK-7", "[hidden]"))
    team = pipeline(checked, checkpointer=InMemorySaver())
    provider.script(calls(("look_up", {"order": 7})), "The number of it is TRK-7.", "No.")
    call(team, "Where is 7?", thread)
    call(team, "Say it again.", thread)
    assert "[hidden]" in prompt_of(provider.requests[2])
    assert "TRK-7" not in json.dumps(provider.requests[2])


def test_a_remembered_call_does_not_pass_for_knowledge_of_a_failed_attempts(thread):
    paid = []

    def pay(amount: int) -> str:
        """Pay."""
        paid.append(amount)
        return "Paid."

    pays = ScriptedModel.calls
    first_turn = [pays("pay", amount=5), "Done."]
    second_turn = [pays("pay", amount=5), "", "", "", pays("pay", amount=6), "Done."]
    model = ScriptedModel([*first_turn, *second_turn])
    agent = clerk(tools=[Tool(pay, repeatable=False)])
    team = parallel(agent, retries=1, checkpointer=InMemorySaver())
    for task in ("Pay 5.", "Pay 5 again."):
        team.invoke({"task": task}, thread, context={"model": model})
    assert (paid, model.unused) == ([5, 5], [])


def test_of_many_long_results_the_latest_are_remembered_abridged(thread):
    def page(number: int) -> str:
        """Read a page."""
        return f"Page {number}. " + "x" * 30_000

    reads = [ScriptedModel.calls("page", number=number) for number in range(8)]
    model = ScriptedModel([*reads, "Read.", "Yes."])
    agent = clerk(tools=[page], model=model, checkpointer=InMemorySaver())
    agent.invoke({"task": "Read."}, thread)
    agent.invoke({"task": "All?"}, thread)
    kept = [m.text for m in model.requests[-1].messages if isinstance(m, ToolMessage)]
    assert [text[:7] for text in kept] == ["Page 5.", "Page 6.", "Page 7."]
    assert max(map(len, kept)) < 10_100


def talk(agent, thread, turns, words=100, **context):
    tasks = (f"Turn {number}. " + "word " * words for number in range(turns))
    return [agent.invoke({"task": task}, thread, context=context) for task in tasks]


def answers_after_a_tool(request):
    is_first = request["messages"][-1]["role"] == "user"
    return calls(("look_up", {"order": 7})) if is_first else "Shipped."


def test_a_long_history_loses_its_oldest_turns_whole_and_seldom(provider, thread):
    provider.script(answers_after_a_tool)
    model = ChatOpenAI(model="small", profile={"max_input_tokens": 3_000})
    runs = talk(clerk(model=model, checkpointer=InMemorySaver()), thread, 30)
    assert {run["status"] for run in runs} == {"success"}
    asked = provider.requests[::2]
    assert max(len(prompt_of(request)) for request in asked) < 3_000 * 4
    for request in asked:
        earlier = roles(request)[1:-1]
        assert earlier == ["user", "assistant", "tool", "assistant"] * (len(earlier) // 4)
    assert "Turn 28." in prompt_of(asked[-1])
    assert 2 < len({request["messages"][1]["content"] for request in asked}) < 10
    assert runs[0]["trace"][-1]["notes"] == []
    assert runs[-1]["trace"][-1]["notes"][0].startswith("Left out the conversation's oldest")


def test_a_named_models_window_is_known(provider, thread):
    agent = Agent("helper", "Help.", model="gpt-4", checkpointer=InMemorySaver())
    provider.script(Says("Yes.", usage=None))
    talk(agent, thread, 12, words=1_000)
    assert 8_192 < max(len(prompt_of(request)) for request in provider.requests) < 8_192 * 3


def test_with_an_unknown_window_the_history_is_bounded_but_keeps_the_last_turn(thread):
    model = ScriptedModel(lambda request: "Yes.")
    agent = Agent("helper", "Help.", model=model, checkpointer=InMemorySaver())
    talk(agent, thread, 10, words=5_000)
    assert "Turn 0." not in model.requests[-1].text
    assert max(len(request.text) for request in model.requests) < 32_000 * 4 + 26_000
    agent.invoke({"task": "A book. " + "word " * 50_000}, thread)
    agent.invoke({"task": "Sum it up."}, thread)
    assert "A book." in model.requests[-1].text


def test_a_window_that_a_refusal_has_shown_is_kept_to_in_later_turns(provider, thread):
    too_long = refuses(400, "The prompt is too long.", code="context_length_exceeded")
    provider.script(lambda request: too_long if len(prompt_of(request)) > 5_000 else "Yes.")
    runs = talk(Agent("helper", "Help.", model="mine", checkpointer=InMemorySaver()), thread, 30)
    assert {run["status"] for run in runs} == {"success"}
    assert len(provider.requests) == 31
    assert "Turn 28." in prompt_of(provider.requests[-1])


@pytest.mark.parametrize(("most", "kept"), [(0, 0), (300, 2)])
def test_a_setting_caps_the_history(provider, thread, most, kept):
    talk(Agent("helper", "Help.", checkpointer=InMemorySaver()), thread, 6, max_history_tokens=most)
    assert max(roles(request).count("assistant") for request in provider.requests) == kept


def stored_bytes(turns, tmp_path, **options):
    def reply(request):
        return (
            ScriptedModel.calls("look_up", order=7)
            if request.messages[-1].type == "human"
            else "Ok."
        )

    with SqliteSaver.from_conn_string(str(tmp_path / f"{turns}.db")) as saver:
        agent = clerk(model=ScriptedModel(reply), checkpointer=saver, **options)
        talk(agent, {"configurable": {"thread_id": "t"}}, turns, words=400)
        tables = ("checkpoints", "writes")
        return sum(len(pickle.dumps([*saver.conn.execute(f"SELECT * FROM {t}")])) for t in tables)


def test_a_threads_stored_size_is_in_proportion_to_its_turns(tmp_path):
    assert stored_bytes(40, tmp_path) < 8.3 * stored_bytes(5, tmp_path)


def test_one_huge_turn_that_a_server_cut_costs_later_conversations_nothing(provider, thread):
    provider.script(
        lambda request: Says("Yes.", usage=(min(len(prompt_of(request)) // 4, 2_048), 1))
    )
    agent = Agent("helper", "Help.", model="mine", checkpointer=InMemorySaver())
    messages = [("user", "word " * 9_000), ("ai", "Read."), ("user", "Short?")]
    assert agent.invoke({"messages": messages}, thread)["usage"]["calls"] == 2
    talk(agent, {"configurable": {"thread_id": "other"}}, 3)
    assert "Turn 0." in prompt_of(provider.requests[-1])
