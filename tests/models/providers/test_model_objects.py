"""Chat models as users wrap and set them."""

from threading import Barrier

import pytest
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from rolegraph.graphs import parallel, research
from rolegraph.nodes import Agent

from provider import cooperative, limit_of
from wires import BUSY, Anthropic, BedrockConverse, ChatCompletions, Gemini, Ollama, Reply

writer = Agent("writer", "Write.")
AT_ONCE = {"wait_exponential_jitter": False}
WRAPPERS = {
    "with_retry": lambda chat: chat.with_retry(**AT_ONCE),
    "with_fallbacks": lambda chat: chat.with_fallbacks([chat]),
    "bind": lambda chat: chat.bind(stop=["END"]),
    "all": lambda chat: (
        chat.bind(stop=["END"]).with_retry(**AT_ONCE).with_fallbacks([chat]).with_config(tags=["a"])
    ),
}


class Refund(BaseModel):
    days: int


class Prices(BaseModel):
    by_name: dict[str, int]


def look():
    return "Seen."


@pytest.mark.parametrize("kind", [Anthropic, BedrockConverse, ChatCompletions, Gemini, Ollama])
def test_the_limit_the_tools_and_the_schema_pass_through_wrappers(serve, call, kind):
    wire = serve(kind)
    for name, wrap in WRAPPERS.items():
        model = wrap(wire.chat())
        wire.script(Reply(calls=[("look", {})]), "Seven.", {"days": 7})
        clerk = Agent("clerk", "Work.", tools=[look], output=Refund, max_output_tokens=77)
        run = call(clerk, model=model)
        assert (run["result"], run["trace"][-1]["model"]) == ({"days": 7}, wire.model), name
        last = wire.requests[-1]
        assert (last.limit, last.tools, last.results) == (77, ["look"], ["Seen."]), name
        assert last.schema
        assert ("END" in str(last.body)) == (name in ("bind", "all"))


def test_a_fallback_inside_the_object_gets_its_own_options_and_price(serve, call):
    first, second = serve(ChatCompletions), serve(Anthropic)
    first.script(BUSY)
    second.script(Reply(calls=[("look", {})], read=1_000), Reply("Done.", read=2_000))
    model = first.chat().with_fallbacks([second.chat()])
    run = call(Agent("clerk", "Work.", tools=[look], max_output_tokens=77), model=model)
    assert (run["result"], second.requests[-1].limit) == ("Done.", 77)
    assert run["usage"]["cost"] == pytest.approx((3_000 * 1 + 10 * 5) / 1e6)


def test_a_stream_that_the_object_retries_is_withdrawn(serve):
    wire = serve(ChatCompletions)
    wire.script(Reply("The ans", end=None), "The answer.")
    context = {"model": wire.chat().with_retry(**AT_ONCE)}
    shown = {}
    for message, _ in writer.stream({"task": "Go."}, context=context, stream_mode="messages"):
        is_kept = not message.response_metadata.get("discarded")
        shown[message.id] = shown.get(message.id, "") + message.text if is_kept else ""
    assert "".join(shown.values()) == "The answer."


@pytest.mark.parametrize(
    "limited",
    [
        lambda: ChatOpenAI(model="m", max_tokens=300),
        lambda: ChatOpenAI(model="m").bind(max_completion_tokens=300).with_retry(),
        lambda: ChatOpenAI(model="m", extra_body={"max_tokens": 300}),
    ],
)
def test_an_objects_own_limit_is_kept_unless_the_agent_has_one(provider, limited):
    for limit in (None, 77):
        Agent("a", "Write.", model=limited(), max_output_tokens=limit).invoke({"task": "Go."})
    assert [limit_of(request) for request in provider.requests] == [300, 77]
    assert not any("max_completion_tokens" in request for request in provider.requests)


def test_ollamas_bound_options_are_kept(serve):
    wire = serve(Ollama)
    model = wire.chat().bind(options={"num_ctx": 8_192})
    Agent("a", "Write.", model=model, max_output_tokens=77).invoke({"task": "Go."})
    assert wire.requests[0].body["options"] == {"num_ctx": 8_192, "num_predict": 77}


