import pytest
from langgraph.checkpoint.memory import InMemorySaver

from rolegraph.graphs import pipeline, swarm
from rolegraph.nodes import Agent, Handoff

from members import broken, codes, members, says
from provider import calls, prompt_of


def test_the_conversation_and_the_reason_are_carried_along(call):
    billing = says("billing", "Paid.")
    run = call(swarm(says("triage", Handoff("billing", "About money.")), billing), "My invoice?")
    assert (run["status"], run["result"], run["active"]) == ("success", "Paid.", "billing")
    assert run["handoffs"] == [{"by": "triage", "to": "billing", "reason": "About money."}]
    assert all(part in billing.given[0] for part in ("My invoice?", "About money."))


def test_it_works_with_a_model_that_ignores_tools(provider):
    provider.script({"handoff_to": "b", "message": "Yours."}, "Answered.")
    team = swarm(
        *(Agent(name, "Help.") for name in "abc"), handoffs={"a": {"b": "If it is money."}}
    )
    assert team.invoke({"task": "Go."})["result"] == "Answered."
    first, second = provider.requests
    assert "If it is money." in prompt_of(first)
    asked = first["response_format"]["json_schema"]
    assert asked["schema"]["properties"]["handoff_to"]["enum"] == ["none", "b"]
    assert asked["strict"]
    assert "response_format" not in second


@pytest.mark.parametrize("wrap", [lambda team, **saver: team, pipeline])
def test_the_next_task_goes_to_whoever_answered_last(call, thread, wrap):
    billing = says("billing", "Paid.")
    team = swarm(says("triage", Handoff("billing")), billing, checkpointer=InMemorySaver())
    team = wrap(team, checkpointer=InMemorySaver())
    call(team, "First.", thread)
    assert members(call(team, "Second.", thread)) == ["billing"]
    assert billing.given[1] == "user: First.\n\nassistant: Paid.\n\nuser: Second."


def test_back_and_forth_is_a_loop(call):
    run = call(swarm(says("a", Handoff("b")), says("b", Handoff("a"))))
    assert (run["status"], codes(run), members(run)) == ("failed", ["handoff_loop"], list("abab"))
    assert "a → b → a → b → a" in run["issues"][0]["message"]


def test_handoffs_have_a_cap():
    chain = [says(f"m{n}", Handoff(f"m{(n + 1) % 9}")) for n in range(9)]
    run = swarm(*chain, max_handoffs=2).invoke({"task": "Go."})
    assert (codes(run), len(run["trace"])) == (["round_cap"], 3)


def test_a_member_that_fails_hands_back(call):
    triage = says("triage", Handoff("broken"), "I will do it myself.")
    run = call(swarm(triage, broken()))
    assert (run["status"], run["result"], codes(run)) == (
        "partial",
        "I will do it myself.",
        ["error"],
    )
    assert "Out of order." in triage.given[1]
    assert call(swarm(broken(), triage))["status"] == "failed"


def test_a_handoff_to_nobody_gets_one_correction(provider):
    lost = says("lost", Handoff("sales"))
    assert codes(swarm(lost, says("billing", "Paid.")).invoke({"task": "Go."})) == ["bad_output"]
    assert len(lost.given) == 2
    assert "The choices are billing" in lost.given[1]

    for tools, reply in [
        ((), {"handoff_to": "sales"}),
        ([lambda: 1], calls(("transfer_to_sales", {}))),
    ]:
        provider.requests.clear()
        provider.script(reply)
        run = swarm(Agent("lost", "Help.", tools=tools), says("billing", "Paid.")).invoke(
            {"task": "?"}
        )
        assert (codes(run), len(provider.requests)) == (["bad_output"], 2)
        assert "The choices are billing" in prompt_of(provider.requests[1])


def test_a_tool_call_and_two_handoffs_in_one_reply(provider, call):
    def look_up():
        return "Order 7."

    provider.script(calls(("transfer_to_b", {}), ("look_up", {}), ("transfer_to_c", {})))
    b = says("b", "Mine.")
    run = call(swarm(Agent("a", "Help.", tools=[look_up]), b, says("c", "No, mine.")))
    assert (run["result"], members(run)) == ("Mine.", ["look_up", "a", "b"])
    assert "Order 7." in b.given[0]


def test_handoffs_must_name_members():
    with pytest.raises(ValueError, match="'sales'"):
        swarm(says("a", "Hi."), handoffs={"a": ["sales"]})
