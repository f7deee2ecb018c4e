"""What every provider must do, through its real client package.

Each check runs with the model given by name and as an object, in sync and async calls. The table
in the manual is made from the checks that apply to each provider.
"""

import asyncio
import json
import re
import traceback
from dataclasses import dataclass
from typing import Any

import pytest
from pydantic import BaseModel

from rolegraph.models import ModelError
from rolegraph.nodes import Agent

from command import ROOT, rolegraph
from members import codes
from wires import (
    BUSY,
    RATE_LIMIT,
    WIRES,
    Anthropic,
    Azure,
    BedrockConverse,
    Gemini,
    Ollama,
    Reply,
    Responses,
    Wire,
)
from wires.base import WAIT

writer = Agent("writer", "Write.")
CHECKS = {}


class Refund(BaseModel):
    days: int
    reasons: list[str] = []


@dataclass
class Caller:
    wire: Wire
    given_as: str
    loop: asyncio.Runner | None

    def __post_init__(self):
        self.use()

    def use(self, **fields):
        self.model: Any = self.wire.name if self.given_as == "name" else self.wire.chat(**fields)

    def __call__(self, agent, given="Go.", streamed=False):
        """Return the output. With `streamed`, the text that a reader was left with is `shown`."""
        given = {"task": given} if isinstance(given, str) else given
        modes = ["values", "messages"] if streamed else ["values"]
        options = {"context": {"model": self.model}, "stream_mode": modes}

        async def collect():
            return [chunk async for chunk in agent.astream(given, **options)]

        chunks = self.loop.run(collect()) if self.loop else [*agent.stream(given, **options)]
        shown = {}
        for message, _ in (chunk for mode, chunk in chunks if mode == "messages"):
            shown.setdefault(message.id, []).extend(filter(None, [message.text]))
            if message.response_metadata.get("discarded"):
                del shown[message.id]
        self.shown = [piece for pieces in shown.values() for piece in pieces]
        return chunks[-1][1]


def check(needs=None):
    """Add a check, for the providers that have what it `needs`."""

    def add(function):
        CHECKS[function] = lambda wire: needs is None or getattr(wire, needs)
        return function

    return add


@check()
def a_plain_call(wire, ask, waits):
    agent = Agent("writer", "Be brief.", max_output_tokens=777)
    run = ask(agent, "Greet me.")
    assert (run["status"], run["result"], run["usage"]["calls"]) == ("success", "Hello.", 1)
    [request] = wire.requests
    assert (request.limit, wire.refusals) == (777, [])
    assert "Be brief." in request.text
    assert "Greet me." in request.text


@check()
def a_stream(wire, ask, waits):
    wire.script(Reply("The ans", end=None), Reply("The whole answer."), Reply("Cu", end=None))
    run = ask(writer, streamed=True)
    assert (run["result"], "".join(ask.shown)) == ("The whole answer.",) * 2
    assert len(ask.shown) > 1
    assert (codes(ask(writer, streamed=True)), ask.shown) == (["cut_off"], [])


@check()
def a_schema(wire, ask, waits):
    wire.script({"days": "soon"}, {"days": 7, "reasons": []})
    for streamed in (False, True):
        run = ask(Agent("clerk", "Extract.", output=Refund), streamed=streamed)
        assert run["result"] == {"days": 7, "reasons": []}
    assert (len(wire.requests), wire.refusals) == (3, [])
    for request in wire.requests:
        assert (
            bool(request.schema and "days" in request.schema["properties"]) == wire.enforces_schema
        )


@check()
def a_tool_loop_with_reasoning(wire, ask, waits):
    def stock(item: str, sizes: list[int]):
        return f"{len(sizes)} of {item}"

    ask.use(**getattr(wire, "thinks", {}))
    both = [("stock", {"item": "tea", "sizes": [1]}), ("stock", {"item": "jam", "sizes": [1, 2]})]
    for streamed in (False, True):
        first = Reply("Let me look.", "I need both.", both)
        wire.script(first, Reply("", "Once more.", both[:1]), Reply("In stock.", "That is all."))
        run = ask(Agent("clerk", "Check.", tools=[stock]), streamed=streamed)
        assert (run["result"], run["usage"]["calls"], wire.refusals) == ("In stock.", 3, [])
        assert wire.requests[-1].results == ["1 of tea", "2 of jam", "1 of tea"]
        assert wire.requests[-1].tools == ["stock"]
    assert "".join(ask.shown) == "In stock."


@check()
def a_cut_reply(wire, ask, waits):
    def pay(amount: int):
        raise AssertionError

    wire.script(Reply("The ans", end="length"), "The answer.")
    assert ask(Agent("writer", "Write.", max_output_tokens=50))["result"] == "The answer."
    assert [request.limit for request in wire.requests] == [50, 4096]
    wire.script(Reply(calls=[("pay", {"amount": 12})], end="length"))
    run = ask(Agent("clerk", "Pay.", tools=[pay]))
    assert (codes(run), [step["member"] for step in run["trace"]]) == (["cut_off"], ["clerk"])


@check("has_filter")
def a_filtered_reply(wire, ask, waits):
    wire.script(Reply("I will not", end="filtered"))
    assert [codes(ask(writer, streamed=s)) for s in (False, True)] == [["filtered"]] * 2
    assert wire.received == 2


