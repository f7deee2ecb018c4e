"""`as_node`, `stream_answer`, and follow-up questions."""

import asyncio

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command

from rolegraph import graphs
from rolegraph.graphs import Withdrawn, as_node, astream_answer, stream_answer
from rolegraph.knowledge import Library
from rolegraph.nodes import Agent, Handoff, Person, Tool

from members import broken, says
from provider import Says, Stalls, calls

writer = Agent("writer", "Write.")


@pytest.fixture(params=["sync", "async"])
def pieces(request):
    async def collect(*arguments):
        return [piece async for piece in astream_answer(*arguments)]

    def pieces(team, config=None):
        arguments = (team, {"task": "Go."}, config)
        if request.param == "sync":
            return list(stream_answer(*arguments))
        return asyncio.run(collect(*arguments))

    return pieces


def test_only_the_last_stage_streams_and_then_the_output(provider, pieces):
    provider.script("Private notes.", "<think>Hm.</think>The final answer.")
    *texts, output = pieces(graphs.pipeline(Agent("notes", "Note."), graphs.pipeline(writer)))
    assert ("".join(texts), output["result"]) == ("The final answer.",) * 2
    assert len(texts) > 3
    assert set(output) == {"result", "status", "issues", "trace", "usage", "results"}


def test_an_answer_under_review_comes_once_it_is_approved(provider, pieces):
    provider.script("First draft.", "Second draft.")
    assert pieces(graphs.review_loop(writer, says("r", False, True)))[:-1] == ["Second draft."]


@pytest.mark.parametrize("first", [Says("Wait", "length"), calls(("look", {}), content="Wait")])
def test_text_that_is_withdrawn_is_signalled(provider, pieces, first):
    def look():
        return "Seen."

    provider.script(first, "Here")
    assert pieces(Agent("a", "Work.", tools=[look]))[:-1] == ["Wait", Withdrawn("Wait"), "Here"]


def test_a_swarm_streams_its_answer_and_not_its_handoffs(provider, pieces):
    provider.script(
        {"handoff_to": "b", "message": "Yours."},
        {"handoff_to": "none", "message": 'Say "hi" twice.'},
    )
    *texts, _ = pieces(graphs.swarm(Agent("a", "Help."), Agent("b", "Help.")))
    assert "".join(texts) == 'Say "hi" twice.'
    assert len(texts) > 2


def test_a_pause_ends_the_stream(provider, pieces, thread):
    team = graphs.pipeline(graphs.review_loop(writer, Person()), checkpointer=InMemorySaver())
    [output] = pieces(team, thread)
    assert (output["status"], len(output["__interrupt__"])) == ("waiting", 1)
    assert (output["usage"]["calls"], output["results"]) == (1, {})


def test_closing_the_stream_cancels_the_calls(provider):
    def reply(request):
        if request["model"] == "slow":
            return Stalls(trickle=True)
        while len(provider.requests) < 2:
            provider.closing.wait(0.01)
        return "Some text."

    provider.script(reply)
    inner = graphs.parallel(writer, Agent("slow", "Write.", model="slow"))
    chunks = graphs.pipeline(inner).follow({"task": "Go."}, None, None, "messages")
    next(chunks)
    chunks.close()
    assert provider.hung_up.wait(10)


def chat_over(team):
    return StateGraph(MessagesState).add_node("team", as_node(team)).add_edge(START, "team")


def test_a_node_adds_one_message_and_a_swarm_remembers_who_spoke(call, thread):
    triage = says("triage", Handoff("billing"))
    chat = chat_over(graphs.swarm(triage, says("billing", "Paid."))).compile(InMemorySaver())
    for said in ("One.", "Two."):
        state = call(chat, {"messages": [("user", said)]}, thread)
    assert [message.text for message in state["messages"]] == ["One.", "Paid.", "Two.", "Paid."]
    assert (set(state), len(triage.given)) == ({"messages"}, 1)
    assert "team:billing" in chat.get_graph(xray=True).nodes


def test_a_node_says_so_when_the_team_fails(call):
    *_, message = call(chat_over(graphs.pipeline(broken())).compile(), {"messages": ["Hi."]})[
        "messages"
    ]
    assert message.response_metadata["status"] == "failed"
    assert "Out of order." in message.text


@pytest.mark.parametrize(
    ("first", "follow_up", "answer"),
    [
        ("How do I get a certificate?", "When does it expire?", "three years"),
        ("怎样获得证书？", "它什么时候过期？", "三年"),
        ("How do I get a certificate?", "When does a voucher expire?", "90 days"),
    ],
)
def test_research_makes_a_follow_up_stand_alone(thread, first, follow_up, answer):
    texts = {
        "Vouchers": "A voucher is sent by post. Vouchers expire after 90 days.",
        "Certificates": "You get a certificate by exam. Certificates expire after three years.",
        "代金券": "代金券通过邮件发送。代金券九十天后过期。",
        "证书": "通过考试后可以获得证书。证书三年后过期。",
    }
    team = graphs.research(Library.from_texts(texts), checkpointer=InMemorySaver())
    team.invoke({"task": first}, thread)
    run = team.invoke({"task": follow_up}, thread)
    assert answer in run["evidence"][0]["text"]
    assert answer in run["result"]


def test_a_node_keeps_its_budget_across_pauses(provider, call, thread):
    provider.script(lambda _: calls(("pay", {})))
    clerk = Agent("clerk", "Pay.", tools=[Tool(lambda: "Paid.", name="pay", needs_approval=True)])
    chat = chat_over(clerk).compile(InMemorySaver())
    state = call(chat, {"messages": ["Pay."]}, thread, max_calls=2)
    while "__interrupt__" in state:
        state = call(chat, Command(resume="yes"), thread)
    about = state["messages"][-1].response_metadata
    assert (about["issues"][0]["code"], about["usage"]["calls"], len(provider.requests)) == (
        "budget",
        2,
        2,
    )


def test_a_node_does_not_repeat_an_unsafe_call_that_was_cut_short(provider, thread):
    payments = []

    async def pay():
        payments.append(True)
        await asyncio.sleep(0 if len(payments) > 1 else 60)

    async def cancel_and_resume():
        first = asyncio.create_task(chat.ainvoke({"messages": ["Pay."]}, thread))
        while not payments and not first.done():
            await asyncio.sleep(0.01)
        first.cancel()
        await asyncio.wait([first])
        return await chat.ainvoke(None, thread)

    provider.script(calls(("pay", {})), "I will check.")
    chat = chat_over(Agent("a", "Pay.", tools=[Tool(pay, repeatable=False)])).compile(
        InMemorySaver()
    )
    assert (asyncio.run(cancel_and_resume())["messages"][-1].text, len(payments)) == (
        "I will check.",
        1,
    )
