"""No empty, cut, filtered or malformed reply is passed on."""

import pytest
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from rolegraph.models import ScriptedModel
from rolegraph.nodes import Agent

from members import codes
from provider import Raw, Says, limit_of, prompt_of


class Refund(BaseModel):
    days: int
    reasons: list[str] = []


writer = Agent("writer", "Write.")
clerk = Agent("clerk", "Extract.", output=Refund)


def test_a_reply_is_the_result_with_its_usage(provider, call):
    provider.script(Says("Hello.", usage=(1000, 100)))
    run = call(writer)
    assert (run["result"], run["status"], run["issues"]) == ("Hello.", "success", [])
    cost = pytest.approx(1000 * 0.25e-6 + 100 * 2e-6)
    tokens = {"input_tokens": 1000, "output_tokens": 100, "cached_tokens": 0}
    assert run["usage"] == {"calls": 1, **tokens, "cost": cost}
    [step] = run["trace"]
    assert (step["member"], step["model"], step["cost"]) == ("writer", "gpt-5-mini", cost)


def test_a_model_that_thought_past_its_limit_gets_much_more_room(provider, call):
    provider.script(lambda r: Says("Done.") if limit_of(r) > 2000 else Says("", "length"))
    run = call(Agent("writer", "Write.", max_output_tokens=50))
    assert run["result"] == "Done."
    assert [limit_of(request) for request in provider.requests] == [50, 4096]


BAD_REPLIES = {
    "blank": (Says(" \n"), "empty_reply"),
    "null": (Says(None), "empty_reply"),
    "all thinking": (Says("", "length"), "empty_reply"),
    "open think tag": (Says("<think>Let me see"), "empty_reply"),
    "no choices": (Raw({"choices": []}), "empty_reply"),
    "null choices": (Raw({"id": "1"}), "empty_reply"),
    "cut": (Says("The answer is", "length"), "cut_off"),
    "aborted": (Says("The answer is", "insufficient_system_resource"), "cut_off"),
    "cut body": (Raw({"choices": []}, headers={"Content-Length": 999}), "cut_off"),
    "filtered": (Says("The", "content_filter"), "filtered"),
    "refusal": (Says(None, message={"refusal": "No."}), "filtered"),
}


@pytest.mark.parametrize("given_as", ["name", "object"])
@pytest.mark.parametrize("kind", BAD_REPLIES)
def test_a_bad_reply_is_a_failed_step(provider, call, kind, given_as):
    reply, code = BAD_REPLIES[kind]
    provider.script(reply)
    model = "gpt-5-mini" if given_as == "name" else ChatOpenAI(model="gpt-5-mini", max_retries=0)
    run = call(writer, model=model)
    assert (run["result"], run["status"], codes(run)) == (None, "failed", [code])
    assert run["trace"][0]["status"] == "failed"
    assert run["usage"]["calls"] == len(provider.requests)
    assert len(provider.requests) == 1 if code == "filtered" else 1 < len(provider.requests) <= 5


@pytest.mark.parametrize(
    "first", [Says(""), Raw({"choices": []}), Raw({"choices": [{"message": None}]})]
)
def test_one_blank_reply_is_asked_again(provider, call, first):
    provider.script(first, "Hello.")
    run = call(writer)
    assert (run["status"], run["result"], run["usage"]["calls"]) == ("success", "Hello.", 2)


def test_bad_replies_cost_five_requests_at_most_over_all_fallbacks(provider):
    provider.script("")
    run = Agent("writer", "Write.", fallback_models=["b", "c"]).invoke({"task": "Go."})
    assert (codes(run), len(provider.requests)) == (["empty_reply"], 5)


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        ("<think>Hmm.</think>\nHello.", "Hello."),
        ("Hmm, a greeting.\n</think>\n\nHello.", "Hello."),
        ("Models wrap thoughts in `<think>` and `</think>`.", None),
        ("Hmm.</think>Hello.", "Hello."),
        ('He said "hi"</think>Hello.', "Hello."),
        ("The tag </think> ends the reasoning.", None),
        ("It ends at </think>, and the answer follows.", None),
        ("The closing tag is </think>", None),
        ("It looks like this:\n```\nHmm.\n</think>\n```", None),
        ("<think>Hmm.</think>The tag </think> ends it.", "The tag </think> ends it."),
    ],
)
def test_only_the_answer_after_the_thinking_is_passed_on(provider, said, answer):
    provider.script(said)
    assert writer.invoke({"task": "Go."})["result"] == (answer or said)


@pytest.mark.parametrize(
    ("thought", "answer"),
    [
        ("", "标签</think>表示推理结束。"),
        ("", "<think> opens the reasoning, and </think> closes it."),
        ("", "Split on </think> (Python has partition)."),
        ("They ask about </think> here.\n</think>\n\n", "</think> Marks the end."),
    ],
)
def test_an_answer_to_a_question_about_the_tag_is_whole(provider, thought, answer):
    provider.script(thought + answer)
    assert writer.invoke({"task": "What does </think> mean?"})["result"] == answer


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_reasoning_alone_is_an_empty_reply_that_says_so(provider, field):
    provider.script(Says("", message={field: "Hmm."}))
    [found] = writer.invoke({"task": "Go."})["issues"]
    assert found["code"] == "empty_reply"
    assert "reasoning" in found["message"]


@pytest.mark.parametrize(
    "said",
    [
        '```json\n{"days": 7}\n```',
        'Here it is [1]: {"days": 7} I hope {that} helps.',
        '<think>{"days": 30}?</think>{"days": 7}',
    ],
)
def test_json_is_found_among_other_words(provider, said):
    provider.script(said)
    assert clerk.invoke({"task": "Go."})["result"] == {"days": 7, "reasons": []}
    assert len(provider.requests) == 1


@pytest.mark.parametrize(
    "cut", ['{"days": 7', '{"days": 7, "reasons": ["la', '{"refund": {"days": 7}, "more": ']
)
def test_cut_json_is_never_mended(provider, cut):
    provider.script(cut)
    assert codes(clerk.invoke({"task": "Go."})) == ["cut_off"]


def test_json_that_does_not_fit_is_asked_again_with_the_error(provider):
    provider.script({"days": "soon"}, {"days": 7})
    assert clerk.invoke({"task": "Go."})["result"]["days"] == 7
    assert "days: Input should be a valid integer" in prompt_of(provider.requests[1])

    provider.script({"days": "soon"})
    assert codes(clerk.invoke({"task": "Go."})) == ["bad_output"]


def test_a_model_object_that_parses_for_itself_still_reports_cut_json(provider):
    provider.script(Says('{"days": 7', "length"))
    run = clerk.invoke({"task": "Go."}, context={"model": ChatOpenAI(model="gpt-5-mini")})
    assert codes(run) == ["cut_off"]


@pytest.mark.parametrize(
    "ending",
    [{"done_reason": "length"}, {"stop_reason": "max_tokens"}, {"finish_reason": "incomplete"}],
)
def test_other_providers_ways_of_saying_cut(ending):
    model = ScriptedModel(lambda _: AIMessage("The answer is", response_metadata=ending))
    assert codes(writer.invoke({"task": "Go."}, context={"model": model})) == ["cut_off"]
