"""`guard` decides what a member sees and what leaves it, and what it removed shows nowhere."""

import asyncio
import json
import re
from typing import Any

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command
from typing_extensions import TypedDict

from rolegraph.graphs import (
    as_node,
    guard,
    map_reduce,
    parallel,
    pipeline,
    research,
    review_loop,
    stream_answer,
    swarm,
    vote,
)
from rolegraph.knowledge import Library
from rolegraph.models import ScriptedModel
from rolegraph.nodes import Agent, Blocked, Handoff, Person, Refusal, Tool

from members import broken, members, says
from provider import calls, cooperative, prompt_of

CARD = "4111 1111 1111 1234"
TASK = f"Refund the card {CARD} today."
CLEAN = "Refund the card [CARD] today."


def redact(text):
    return re.sub(r"\d(?: ?\d){12,}", "[CARD]", text)


def no_cards(text):
    if redact(text) != text:
        raise Blocked("Cards are not discussed here.")
    return text


def helper(name="helper", **options):
    return Agent(name, "Help.", **options)


def shows_card(*values):
    return bool(re.search("4111 ?1111", json.dumps(values, default=repr)))


NESTS = {
    "alone": lambda: guard(helper(), before=redact),
    "around a team": lambda: guard(review_loop(helper(), helper("editor")), before=redact),
    "first stage": lambda: pipeline(guard(helper(), before=redact), helper("second")),
    "before a team": lambda: pipeline(
        pipeline(guard(helper(), before=redact)), parallel(helper("a"), combine=helper("b"))
    ),
    "writer": lambda: review_loop(guard(helper(), before=redact), helper("editor")),
}


@pytest.mark.parametrize("nest", NESTS)
def test_what_before_removed_reaches_no_prompt_result_or_trace(nest, call, provider):
    provider.script(cooperative)
    run = call(NESTS[nest](), TASK)
    assert run["status"] == "success"
    assert all(CLEAN in prompt_of(request) for request in provider.requests)
    assert not shows_card(provider.requests, run)


def test_a_later_stage_sees_only_what_passed_and_the_task_stays_clean_after_it(call):
    inner, last = says("inner", "Done."), says("last", "Sent.")
    team = pipeline(says("first", f"Card: {CARD}, urgent"), guard(inner, before=redact), last)
    run = call(team, {"task": TASK, "vars": {"card": CARD}})
    [step] = inner.steps
    assert inner.given == [step.task] == ["Card: [CARD], urgent"]
    assert (step.results, step.vars) == ({}, {"card": "[CARD]"})
    assert last.steps[0].task == CLEAN
    assert not shows_card(run, last.steps[0].results)


def test_a_name_is_removed_from_chinese_text(call):
    last = says("last", "好。")
    hides = guard(says("inner", "好。"), before=lambda text: text.replace("张三", "某人"))
    call(pipeline(says("first", "客户张三要求退款"), hides, last), "请处理张三的订单")
    assert last.steps[0].task == "请处理某人的订单"


def test_blocked_input_costs_nothing_and_is_not_repeated(call, provider):
    run = call(guard(helper(), before=no_cards), TASK)
    assert (run["status"], run["result"]) == ("failed", None)
    assert run["issues"] == [
        {"code": "blocked", "member": "no_cards", "message": "Cards are not discussed here."}
    ]
    assert not provider.requests
    assert not shows_card(run)


@pytest.mark.parametrize("side", ["before", "after"])
@pytest.mark.parametrize("faulty", [broken, lambda: says("silent", None)])
def test_a_guard_that_fails_lets_nothing_through(side, faulty, call):
    inner = says("inner", TASK)
    run = call(guard(inner, **{side: faulty()}), TASK)
    assert run["status"] == "failed"
    assert len(inner.given) == (side == "after")
    assert not shows_card([step["output"] for step in run["trace"]])


def test_a_guard_that_raises_with_the_text_does_not_put_it_in_an_issue(call):
    run = call(guard(says("inner", "Done."), before=lambda text: int(text)), f"{TASK}\nNow.")
    assert [found["message"] for found in run["issues"]] == ["ValueError: [withheld]"]
    assert not shows_card(run)