@check()
def a_rate_limit(wire, ask, waits):
    wire.script(RATE_LIMIT, BUSY, "Hello.")
    run = ask(writer)
    assert (run["result"], run["usage"]["calls"], wire.received) == ("Hello.", 3, 3)
    assert len(waits) == 2
    assert (WAIT <= waits[0] < WAIT + 1) == wire.says_wait
    wire.script(BUSY)
    with pytest.raises(ModelError, match="busy or down"):
        ask(writer, streamed=True)
    assert wire.received == 3 + 5


@check("has_keys")
def a_bad_key(wire, ask, waits):
    wire.right_key = "another key"
    with pytest.raises(ModelError, match="key was refused") as raised:
        ask(writer)
    for named in ("writer", wire.model, wire.root, wire.key_variable):
        assert named in str(raised.value)
    assert wire.key not in "".join(traceback.format_exception(raised.value))
    assert wire.received == 1


@check()
def a_prompt_that_is_too_long(wire, ask, waits):
    wire.window = 2_000
    turns = [(role, f"Turn {n}. " + "word " * 200) for n in range(10) for role in ("user", "ai")]
    # The process learns a window for each reply limit, and both modes have to meet the refusal.
    agent = Agent("writer", "Write.", max_output_tokens=4_000 + bool(ask.loop))
    run = ask(agent, {"messages": [*turns, ("user", "And the last thing?")]})
    assert run["result"] == "Hello."
    assert "Shortened" in " ".join(run["trace"][0]["notes"])
    assert "Turn 9." in wire.requests[-1].text
    assert "Turn 0." not in wire.requests[-1].text


@check()
def usage_and_price(wire, ask, waits):
    cached = 6_000 if wire.has_cache else 0
    stored = 3_000 if wire.needs_marks else 0
    wire.script(Reply("Hello.", read=10_000, written=100, cached=cached, stored=stored))
    for streamed in (False, True):
        run = ask(writer, streamed=streamed)
        for usage in (run["usage"], run["trace"][0]):
            counts = [usage[f"{kind}_tokens"] for kind in ("input", "output", "cached")]
            assert counts == [10_000, 100, cached]
        if wire.rates:
            tokens = (10_000 - cached - stored, 100, cached, stored)
            cost = sum(n * (rate or 0) for n, rate in zip(tokens, wire.rates, strict=True)) / 1e6
            assert run["usage"]["cost"] == pytest.approx(cost)


@check()
def cache_marks_only_where_needed(wire, ask, waits):
    def read():
        return "A page of the handbook. " * 400

    wire.script(Reply(calls=[("read", {})]), "Done.")
    run = ask(Agent("clerk", "Follow the rules. " * 600, tools=[read]))
    assert (run["result"], wire.refusals) == ("Done.", [])
    first, second = (request.marks for request in wire.requests)
    assert 0 < first < second if wire.needs_marks else first == second == 0


CASES = [
    pytest.param(check, wire, given_as, id=f"{wire.__name__}-{check.__name__}-{given_as}")
    for wire in WIRES
    for check, applies in CHECKS.items()
    for given_as in ("name", "object")
    if applies(wire) and (given_as == "name" or wire.chat)
]


@pytest.fixture(scope="module")
def wires():
    """One server for each provider, since a new address needs a new client, which is slow."""
    started = {kind: kind() for kind in WIRES}
    yield started
    for wire in started.values():
        wire.close()


@pytest.mark.parametrize("mode", ["sync", "async"])
@pytest.mark.parametrize(("check", "kind", "given_as"), CASES)
def test_contract(serve, wires, waits, check, kind, given_as, mode):
    wire = serve(wires[kind])
    with asyncio.Runner() as loop:
        check(wire, Caller(wire, given_as, loop if mode == "async" else None), waits)


# The other names differ from these only after the command has passed them on.
@pytest.mark.parametrize("kind", [Anthropic, Azure, BedrockConverse, Gemini, Ollama, Responses])
def test_a_name_on_the_command_line(serve, wires, tmp_path, kind):
    wire = serve(wires[kind])
    team = "from rolegraph.nodes import Agent\nwriter = Agent('writer', 'Write.')\n"
    (tmp_path / "team.py").write_text(team)
    done = rolegraph("run", "team.py:writer", "Go.", "--model", wire.name, "--json", cwd=tmp_path)
    assert (done.returncode, wire.received) == (0, 1), done.stderr
    assert json.loads(done.stdout)["result"] == "Hello."


def provider_table():
    lines = [
        "| Provider | A name | Package | Key | Schema | Prompt cache | Checks passed |",
        "| --- | --- | --- | --- | --- | --- | --- |",
    ]
    for wire in WIRES:
        passed = sum(bool(applies(wire)) for applies in CHECKS.values())
        cache = "Marked" if wire.needs_marks else "Automatic" if wire.has_cache else "Not reported"
        cells = [
            wire.title,
            f"`{wire.name}`",
            f"`{wire.package}`" if wire.package else "None",
            f"`{wire.key_variable}`" if wire.has_keys else "None",
            "Enforced" if wire.enforces_schema else "In the prompt",
            cache,
            "All" if passed == len(CHECKS) else f"The {passed} that apply",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def test_the_manual_shows_what_was_checked():
    page = (ROOT / "docs/guides/models.md").read_text("utf-8")
    assert provider_table() in page, f"Put this table in the page:\n{provider_table()}"
    words = re.sub(r"\s+", " ", page)
    assert [c for c in CHECKS if c.__name__.replace("_", " ") not in words] == []
    assert "No hosted service was called" in words
