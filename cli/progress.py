"""Runs a team, and shows on standard error who is working and who has finished."""

import asyncio
import sys
from collections import Counter
from contextlib import redirect_stdout
from typing import Any

from .questions import answers_to
from .terminal import harmless, warn


def run_showing_progress(team: Any, input: Any, context: dict[str, Any]) -> dict[str, Any]:
    """At a terminal, a run that pauses for a person asks there and goes on."""
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.types import Command

    team = team.copy({"checkpointer": InMemorySaver()})
    config = {"configurable": {"thread_id": "run"}}
    # Async, so that Ctrl-C hangs up on the requests in flight and does not wait for them.
    # What members print must not get into the result that another program is reading.
    with redirect_stdout(sys.stderr), asyncio.Runner() as loop:
        output = loop.run(_run(team, input, config, context))
        while output.get("__interrupt__") and (answers := answers_to(output["__interrupt__"])):
            output = loop.run(_run(team, Command(resume=answers), config, context))
    return output


async def _run(team: Any, input: Any, config: Any, context: dict[str, Any]) -> dict[str, Any]:
    from rich.console import Console
    from rich.text import Text

    chunk: Any = None
    working: Counter[str] = Counter()
    with Console(stderr=True).status("") as spinner:
        async for mode, chunk in team.afollow(input, config, context, "custom"):
            if mode == "custom" and isinstance(chunk, dict) and "rolegraph" in chunk:
                name = "/".join([*chunk["path"][1:], chunk["member"]])
                working[name] += 1 if chunk["rolegraph"] == "started" else -1
                if chunk["rolegraph"] == "finished":
                    warn(_finished(name, chunk["step"]))
                spinner.update(Text(harmless(", ".join(+working))))
    return chunk


def _finished(name: str, step: dict[str, Any]) -> str:
    item = f"[{step['item']}]" if "item" in step else ""
    tokens = f", {step['input_tokens'] + step['output_tokens']:,} tokens" if step["calls"] else ""
    said = "done" if step["status"] == "success" else step["status"]
    return f"{name + item:<10} {said} in {step['seconds']:.2f} s{tokens}"
