"""Runs a team, and shows on standard error who is working and who has finished."""

import asyncio
import sys
from collections import Counter
from contextlib import redirect_stdout
from typing import Any

from .terminal import harmless, warn


def run_showing_progress(team: Any, input: Any, context: dict[str, Any]) -> dict[str, Any]:
    # Async, so that Ctrl-C hangs up on the requests in flight and does not wait for them.
    # What members print must not get into the result that another program is reading.
    with redirect_stdout(sys.stderr):
        return asyncio.run(_run(team, input, context))


async def _run(team: Any, input: Any, context: dict[str, Any]) -> dict[str, Any]:
    from rich.console import Console
    from rich.text import Text

    output: dict[str, Any] = {}
    working: Counter[str] = Counter()
    chunks = team.astream(
        input,
        context=context,
        stream_mode=["custom", "values"],
        output_keys=team.output_channels,
        subgraphs=True,
    )
    with Console(stderr=True).status("") as spinner:
        async for namespace, mode, chunk in chunks:
            if mode == "values" and not namespace:
                output = chunk
            elif mode == "custom" and isinstance(chunk, dict) and "rolegraph" in chunk:
                name = "/".join([*chunk["path"][1:], chunk["member"]])
                working[name] += 1 if chunk["rolegraph"] == "started" else -1
                if chunk["rolegraph"] == "finished":
                    warn(_finished(name, chunk["step"]))
                spinner.update(Text(harmless(", ".join(+working))))
    return output


def _finished(name: str, step: dict[str, Any]) -> str:
    item = f"[{step['item']}]" if "item" in step else ""
    tokens = f", {step['input_tokens'] + step['output_tokens']:,} tokens" if step["calls"] else ""
    said = "done" if step["status"] == "success" else step["status"]
    return f"{name + item:<10} {said} in {step['seconds']:.2f} s{tokens}"
