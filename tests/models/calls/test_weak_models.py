"""What small models really do with the prompts that patterns give them."""

import pytest

from rolegraph.graphs import (
    debate,
    event_bus,
    group_chat,
    orchestrate,
    research,
    review_loop,
    router,
    swarm,
    vote,
)
from rolegraph.knowledge import Library
from rolegraph.nodes import Agent

from members import codes, says
from provider import cooperative

writer, other = Agent("writer", "Write."), Agent("other", "Write too.")
library = Library.from_texts({"Tea": "Tea is served at four."})


def last_rule(request):
    return request["messages"][0]["content"].rpartition("\n")[2]


def test_a_reply_that_only_repeats_a_rule_is_asked_for_again(provider, call):
    provider.script(last_rule, "Seven.")
    assert call(vote(writer))["result"] == "Seven."
    provider.script(last_rule)
    assert codes(call(vote(writer))) == ["empty_reply"]


def test_an_agent_may_repeat_its_own_instructions(provider, call):
    provider.script(last_rule)
    notice = "Say: this desk is closed until nine on Monday morning."
    assert call(Agent("desk", notice))["result"] == notice


def test_a_copied_reminder_to_cite_is_no_cited_claim(provider, call):
    def with_reminder(request):
        reminder = request["messages"][-1]["content"].rpartition("\n\n")[2]
        assert reminder.endswith("[1]")
        return f"{answer}\n\n{reminder}"

    team = research(library, planner=lambda _: ["tea"], reviewer=lambda _: True)
    provider.script(with_reminder)
    answer = "Tea is served at four. [1]"
    assert call(team, "When is tea?")["result"] == answer
    answer = ""
    assert codes(call(team, "When is tea?")) == ["empty_reply"]


@pytest.mark.parametrize("label", ["writer: ", "**Writer:** ", "writer：", "writer: writer:\n"])
def test_a_speakers_copied_name_is_left_out(provider, call, label):
    provider.script(f"{label}Ask the writer: it knows.")
    assert call(group_chat(writer, max_turns=1))["result"] == "Ask the writer: it knows."


@pytest.mark.parametrize(
    ("task", "reply"),
    [
        ("Go.", "## Writer:\n- Bo"),
        ("Go.", "**Writer: Bo.** Editor: Al."),
        ("Go.", "WRITER: Bo"),
        ("Begin with Writer: and a name.", "Writer: Bo"),
    ],
)
def test_words_that_only_look_like_a_label_are_kept(provider, call, task, reply):
    provider.script(reply)
    assert call(group_chat(writer, max_turns=1), task)["result"] == reply


def test_a_reply_that_the_users_instructions_dictate_is_no_echo(provider, call):
    reply = "Remember:\n- Tea is served at four, they say. [1]"
    provider.script(reply)
    roles = {"planner": lambda _: ["tea"], "reviewer": lambda _: True}
    team = research(library, instructions=f"Say this:\n{reply}", **roles)
    assert call(team, "When is tea?")["result"] == reply


def test_a_copied_label_does_not_keep_debaters_from_agreeing(provider, call):
    provider.script("Yes.", "No.", "Your position:\nYes.", "Yes.")
    run = call(debate(writer, other))
    assert (run["result"], run["rounds"]) == ("Yes.", 2)


@pytest.mark.parametrize(
    ("first", "result"), [("Dear Bo", "Dear Al"), ("Draft: Bo", "Draft: Dear Al")]
)
def test_a_revision_is_labelled_a_draft_only_if_its_writer_did_that(provider, call, first, result):
    provider.script(first, "Draft: Dear Al")
    assert call(review_loop(writer, says("editor", False, True)))["result"] == result


def endless_lists(schema):
    if not isinstance(schema, dict | list):
        return []
    parts = schema.values() if isinstance(schema, dict) else schema
    is_endless = (
        isinstance(schema, dict) and schema.get("type") == "array" and "maxItems" not in schema
    )
    return [schema] * is_endless + [found for part in parts for found in endless_lists(part)]


@pytest.mark.parametrize("team", [orchestrate(writer), event_bus(writer), research(library)])
def test_no_role_is_asked_for_a_list_without_an_end(provider, team):
    provider.script(cooperative)
    team.invoke({"task": "When is tea?"})
    schemas = [
        request["response_format"] for request in provider.requests if "response_format" in request
    ]
    assert schemas
    assert endless_lists(schemas) == []


@pytest.mark.parametrize(("question", "word"), [("When is tea?", "ferry"), ("tea 几点？", "渡轮")])
def test_the_default_writer_is_shown_a_cited_answer_in_the_questions_language(
    provider, question, word
):
    provider.script("Tea is served at four. [1]")
    research(library, planner=lambda _: ["tea"], reviewer=lambda _: True).invoke({"task": question})
    _, _, shown, asked = provider.requests[0]["messages"]
    assert (shown["role"], word in shown["content"]) == ("assistant", True)
    assert asked["content"].startswith(question)


@pytest.mark.parametrize("question", ["When is tea?", "tea 几点？"])
def test_a_writer_that_copies_the_example_is_asked_again_without_it(provider, call, question):
    def copying(request):
        shown = [m["content"] for m in request["messages"] if m["role"] == "assistant"]
        return shown[0].replace("[2]", "[1]") if shown else "Tea is served at four. [1]"

    provider.script(copying)
    run = call(research(library, planner=lambda _: ["tea"], reviewer=lambda _: True), question)
    assert (run["result"], run["usage"]["calls"]) == ("Tea is served at four. [1]", 2)


def test_a_chooser_reads_the_task_last(provider):
    provider.script(cooperative)
    router(writer, other).invoke({"task": "Go."})
    system, asked = provider.requests[0]["messages"]
    assert ("other: Write too." in system["content"], asked["content"]) == (True, "Go.")


@pytest.mark.parametrize("team", [swarm(writer, other), event_bus(writer)])
def test_a_schema_that_is_copied_back_is_no_answer(provider, call, team):
    provider.script(last_rule)
    run = call(team)
    assert (run["result"], codes(run)[0]) == (None, "bad_output")
    assert "That is its schema" in provider.requests[1]["messages"][-1]["content"]


def test_a_schema_can_be_the_answer(provider, call):
    schema = {"type": "object", "properties": {"model": {}, "messages": {}}}
    provider.script(schema)
    assert call(event_bus(writer))["status"] == "success"
    del schema["properties"]["model"]
    assert call(event_bus(lambda _: schema))["result"] == schema
