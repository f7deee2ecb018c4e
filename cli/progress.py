"""Shows on standard error who is working and who has finished."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..state.records import full_name
from .terminal import harmless, warn


@contextmanager
def showing_progress() -> Iterator[Callable[[Any], None]]:
    """Yield the callback that shows a run's events."""
    from rich.console import Console
    from rich.text import Text

    working: Counter[str] = Counter()

    def on_event(event: Any) -> None:
        if isinstance(event, dict) and "rolegraph" in event:
            name = full_name(event)
            working[name] += 1 if event["rolegraph"] == "started" else -1
            if event["rolegraph"] == "finished":
                warn(step_line(event["step"]))
            spinner.update(Text(harmless(", ".join(+working))))

    with Console(stderr=True).status("") as spinner:
        yield on_event


def step_line(step: dict[str, Any]) -> str:
    name = full_name(step)
    item = f"[{step['item']}]" if "item" in step else ""
    tokens = f", {step['input_tokens'] + step['output_tokens']:,} tokens" if step["calls"] else ""
    said = "done" if step["status"] == "success" else step["status"]
    return f"{name + item:<10} {said} in {step['seconds']:.2f} s{tokens}"
