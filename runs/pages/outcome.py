"""How a run ended: its result, its open issues, and any question that it waits on."""

import re
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

from ...knowledge.reports.report_page import answer_html, has_citations
from ...nodes.members.person import describe_pause
from ...state import abridged
from .markup import LONGEST_TEXT, MOST_ROWS, first_few, item_of, section, verbatim
from .words import Words

_SHOWN_ISSUES, _LONGEST_ISSUE = 5, 2_000
_ENDED = ("success", "partial", "failed", "cancelled")
# The run page has its own title and status.
_ANSWERS_TITLE = re.compile(r'<p class="kicker">.*?</p>|<h1\b.*?</h1>', re.DOTALL)


def is_cited(output: Mapping[str, Any]) -> bool:
    has_ended = output["status"] in _ENDED
    return has_ended and has_citations(output) and bool(output["evidence"])


def cited_answer(output: Mapping[str, Any], task: str, folder: Path) -> str:
    """Return the body of the answer page, which shows the open issues too."""
    page = answer_html({**output, "usage": {}}, question=task or None, folder=folder)
    body = page.partition("<body>")[2].rpartition("</body>")[0]
    body = body.replace("<main>", '<div class="answer">').replace("</main>", "</div>")
    return _ANSWERS_TITLE.sub("", body)


def result(output: Mapping[str, Any], say: Words) -> str:
    from ...knowledge.reports.page.markup import Markup

    value = output["result"]
    if value is None:
        note = "There is no result." if output["status"] in _ENDED else "There is no result yet."
        return f'<p class="note">{say(note)}</p>'
    if not isinstance(value, str):
        return section(say("Result"), verbatim(value))
    prose = Markup(abridged(value, LONGEST_TEXT), 3).html()
    return section(say("Result"), f'<div class="result">{prose}</div>')


def issues(output: Mapping[str, Any], say: Words) -> str:
    listed = [
        f'<p class="issue"><code>{escape(found["code"])}</code> '
        f"<b>{escape(found['member'] + item_of(found))}</b> "
        f'<span dir="auto">{escape(abridged(found["message"], _LONGEST_ISSUE))}</span></p>'
        for found in output["issues"][:MOST_ROWS]
    ]
    return section(say("Open issues"), first_few(listed, _SHOWN_ISSUES, say))


def next_move(output: Mapping[str, Any], id: str | None, say: Words) -> str:
    """Show what a run that has not ended needs, in order to go on."""

    def command(lead: str, flags: str = "") -> str:
        line = escape(f"rolegraph resume {id} {flags}".strip())
        return f"<p>{say(lead)}</p><pre><code>{line}</code></pre>" if id else ""

    if output["status"] == "stopped":
        return command("To carry on:")
    pauses = output.get("__interrupt__", ()) if output["status"] == "waiting" else ()
    # A stored pause is a dict, and that of a graph which was called directly is an object.
    values = (pause["value"] if isinstance(pause, Mapping) else pause.value for pause in pauses)
    asked = first_few([verbatim(describe_pause(value)) for value in values], _SHOWN_ISSUES, say)
    return section(
        say("Waiting for a person"), asked and asked + command("To answer:", "--answer TEXT")
    )