@pytest.mark.parametrize("budget", [{"max_total_tokens": 100_000}, {"max_cost": 0.4}])
@pytest.mark.parametrize("given_as", ["name", "object"])
def test_a_budget_leaves_claudes_calls_side_by_side(serve, call, given_as, budget):
    wire, all_have_come = serve(Anthropic), Barrier(8, timeout=10)
    wire.script(lambda _: f"Number {all_have_come.wait()}.")
    team = parallel(*(Agent(f"a{n}", "Write.") for n in range(8)))
    run = call(team, model=wire.name if given_as == "name" else wire.chat(), **budget)
    assert (run["status"], wire.most_in_flight) == ("success", 8)


def test_a_long_reply_still_gets_the_objects_whole_limit_under_a_budget(serve):
    wire = serve(Anthropic)
    wire.script(lambda r: Reply("Long.", end="stop" if r.limit > 60_000 else "length"))
    context = {"model": wire.chat(**wire.thinks), "max_total_tokens": 100_000}
    assert writer.invoke({"task": "Go."}, context=context)["result"] == "Long."
    assert (wire.requests[0].limit, wire.requests[-1].limit) == (8_000 + 4_096, 64_000)


def test_async_calls_to_bedrock_are_not_held_to_a_few_threads(serve, call):
    wire, all_have_come = serve(BedrockConverse), Barrier(40, timeout=20)
    wire.script(lambda _: f"Number {all_have_come.wait()}.")
    team = parallel(*(Agent(f"a{n}", "Write.") for n in range(40)))
    assert call(team, model=wire.name, max_concurrency=40)["status"] == "success"


def test_a_schema_that_strict_mode_would_change_is_not_enforced_on_claude(serve):
    wire = serve(Anthropic)
    wire.script({"by_name": {"tea": 2}})
    run = Agent("pricer", "Extract.", output=Prices, model=wire.name).invoke({"task": "Go."})
    assert (run["result"], wire.requests[0].schema) == ({"by_name": {"tea": 2}}, None)


def test_a_bedrock_model_with_no_prompt_cache_gets_no_marks(serve):
    wire = serve(BedrockConverse, name="bedrock_converse:us.meta.llama3-3-70b-instruct-v1:0")
    run = Agent("a", "Follow the rules. " * 600, model=wire.name).invoke({"task": "Go."})
    assert (run["result"], wire.refusals) == ("Hello.", [])


def test_a_tool_loop_goes_on_at_another_provider(serve, waits):
    first, second = serve(Anthropic), serve(BedrockConverse)
    first.script(Reply("Let me look.", "Hm.", [("look", {})]), BUSY)
    model = first.chat(**first.thinks)
    clerk = Agent("clerk", "Work.", tools=[look], model=model, fallback_models=[second.name])
    assert clerk.invoke({"task": "Go."})["result"] == "Hello."
    assert second.requests[0].results == ["Seen."]
    assert "signature" not in second.requests[0].text


@pytest.mark.parametrize(("model", "enforced"), [("openai:gpt-5-mini", False), ("local", True)])
def test_a_schema_waits_where_it_would_spoil_a_shared_prefix(provider, model, enforced):
    provider.script("Tea is hot. [1]", "It is fine.", cooperative)
    passages = [{"source": f"s{n}", "text": "Tea is hot. " + f"Pad {n}. " * 300} for n in range(5)]
    team = research(lambda query: passages, planner=lambda question: [question])
    assert team.invoke({"task": "Is tea hot?"}, context={"model": model})["status"] == "success"
    assert ["response_format" in r for r in provider.requests] == [False, enforced, True]


@pytest.mark.parametrize("kind", [Anthropic, Gemini, Ollama])
def test_one_event_loop_after_another(serve, call, kind):
    wire = serve(kind)
    for model in (wire.name, wire.chat()):
        assert [call(writer, model=model)["result"] for _ in range(3)] == ["Hello."] * 3
