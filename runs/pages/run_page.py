"""A run as one HTML page that needs no script and no network."""

import json
import re
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from difflib import SequenceMatcher
from functools import reduce
from html import escape
from itertools import pairwise
from pathlib import Path
from typing import Any

from ...models.usage.budget import Spend
from ...nodes.patterns.voting.answers import final_answer
from ...nodes.patterns.voting.ballots import group_answers
from ...nodes.runtime.drawing import render_svg
from ...state import abridged, as_text
from ...state.records import full_name
from ..targets import as_team
from .wiring import Wiring, describe_wiring, mermaid_with_path

MOST_STEPS = 1_000
_LONGEST_TEXT = 20_000
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_WORD = re.compile(r"[A-Za-z0-9]+|\s+|.", re.DOTALL)


class RunView:
    """A run's graph, timeline, steps, drafts, votes, issues and spending. A notebook shows it."""

    def __init__(self, output: Mapping[str, Any], team: Any = None, *, title: str = "Run") -> None:
        self._output = output
        self._title = title
        self._wiring: Wiring | None = (
            team if isinstance(team, dict | None) else describe_wiring(as_team(team))
        )

    def html(self) -> str:
        output, trace = self._output, self._output["trace"]
        issues = [(i["code"], i["member"], i["message"]) for i in output["issues"]]
        sections = {
            "Result": _text(output["result"]) if output["result"] is not None else "",
            "Open issues": _table(("Code", "Member", "Message"), issues),
            "Graph": self._picture(),
            "Timeline": _timeline(trace),
            "Drafts": _drafts(trace),
            "Votes": _votes(trace),
            "Spending": _spending(trace, output["usage"]),
        }
        body = "".join(
            f"<section><h2>{name}</h2>{html}</section>" for name, html in sections.items() if html
        )
        style = Path(__file__).with_suffix(".css").read_text("utf-8")
        title, status = escape(self._title), escape(output["status"])
        return (
            f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{title}</title><style>{style}</style></head>\n"
            f'<body><h1>{title} <small class="{status}">{status}</small></h1>{body}</body></html>\n'
        )

    def _repr_html_(self) -> str:
        style = "width:100%;height:720px;border:0"
        return f'<iframe sandbox style="{style}" srcdoc="{escape(self.html())}"></iframe>'

    def _picture(self) -> str:
        trace = self._output["trace"]
        if not self._wiring:
            return ""
        svg = render_svg(mermaid_with_path(self._wiring, trace, self._wiring["depth"]))
        # The picture is embedded as an image, in which no script can run.
        encoded = b64encode(svg.encode()).decode()
        picture = f'<img alt="The graph" src="data:image/svg+xml;base64,{encoded}">'
        path = abridged(" → ".join(map(full_name, _in_order(trace))), 1_000)
        return f'{picture}<p class="path">{escape(path)}</p>'


def _in_order(trace: Sequence[Any]) -> list[Any]:
    return sorted(trace, key=lambda step: step["started"])


