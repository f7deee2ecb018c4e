import runpy

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from command import ROOT
from members import members
from provider import calls, prompt_of, tool_replies


@pytest.fixture
def example():
    names = runpy.run_path(str(ROOT / "examples" / "support_desk.py"))
    return names["desk"].copy({"checkpointer": InMemorySaver()}), names["database"]


def test_where_is_my_order(example, provider, call, thread):
    desk, _ = example
    provider.script({"handoff_to": "orders", "message": "An order."}, "What is its number?")
    assert call(desk, "Where is my order?", thread)["result"] == "What is its number?"

    provider.script(
        calls(("find_order", {"order_id": 1001})),
        calls(("transfer_to_shipping", {"reason": "It has been sent."})),
        calls(("track_parcel", {"parcel": "P-77"})),
        lambda request: tool_replies(request)[0],
    )
    run = call(desk, "It is 1001.", thread)
    assert members(run) == ["find_order", "orders", "track_parcel", "shipping"]
    assert "At the local depot" in run["result"]
    told = prompt_of(provider.requests[-2])
    assert all(part in told for part in ("Where is my order?", "It has been sent.", "P-77"))

    provider.script("In two days.")
    assert members(call(desk, "When will it come?", thread)) == ["shipping"]


def test_a_refund_is_paid_exactly_once_across_a_pause(example, provider, call, thread):
    desk, database = example
    provider.script(
        {"handoff_to": "refunds", "message": "A refund."},
        calls(("find_order", {"order_id": 1002}), ("pay_refund", {"order_id": 1002, "cents": 100})),
        "Refunded.",
    )
    assert call(desk, "Refund 1002.", thread)["status"] == "waiting"
    assert database.execute("SELECT * FROM refunds").fetchall() == []
    run = call(desk, Command(resume="yes"), thread)
    assert call(desk, None, thread)["result"] == run["result"] == "Refunded."
    assert [tuple(row) for row in database.execute("SELECT * FROM refunds")] == [(1002, 100)]
    assert (len(provider.requests), members(run).count("find_order")) == (3, 1)


def test_policy_questions_go_to_research_which_hands_back_what_it_cannot_answer(
    example, provider, thread
):
    desk, _ = example
    answer = "You ask within 7 days of purchase. [1]"
    provider.script({"handoff_to": "policy"}, ["refund"], answer, {"approved": True})
    assert desk.invoke({"task": "What is the refund policy?"}, thread)["result"] == answer
    provider.script(["zebra"], {"message": "Hello."})
    run = desk.invoke({"task": "Zebra!"}, thread)
    assert (run["status"], run["result"], run["active"]) == ("success", "Hello.", "triage")