def leaky(provider, after):
    def look_up(name: str) -> str:
        """Find a customer's card."""
        return CARD.replace(" ", "")

    provider.script(calls(("look_up", {"name": "a"})), f"Your card is {CARD}, it seems.")
    return guard(helper(tools=[look_up]), after=after)


@pytest.mark.parametrize("after", [redact, no_cards, lambda text: "I cannot say."])
def test_what_after_removed_is_in_no_step(after, call, provider):
    run = call(leaky(provider, after), "Which card?")
    assert members(run)[:2] == ["look_up", "helper"]
    assert sum(step["calls"] for step in run["trace"]) == run["usage"]["calls"] == 2
    assert not shows_card(run)


def test_work_that_passes_unchanged_is_traced_in_full(call, provider):
    run = call(leaky(provider, lambda text: f"{text} Keep it safe."), "Which card?")
    assert run["trace"][0]["output"] == CARD.replace(" ", "")


MODES = ["values", "updates", "messages", "custom"]


class Host(TypedDict, total=False):
    task: str
    result: Any


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize("embedded", [False, True])
def test_no_stream_shows_a_result_before_its_guard_has(embedded, stored, provider, thread):
    saver = InMemorySaver() if stored else None
    team = pipeline(leaky(provider, redact), checkpointer=None if embedded else saver)
    if embedded:
        team = StateGraph(Host).add_node("team", team).add_edge(START, "team").compile(saver)
    modes = [*MODES, "debug", "tasks"]
    chunks = list(team.stream({"task": "Which card?"}, thread, stream_mode=modes, subgraphs=True))
    assert "Your card is [CARD]" in repr(chunks)
    assert not shows_card(chunks)
    events = [(c["rolegraph"], c["member"]) for _, mode, c in chunks if mode == "custom"]
    assert events[0] == ("started", "helper")
    assert events.count(("finished", "helper")) == 1


def test_no_event_shows_a_result_before_its_guard_has(provider):
    async def events():
        return [one async for one in leaky(provider, redact).astream_events({"task": "Which?"})]

    seen = asyncio.run(events())
    assert "Your card is [CARD]" in repr(seen)
    assert not shows_card(seen)


@pytest.mark.parametrize("nest", ["alone", "first stage"])
def test_no_stream_shows_the_input_that_a_guard_removes(nest, provider):
    chunks = list(NESTS[nest]().stream({"task": TASK}, stream_mode=MODES, subgraphs=True))
    assert CLEAN in repr(chunks)
    assert not shows_card(chunks)


def test_an_answer_streams_in_pieces_unless_it_has_to_pass_a_guard(provider):
    provider.script(f"Your card is {CARD}.")
    *pieces, _ = stream_answer(guard(helper(), after=redact), {"task": "Which?"})
    assert pieces == ["Your card is [CARD]."]
    *pieces, _ = stream_answer(guard(helper(), before=redact), {"task": "Which?"})
    assert len(pieces) > 3


def test_an_agent_can_be_the_guard(provider):
    cleaner = Agent("cleaner", "Mask cards.", model=ScriptedModel([CLEAN]))
    team = guard(helper(), before=cleaner)
    chunks = list(team.stream({"task": TASK}, stream_mode=MODES, subgraphs=True))
    assert CLEAN in prompt_of(provider.requests[0])
    assert not shows_card(provider.requests, chunks)


@pytest.mark.parametrize("nested", [False, True])
def test_a_thread_remembers_its_turns_as_they_passed(nested, call, provider, thread):
    options = {"checkpointer": InMemorySaver()}
    team = guard(helper(), before=redact, **({} if nested else options))
    team = pipeline(team, helper("second"), **options) if nested else team
    call(team, TASK, thread)
    call(team, "And then?", thread)
    assert CLEAN in prompt_of(provider.requests[-1])
    assert not shows_card(provider.requests)


