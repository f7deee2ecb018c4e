"""A run's steps in the order that they began, each with a bar for its time."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from html import escape
from itertools import groupby
from typing import Any, NamedTuple

from ...nodes.runtime.redaction import WITHHELD
from ...state import abridged
from ...state.records import full_name
from .markup import MOST_ROWS, breakable, duration, fold, gist, money, name_of, verbatim
from .words import Words

_LONG_RUN, _LONG_STRETCH = 40, 5
_PREVIEW = 160
_ROOM_FOR_EXCHANGES = 5_000_000
_SIGNS = {"success": "✓", "partial": "!", "failed": "✕"}


class Placed(NamedTuple):
    step: Mapping[str, Any]
    start: float
    end: float


class Timeline:
    """Time in which nobody worked, as while a run waits for a person, is left out."""

    def __init__(self, output: Mapping[str, Any], say: Words) -> None:
        self._say = say
        self._room = _ROOM_FOR_EXCHANGES
        self._faults = {(i["member"], i.get("item")): i["message"] for i in output["issues"]}
        self._placed: list[Placed] = []
        self.seconds, busy_until = 0.0, None
        for step in sorted(output["trace"], key=lambda step: step["started"]):
            began = datetime.fromisoformat(step["started"]).timestamp()
            start = self.seconds - (0 if busy_until is None else max(busy_until - began, 0))
            busy_until = max(busy_until or began, began + step["seconds"])
            self._placed.append(Placed(step, start, start + step["seconds"]))
            self.seconds = max(self.seconds, start + step["seconds"])

    def html(self) -> str:
        placed = self._placed
        by_urgency = sorted(range(len(placed)), key=lambda n: placed[n].step["status"] == "success")
        shown = [placed[n] for n in sorted(by_urgency[:MOST_ROWS])]
        rows = []
        for _, alike in groupby(shown, lambda one: (one.step["status"], "item" in one.step)):
            stretch = [*alike]
            steps = "".join(map(self._step, stretch))
            is_folded = len(shown) > _LONG_RUN and len(stretch) >= _LONG_STRETCH
            rows.append(self._stretch(stretch, steps) if is_folded else steps)
        if left_out := len(placed) - len(shown):
            note = "{count} more steps are left out, successful ones first."
            rows.append(f'<p class="note">{self._say(note, count=f"{left_out:,}")}</p>')
        return "".join(rows)

    def _stretch(self, stretch: Sequence[Placed], steps: str) -> str:
        """In a long run, steps that ended alike share a row, so that the others stand out."""
        names = Counter(full_name(one.step) for one in stretch)
        members = ", ".join(f"{name} ×{count}" for name, count in names.items())
        whole = Placed(stretch[0].step, stretch[0].start, max(one.end for one in stretch))
        name = self._say("{count} steps", count=len(stretch))
        row = self._row(whole, name, members)
        return f'<details class="stretch">{row}<div>{steps}</div></details>'

    def _step(self, placed: Placed) -> str:
        step, say = placed.step, self._say
        notes = step.get("notes", [])
        fault = self._faults.get((step["member"], step.get("item")))
        if step["status"] == "failed":
            preview = (notes[-1] if notes else fault) or say("failed")
        elif step["output"] == WITHHELD:
            preview = say("Withheld by a guard")
        elif _are_passages(step["output"]):
            count, query = len(step["output"]), gist(step["input"])
            preview = say("{count} found: {query}", count=count, query=query)
        else:
            preview = gist(step["output"])
        about = [say(step["status"]), step["model"]]
        if step["calls"]:
            tokens = {"tokens_in": step["input_tokens"], "tokens_out": step["output_tokens"]}
            counted = {key: f"{count:,}" for key, count in tokens.items()}
            about += [say("{tokens_in} tokens in, {tokens_out} out", **counted)]
            about += [money(step["cost"], say)]
        parts = [f'<p class="note">{escape(" · ".join(filter(None, about)))}</p>']
        if notes:
            parts.append(f"<ul>{''.join(f'<li>{escape(note)}</li>' for note in notes)}</ul>")
        parts += [self._value(say("Input"), step["input"])]
        parts += [self._value(say("Output"), step["output"])]
        parts += self._exchanges(step.get("exchanges", ()))
        row = self._row(placed, name_of(step), preview)
        return f'<details class="step">{row}<div>{"".join(parts)}</div></details>'

    def _row(self, placed: Placed, name: str, preview: str) -> str:
        status, whole = placed.step["status"], self.seconds or 1
        seconds = placed.end - placed.start
        bar = f"left:min({placed.start / whole:.2%},100% - 3px);width:{seconds / whole:.2%}"
        words = " ".join(preview[: _PREVIEW * 2].split())
        return (
            f'<summary class="is-{escape(status)}"><span class="sign" role="img" '
            f'aria-label="{escape(self._say(status))}">{_SIGNS.get(status, "…")}</span>'
            f'<b>{breakable(name)}</b><span class="lane"><i style="{bar}"></i></span>'
            f'<span class="took">{duration(seconds)}</span>'
            f'<span class="preview" dir="auto">{escape(words[:_PREVIEW])}</span></summary>'
        )

    def _value(self, name: str, value: Any) -> str:
        if value is None:
            return ""
        withheld = f'<p class="withheld">{self._say("Withheld by a guard")}</p>'
        return f"<h3>{escape(name)}</h3>{withheld if value == WITHHELD else verbatim(value)}"

    def _exchanges(self, exchanges: Sequence[Mapping[str, Any]]) -> list[str]:
        say, parts = self._say, []
        for number, exchange in enumerate(exchanges, 1):
            if self._room < 0:
                note = say("More requests are in the run's JSON.")
                return [*parts, f'<p class="note">{note}</p>']
            options = dict(exchange["request"])
            said = [self._value(m["role"], _said_in(m)) for m in options.pop("messages")]
            said.append(self._value(say("Reply"), _said_in(exchange["reply"] or {})))
            said.append(fold(say("Options"), verbatim(options)))
            fault = abridged(str(exchange.get("fault") or ""), _PREVIEW)
            about = [say("Request {number}", number=number), exchange["model"], fault]
            parts.append(fold(" · ".join(filter(None, about)), "".join(said)))
            self._room -= len(parts[-1])
        return parts


def _are_passages(output: Any) -> bool:
    first = output[0] if isinstance(output, list) and output else None
    return isinstance(first, dict) and first.keys() >= {"source", "text"}


def _said_in(message: Mapping[str, Any]) -> Any:
    said = {key: message[key] for key in ("content", "tool_calls") if message.get(key)}
    return said["content"] if said.keys() == {"content"} else said or None
