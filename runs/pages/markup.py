"""Small pieces of the run page. Whatever is not said to be HTML is escaped here."""

import json
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from ...state import abridged, as_text
from ...state.records import full_name
from .words import Words

MOST_ROWS = 1_000
LONGEST_TEXT = 20_000


def verbatim(value: Any) -> str:
    if isinstance(value, str):
        return f'<div class="verbatim" dir="auto">{escape(abridged(value, LONGEST_TEXT))}</div>'
    text = json.dumps(value, ensure_ascii=False, indent=2, default=str)
    return f'<div class="verbatim data">{escape(abridged(text, LONGEST_TEXT))}</div>'


def gist(value: Any) -> str:
    """Put data in a line of words, without its brackets, its quotes and its empty entries."""
    if isinstance(value, dict):
        filled = ((key, gist(inner)) for key, inner in value.items())
        return " · ".join(f"{key}: {words}" for key, words in filled if words)
    if isinstance(value, list):
        return ", ".join(map(gist, value))
    return "" if value is None else as_text(value)


def breakable(text: str) -> str:
    """Escape a name such as `drafting/writer`, and let it wrap after a slash."""
    return escape(text).replace("/", "/<wbr>")


def fold(summary: str, html: str) -> str:
    return f'<details class="fold"><summary>{escape(summary)}</summary>{html}</details>'


def first_few(parts: Sequence[str], count: int, say: Words) -> str:
    """Show the first parts, which are HTML, and fold the others away."""
    shown, rest = parts[:count], parts[count:MOST_ROWS]
    return "".join(shown) + fold(say("{count} more", count=len(rest)), "".join(rest)) * bool(rest)


def section(heading: str, html: str) -> str:
    return html and f"<section><h2>{escape(heading)}</h2>{html}</section>"


def table(name: str, header: Sequence[str], rows: Iterable[Iterable[Any]], kind: str) -> str:
    """It can take the focus, so that a keyboard can scroll it on a narrow screen."""
    head = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in header)
    body = "".join(
        f"<tr>{''.join(f'<td>{breakable(str(c))}</td>' for c in row)}</tr>" for row in rows
    )
    return (
        f'<div class="table {kind}" tabindex="0" role="group" aria-label="{escape(name)}">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def item_of(record: Mapping[str, Any]) -> str:
    return f" [{record['item']}]" if "item" in record else ""


def name_of(step: Mapping[str, Any]) -> str:
    return full_name(step) + item_of(step)


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"


def money(cost: float | None, say: Words) -> str:
    if cost is None:
        return say("unknown")
    return (
        f"${cost:.5f}" if 0 < cost < 0.01 else f"${cost:.3f}" if 0 < cost < 1 else f"${cost:,.2f}"
    )