def _text(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
    return f"<pre>{escape(abridged(text, _LONGEST_TEXT))}</pre>"


def _table(header: Sequence[str], rows: Sequence[Iterable[Any]]) -> str:
    cells = "".join(
        f"<tr>{''.join(f'<td>{escape(str(c))}</td>' for c in row)}</tr>"
        for row in rows[:MOST_STEPS]
    )
    return (
        f"<table><tr>{''.join(f'<th>{name}</th>' for name in header)}</tr>{cells}</table>"
        if rows
        else ""
    )


def _timeline(trace: Sequence[Any]) -> str:
    steps = _in_order(trace)
    # Time in which nobody worked, as while a run waits for a person, is left out.
    offsets, idle, busy_until = [], 0.0, None
    for step in steps:
        start = datetime.fromisoformat(step["started"]).timestamp()
        idle += start if busy_until is None else max(start - busy_until, 0)
        busy_until = max(busy_until or 0, start + step["seconds"])
        offsets.append(start - idle)
    length = ((busy_until or 0) - idle) or 1
    placed = list(zip(steps, offsets, strict=True))
    if len(placed) > MOST_STEPS:
        kept = sorted(placed, key=lambda pair: pair[0]["status"] == "success")[:MOST_STEPS]
        placed = sorted(kept, key=lambda pair: pair[1])
    rows = [_step(step, offset / length, step["seconds"] / length) for step, offset in placed]
    left_out = len(steps) - len(placed)
    return "".join(rows) + (
        f"<p>{left_out:,} more steps are left out, successful ones first.</p>" if left_out else ""
    )


def _step(step: Mapping[str, Any], start: float, share: float) -> str:
    item = f" [{step['item']}]" if "item" in step else ""
    bar = f'<i class="{escape(step["status"])}" style="left:{start:.2%};width:{share:.2%}"></i>'
    notes = "".join(f"<li>{escape(note)}</li>" for note in step["notes"])
    about = ", ".join(filter(None, [step["status"], step["model"]]))
    return (
        f'<details><summary><b>{escape(full_name(step) + item)}</b><span class="lane">{bar}</span>'
        f"<span>{step['seconds']:.2f} s</span></summary><p>{escape(about)}</p><ul>{notes}</ul>"
        f"<h3>Input</h3>{_text(step['input'])}<h3>Output</h3>{_text(step['output'])}</details>"
    )


def _by_graph(trace: Sequence[Any], role: str) -> dict[str, list[Any]]:
    groups: dict[str, list[Any]] = {}
    for step in trace:
        item = f" [{step['item']}]" if "item" in step else ""
        for served in step.get("served", ()):
            if served["role"] == role:
                groups.setdefault("/".join(served["path"]) + item, []).append(served)
    return groups


def _drafts(trace: Sequence[Any]) -> str:
    """Show each draft that a reviewer saw, at whatever depth the loop ran."""
    parts = []
    for graph, steps in _by_graph(trace, "review").items():
        drafts = [as_text(step["draft"]) for step in steps]
        parts.append(f"<h3>{escape(graph)}</h3>")
        for step, (before, draft) in zip(steps, pairwise([drafts[0], *drafts]), strict=True):
            said = ", ".join(
                f"{k}: {v}" for k, v in (step["output"] or {}).items() if v not in (None, "")
            )
            parts.append(
                f"<pre>{_changes(before, draft)}</pre>"
                f"<p>{escape(step['member'])} — {escape(said)}</p>"
            )
    return "".join(parts)


def _changes(before: str, after: str) -> str:
    old, new = (_WORD.findall(abridged(text, _LONGEST_TEXT)) for text in (before, after))
    parts = []
    for kind, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        gone, come = escape("".join(old[old_from:old_to])), escape("".join(new[new_from:new_to]))
        parts.append(
            come
            if kind == "equal"
            else f"<del>{gone}</del>" * bool(gone) + f"<ins>{come}</ins>" * bool(come)
        )
    return "".join(parts)


def _votes(trace: Sequence[Any]) -> str:
    parts = []
    for graph, steps in _by_graph(trace, "vote").items():
        ballots: Any = [{"member": s["member"], "result": s["output"], "issues": []} for s in steps]
        rows = [
            (
                abridged(as_text(final_answer(group.best["result"])), 300),
                len(group.ballots),
                ", ".join(dict.fromkeys(b["member"] for b in group.ballots)),
            )
            for group in group_answers(ballots, None)
        ]
        if abstained := [ballot["member"] for ballot in ballots if ballot["result"] is None]:
            rows.append(("(abstained)", len(abstained), ", ".join(dict.fromkeys(abstained))))
        parts.append(f"<h3>{escape(graph)}</h3>{_table(('Answer', 'Ballots', 'Voters'), rows)}")
    return "".join(parts)


def _spending(trace: Sequence[Any], usage: Mapping[str, Any]) -> str:
    by_member: dict[str, list[Any]] = {}
    for step in trace:
        by_member.setdefault(full_name(step), []).append(step)
    totals = [
        (n, len(s), reduce(Spend.plus, map(Spend.of_usage, s)).usage())
        for n, s in by_member.items()
    ]
    totals.sort(key=lambda total: -total[2]["input_tokens"] - total[2]["output_tokens"])
    rows = [
        (
            name,
            steps,
            u["calls"],
            f"{u['input_tokens']:,}",
            f"{u['output_tokens']:,}",
            "unknown" if u["cost"] is None else f"${u['cost']:.5f}",
        )
        for name, steps, u in [*totals, ("The whole run", len(trace), usage)]
    ]
    return _table(("Member", "Steps", "Calls", "Tokens in", "Tokens out", "Cost"), rows)