def test_earlier_messages_pass_the_guard_and_blocked_ones_are_left_out(call, provider, thread):
    said = [("user", "Hi."), ("assistant", "Hello."), ("user", TASK), ("assistant", "Noted.")]
    given = {"messages": [*said, ("user", "And then?")]}
    call(guard(helper(), before=redact), given)
    assert CLEAN in prompt_of(provider.requests[0])

    team = guard(helper(), before=no_cards, checkpointer=InMemorySaver())
    assert call(team, given, thread)["status"] == "success"
    sent = [message["content"] for message in provider.requests[1]["messages"][1:]]
    assert sent == ["Hi.", "Hello.", "And then?"]
    call(team, "And after that?", thread)
    assert not shows_card(provider.requests)


def test_a_chat_graph_keeps_the_raw_message_but_never_sends_it(provider, thread):
    node = as_node(guard(helper(), before=redact))
    chat = StateGraph(MessagesState).add_node("team", node).add_edge(START, "team")
    chat = chat.compile(InMemorySaver())
    for said in (TASK, "And then?"):
        chat.invoke({"messages": [said]}, thread)
    assert CLEAN in prompt_of(provider.requests[1])
    assert not shows_card(provider.requests)


def test_items_pass_the_guard_too(call):
    team = guard(map_reduce(lambda item: item.lower()), before=redact)
    run = call(team, {"task": "Go.", "items": [f"A {CARD}", "B"]})
    assert run["result"] == ["a [card]", "b"]


def test_images_reach_the_member_only_if_the_guard_returns_them(call, provider):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    given = {"task": [{"type": "text", "text": "What is this?"}, image]}
    run = call(guard(helper(), before=redact), given)
    assert "images" in run["trace"][0]["notes"][0]
    call(guard(helper(), before=lambda text, step: step.task), given)
    assert ["AAAA" in prompt_of(request) for request in provider.requests] == [False, True]


def test_a_pause_inside_a_guard_resumes_with_nothing_repeated_or_let_out(call, provider, thread):
    paid = []

    def pay(amount: int) -> str:
        """Pay."""
        paid.append(amount)
        return "Paid."

    provider.script(calls(("pay", {"amount": 5})), f"Paid to {CARD} now.", "Sent.")
    payer = helper(tools=[Tool(pay, needs_approval=True)])
    inner = guard(payer, before=redact, after=redact)
    team = pipeline(inner, helper("second"), checkpointer=InMemorySaver())
    assert call(team, TASK, thread)["status"] == "waiting"
    run = call(team, Command(resume="yes"), thread)
    assert (run["status"], paid, len(provider.requests)) == ("success", [5], 3)
    assert not shows_card(provider.requests, run)


def test_a_person_can_be_the_last_guard(call, provider, thread):
    team = guard(pipeline(helper()), after=Person("editor"), checkpointer=InMemorySaver())
    assert call(team, "Greet.", thread)["status"] == "waiting"
    assert call(team, Command(resume="Good day."), thread)["result"] == "Good day."
    assert len(provider.requests) == 1


def test_a_guarded_member_can_review_and_vote(call, provider):
    provider.script(cooperative)
    editor = guard(helper("editor"), before=redact, after=lambda review: review)
    assert call(review_loop(says("writer", "A draft."), editor))["status"] == "success"
    changed = guard(says("a", "Green"), after=lambda answer: "Red")
    assert call(vote(changed, says("b", "Green"), says("c", "Green")))["result"] == "Green"


def test_evidence_passes_out_without_what_the_guard_removed(call):
    library = Library.from_texts({"cards": f"The company card number is {CARD}."})
    asked = "What is the company card number?"
    run = call(guard(research(library), after=redact), asked)
    assert run["evidence"][0]["text"] == "The company card number is [CARD]."
    assert run["claims"][0]["cites"] == [1]
    assert not shows_card(run)
    blocked = call(guard(research(library), after=no_cards), asked)
    assert blocked["evidence"] == blocked["claims"] == []
    assert not shows_card(blocked)


@pytest.mark.parametrize("between", [", ", " ", "、"])
def test_each_of_several_things_that_were_removed_together_stays_out(between, call):
    def mask(text):
        return re.sub(r"[a-z]+@[a-z.]+", "[EMAIL]", text)

    last = says("last", "Sent.")
    first = says("first", f"Please write to ada@a.org{between}bob@b.org as soon as you can")
    team = pipeline(first, guard(says("inner", "Done."), before=mask), last)
    call(team, "Is bob@b.org a customer?")
    assert last.steps[0].task == "Is [EMAIL] a customer?"


