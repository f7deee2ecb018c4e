"""Tool calls as servers really send them."""

import json

import pytest
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from rolegraph.nodes import Agent

from members import codes
from provider import calls, prompt_of, streams, tool_replies


class Address(BaseModel):
    city: str


def double(n: int):
    return 2 * n


def ship(to: Address, items: list[str] | None = None, note: str = ""):
    return f"{to.city} {items} {note}"


clerk = Agent("clerk", "Work.", tools=[double, ship])
CALL = '{"name": "double", "arguments": {"n": 4}}'


@pytest.mark.parametrize(
    ("said", "results"),
    [
        (f"<tool_call>\n{CALL}\n</tool_call>", ["8"]),
        (f"<think>Hm.</think>Let me see.<tool_call>{CALL}", ["8"]),
        (f"<tool_call>{CALL}</tool_call>\n<tool_call>{CALL}</tool_call>", ["8", "8"]),
        (f"[TOOL_CALLS][{CALL}]", ["8"]),
        ('<function=double>{"n": 4}</function>', ["8"]),
        (
            '<tool_call>\n<function=ship>\n<parameter=to>\n{"city": "Oslo"}\n</parameter>\n'
            "<parameter=note>\n12\n</parameter>\n</function>\n</tool_call>",
            ["Oslo None 12"],
        ),
    ],
)
def test_a_call_left_in_the_text_is_run(provider, call, said, results):
    provider.script(said, "Done.")
    assert call(clerk)["result"] == "Done."
    assert tool_replies(provider.requests[1]) == results
    assert "double" not in str(provider.requests[1]["messages"][2]["content"])


@pytest.mark.parametrize(
    "said",
    [
        '<tool_call>{"name": "double", "arguments": {"n": 4',
        "<tool_call>double(n=4)</tool_call>",
        "<tool_call>",
        f"<tool_call>{CALL}</tool_call> The result is 9.",
    ],
)
def test_one_that_cannot_be_read_is_asked_again_and_is_never_the_result(provider, said):
    provider.script(said, calls(("double", {"n": 4})), "Done.", said)
    assert clerk.invoke({"task": "Go."})["result"] == "Done."
    assert "Call the tool again" in prompt_of(provider.requests[1])
    run = clerk.invoke({"task": "Go."})
    assert (run["result"], codes(run), len(run["trace"])) == (None, ["bad_output"], 1)


@pytest.mark.parametrize(
    "said",
    [
        f"Hermes writes this:\n```\n<tool_call>{CALL}</tool_call>\n```",
        f"Write `<tool_call>{CALL}</tool_call>`.",
        "The <tool_call> tag opens a call.",
    ],
)
def test_an_answer_about_the_tag_is_an_answer(provider, said):
    provider.script(said)
    assert clerk.invoke({"task": "Go."})["result"] == said


def piece(arguments, name=None, **about):
    return {"function": {"name": name, "arguments": arguments}, **about}


@pytest.mark.parametrize("given_as", ["name", "object"])
@pytest.mark.parametrize(
    "pieces",
    [
        [piece(f'{{"n": {n}}}', "double", index=0, id=f"c{n}") for n in (1, 2)],
        [piece(f'{{"n": {n}}}', "double", index=0) for n in (1, 2)],
        [piece(f'{{"n": {n}}}', "double", index=0, id="same") for n in (1, 2)],
        [
            one
            for n in (1, 2)
            for one in (piece('{"n"', "double", index=0, id=f"c{n}"), piece(f": {n}}}", index=0))
        ],
        [piece('{"n"', "double", index=n, id=f"c{n}") for n in (1, 2)]
        + [piece(f": {n}}}", "double", index=n, id=f"c{n}") for n in (1, 2)],
    ],
)
def test_streamed_calls_stay_apart_whatever_their_index(provider, given_as, pieces):
    choices = [{"delta": {"role": "assistant", "tool_calls": [one]}} for one in pieces]
    provider.script(streams(*choices, {"delta": {}, "finish_reason": "tool_calls"}), "Done.")
    context = {"model": "m" if given_as == "name" else ChatOpenAI(model="m")}
    *_, (_, run) = clerk.stream(
        {"task": "Go."}, context=context, stream_mode=["messages", "values"]
    )
    assert (run["result"], tool_replies(provider.requests[1])) == ("Done.", ["2", "4"])


@pytest.mark.parametrize(
    "encode", [lambda given: given, json.dumps, lambda given: json.dumps(json.dumps(given))]
)
def test_json_in_a_string_is_parsed_only_where_no_string_is_wanted(provider, encode):
    reply = calls(("ship", {}))
    given = {"to": '{"city": "Oslo"}', "items": '["tea"]', "note": '{"a": 1}'}
    reply.message["tool_calls"][0]["function"]["arguments"] = encode(given)
    provider.script(reply, "Done.")
    clerk.invoke({"task": "Go."})
    assert tool_replies(provider.requests[1]) == ["""Oslo ['tea'] {"a": 1}"""]
