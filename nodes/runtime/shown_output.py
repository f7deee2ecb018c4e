"""The dict that `invoke` returns, which a notebook shows as a page and not as raw data."""

import json
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

from yaml.representer import Representer, SafeRepresenter

from ...state import abridged
from ...state.content import as_text, printable

_PICTURES = 6  # A notebook stores its outputs.
_LONGEST_RESULT, _LONGEST_CELL, _MOST_ROWS = 6000, 200, 40
_LOWEST_FRAME, _TALLEST_FRAME, _CHARACTERS_A_PIXEL = 480, 760, 3
# Styles are inline and colours inherited, so that the view suits any theme and changes no other.
_CELL = "text-align:start;vertical-align:top;padding:.2em .6em;border-bottom:1px solid #8884"
_TEXT = "white-space:pre-wrap;overflow-wrap:anywhere"
_SIGNS = {"success": "✓", "partial": "!", "failed": "✕", "waiting": "…"}


class ShownOutput(dict[str, Any]):
    """It is pickled and copied as a plain dict, so nothing that is stored depends on this class."""

    question: str | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def _repr_html_(self) -> str | None:
        from ...knowledge.reports.report_page import has_citations

        if has_citations(self) and self["evidence"] and self.get("status") != "waiting":
            return _framed_page(self, self.question)
        return printable(_summary(self)) if "status" in self else None


# PyYAML picks a representer by the exact class.
for _representer in (SafeRepresenter, Representer):
    _representer.add_representer(ShownOutput, SafeRepresenter.represent_dict)


def shown(output: Any, input: Any) -> Any:
    if type(output) is not dict:
        return output
    output = ShownOutput(output)
    task = input.get("task") if isinstance(input, Mapping) else None
    output.question = task if isinstance(task, str) and not output.get("title") else None
    return output


def _framed_page(output: Mapping[str, Any], question: str | None) -> str:
    """A frame keeps the page's style and ids apart from the notebook's and other outputs'."""
    from ...knowledge.reports import answer_html

    # A browser follows no link to a local file from a page that a server sent.
    page = answer_html(output, question=question, max_pictures=_PICTURES, file_links=False)
    height = _LOWEST_FRAME + len(as_text(output.get("result"))) // _CHARACTERS_A_PIXEL
    style = f"width:100%;height:{min(height, _TALLEST_FRAME)}px;box-sizing:border-box;"
    style += "border:1px solid #8884;border-radius:6px;resize:vertical"
    return (
        f'<iframe title="{escape(question or "Answer")}" style="{style}" '
        f'sandbox="allow-popups allow-popups-to-escape-sandbox" srcdoc="{escape(page)}"></iframe>'
    )


def _summary(output: Mapping[str, Any]) -> str:
    status, result, trace = str(output["status"]), output.get("result"), output.get("trace") or ()
    parts = [f"<div><b>{_SIGNS.get(status, '')} {escape(status)}</b>{_usage(output)}</div>"]
    if isinstance(result, str):
        parts.append(_block("div", result))
    elif result is not None:
        parts.append(_block("pre", json.dumps(result, ensure_ascii=False, indent=2, default=str)))
    asked = (getattr(pause, "value", pause) for pause in output.get("__interrupt__", ()))
    pauses = [[one.get("question", one) if isinstance(one, dict) else one] for one in asked]
    parts.append(_table(["Waiting for"], pauses, _LONGEST_RESULT))
    issues = [(i["code"], i["member"], i["message"]) for i in output.get("issues") or ()]
    parts.append(_table(["Issue", "Member", "Message"], issues, _LONGEST_RESULT))
    steps = [(s["member"], s["status"], f"{s['seconds']:.2f}", s["output"]) for s in trace]
    if table := _table(["Member", "Status", "Seconds", "Output"], steps, _LONGEST_CELL):
        parts.append(f"<details><summary>Steps: {len(steps):,}</summary>{table}</details>")
    keys = ", ".join(f"<code>{escape(str(key))}</code>" for key in output)
    parts.append(f'<div style="opacity:.75;font-size:.9em">Keys: {keys}</div>')
    # These classes stop MathJax from reading the text between two dollar signs as a formula.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="display:grid;gap:.5em;max-width:60em">'
        f"{''.join(parts)}</div>"
    )


def _usage(output: Mapping[str, Any]) -> str:
    usage = output.get("usage") or {}
    if not (calls := usage.get("calls")):
        return ""
    tokens = usage["input_tokens"] + usage["output_tokens"]
    cost = f" · ${usage['cost']:.4f}" if usage.get("cost") else ""
    return f" · {calls:,} model call{'s' * (calls != 1)} · {tokens:,} tokens{cost}"


def _block(tag: str, text: str) -> str:
    style = f"{_TEXT};margin:0;padding:.3em .8em;border-inline-start:3px solid #8886"
    return f'<{tag} dir="auto" style="{style}">{escape(abridged(text, _LONGEST_RESULT))}</{tag}>'


def _table(header: list[str], rows: list[Any], longest: int) -> str:
    def line(tag: str, values: Iterable[Any]) -> str:
        texts = (escape(abridged(as_text("" if v is None else v), longest)) for v in values)
        cells = (f'<{tag} dir="auto" style="{_CELL};{_TEXT}">{text}</{tag}>' for text in texts)
        return f"<tr>{''.join(cells)}</tr>"

    lines = [line("td", row) for row in rows[:_MOST_ROWS]]
    lines += [line("td", [f"… {len(rows) - _MOST_ROWS:,} more"])] * (len(rows) > _MOST_ROWS)
    style = "border-collapse:collapse;table-layout:auto;margin:0"
    return f'<table style="{style}">{line("th", header)}{"".join(lines)}</table>' if rows else ""