@pytest.mark.parametrize(
    "reply", [KeyError(CARD), Refusal("needs_info", f"Is it {CARD}?"), {CARD: "paid"}]
)
def test_errors_questions_and_keys_do_not_get_round_after(reply, call):
    def after(given):
        return json.loads(redact(json.dumps(given)))

    run = call(guard(says("inner", reply), after=after))
    assert not shows_card(run)
    assert ("Is it [CARD]?" in str(run["issues"])) == isinstance(reply, Refusal)


def test_a_guarded_swarm_goes_on_with_the_member_who_answered(call, thread):
    desk = says("desk", Handoff("billing"))
    team = swarm(desk, says("billing", "Paid."), name="team")
    team = guard(team, after=lambda text: text, checkpointer=InMemorySaver())
    call(team, "My bill?", thread)
    call(team, "And last month?", thread)
    assert len(desk.given) == 1


def mask_addresses(text):
    return re.sub(r"\S+@\S+", "[EMAIL]", text)


def test_what_each_of_many_guards_removed_stays_out_of_a_text_that_holds_it_all(call):
    addresses = [f"user{n}@example.com" for n in range(70)]
    items = [f"Write to {address} today." for address in addresses]
    others = "superuser1@example.com user1@example.community"
    quote = says("quote", " ".join([*addresses, others]))
    team = map_reduce(guard(says("reply", "Done."), before=mask_addresses), quote)
    run = call(team, {"task": "Reply.", "items": items})
    assert run["result"] == "[EMAIL] " * 70 + others


def test_guards_over_an_earlier_stages_list_show_their_members_none_of_it(call):
    seen = []

    def note(text, step):
        seen.append(repr([text, step.task, step.results, step.draft, step.evidence]))
        return text

    team = pipeline(lambda text: text.splitlines(), map_reduce(guard(note, before=mask_addresses)))
    run = call(team, "\n".join(f"Write to user{n}@example.com today." for n in range(70)))
    assert run["result"] == ["Write to [EMAIL] today."] * 70
    assert len(seen) == 70
    assert "example.com" not in json.dumps([seen, run])


def test_a_second_guard_is_not_shown_what_the_first_removed(call):
    seen = []

    def note(text, step):
        seen.append(repr([text, step.task, step.results]))
        return text

    first = guard(says("reply", "Done."), before=redact)
    team = pipeline(first, says("quote", TASK), guard(lambda text: text, before=note))
    assert call(team, TASK)["result"] == CLEAN
    assert CLEAN in seen[0] and CARD not in seen[0]


@pytest.mark.parametrize("opening", [985, 1990])
def test_a_trace_that_cuts_a_long_input_keeps_no_piece_of_what_was_removed(opening):
    task = f"{'x' * opening} {CARD} {'y' * (2975 - opening)}"
    team = pipeline(lambda text: text, guard(says("reply", "Done."), before=redact))
    shown = team.invoke({"task": task})["trace"][0]["input"]
    assert "characters …]" in shown
    assert "1111" not in shown and "1234" not in shown


def test_a_long_input_that_a_guard_rewrote_is_not_left_abridged_in_the_trace():
    guarded = guard(says("reply", "Done."), before=says("summarise", "A refund is wanted."))
    run = pipeline(lambda text: text, guarded).invoke({"task": f"{TASK} " * 60})
    assert run["trace"][0]["input"] == "A refund is wanted."


def test_data_is_not_taken_for_an_attachment_because_of_its_type(call):
    image = {"type": "image", "url": "https://example.com/a.png?to=ann@example.com"}
    record = {"type": "file", "owner": "ann@example.com"}
    first = guard(says("reply", "Done."), before=mask_addresses)
    run = call(pipeline(first, says("lookup", [record, image])), "Write to ann@example.com today.")
    assert run["result"] == [{"type": "file", "owner": "[EMAIL]"}, image]
