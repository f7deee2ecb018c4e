"""Render a report as one HTML page that needs no script and no network."""

import re
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

from ..text.citations import without_citations
from ..text.layout import find_sentences
from ..verify.claims import UNSUPPORTED_MARK
from .assembly import one_line, source_label
from .labels import RIGHT_TO_LEFT, labels_in, language_of

# Private-use characters carry the marks through the Markdown renderer, which escapes all HTML.
_OPEN, _NUMBERED, _CLOSE = "\ue000", "\ue001", "\ue002"
_SENTINELS = re.compile(f"[{_OPEN}-{_CLOSE}]")
_CODE_OR_CITATION = re.compile(r"<code\b.*?</code>|\[(\d+)\]", re.DOTALL)
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def answer_html(output: Mapping[str, Any], *, question: str | None = None) -> str:
    """Return an answer, a report or a checked draft as a self-contained HTML page."""
    section = {"heading": "", "text": output["result"] or "", "claims": output["claims"]}
    return report_html({"title": question or "", "sections": [section], "mode": "", **output})


def report_html(report: Mapping[str, Any]) -> str:
    """Return a report as a self-contained HTML page.

    Clicking a citation opens its passage. Unsupported and unverified sentences are highlighted.

    Args:
        report: The output of a `report` graph.

    Raises:
        ValueError: The output has no sections, as when the run failed.
    """
    if not report.get("sections"):
        raise ValueError("report_html takes the output of a report that did not fail.")
    title, language = report["title"], language_of(report)
    labels = labels_in(language)
    body = [f"<h1>{escape(title)}</h1>"]
    if report["mode"] == "extractive":
        body.append(f'<p class="note">{labels.digest}</p>')
    for verdict, label in (("unsupported", labels.unsupported), ("unverified", labels.unverified)):
        if any(claim["verdict"] == verdict for claim in report["claims"]):
            sample = f'<span class="{verdict}">{label}</span>'
            body.append(f'<p class="note">{labels.key}{sample}</p>')
    for section in report["sections"]:
        body.append(
            f"<section><h2>{escape(section['heading'])}</h2>{_section_html(section)}</section>"
        )
    if report["issues"]:
        listed = "".join(f"<li>{escape(one_line(i['message']))}</li>" for i in report["issues"])
        body.append(f"<section><h2>{labels.open_issues}</h2><ul>{listed}</ul></section>")
    numbered = list(enumerate(report["evidence"], 1))
    sources = "".join(
        f"<li>{_popover_button(n, escape(source_label(p)))}</li>" for n, p in numbered
    )
    body.append(f'<section><h2>{labels.sources}</h2><ol class="sources">{sources}</ol></section>')
    body += [_passage_popover(number, passage, labels.close) for number, passage in numbered]
    style = Path(__file__).with_suffix(".css").read_text("utf-8")
    direction = ' dir="rtl"' if language in RIGHT_TO_LEFT else ""
    return (
        f'<!doctype html>\n<html lang="{language}"{direction}><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{style}</style></head>\n"
        f"<body><main>{''.join(body)}</main></body></html>\n"
    )


def _section_html(section: Mapping[str, Any]) -> str:
    from markdown_it import MarkdownIt

    claims = section["claims"]
    text = _SENTINELS.sub("", section["text"].replace(UNSUPPORTED_MARK, ""))
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    markdown.disable(["link", "image", "autolink", "reference", "entity"])
    page = markdown.render(_mark_doubtful_claims(text, claims))
    page = re.sub(r"(</?h)[12]>", r"\g<1>3>", page)
    page = _CODE_OR_CITATION.sub(
        lambda found: _popover_button(int(found[1]), found[0]) if found[1] else found[0], page
    )

    def opening(found: re.Match[str]) -> str:
        claim = claims[int(found[1])]
        return f'<span class="{claim["verdict"]}" title="{escape(claim["reason"])}">'

    return re.sub(f"{_OPEN}([0-9]+){_NUMBERED}", opening, page).replace(_CLOSE, "</span>")


def _mark_doubtful_claims(text: str, claims: list[Any]) -> str:
    doubts: dict[str, list[int]] = {}
    for at, claim in enumerate(claims):
        doubts.setdefault(_sentence_key(claim["claim"]), []).append(at)
    parts, done = [], 0
    # `[?]` must end its sentence here, just as the invalid citation did when claims were checked.
    for sentence in find_sentences(text.replace("[?]", "[0]")):
        waiting = doubts.get(_sentence_key(sentence.text))
        if waiting and claims[at := waiting.pop(0)]["verdict"] != "supported":
            marked = _wrap(text[sentence.start : sentence.end], at, sentence.kind)
            parts += [text[done : sentence.start], marked]
            done = sentence.end
    return "".join(parts) + text[done:]


def _wrap(sentence: str, at: int, kind: str) -> str:
    """Wrap a sentence in sentinels. A row is wrapped cell by cell, as HTML requires."""
    cells = sentence.split("|") if kind in ("row", "table header") else [sentence]
    return "|".join(f"{_OPEN}{at}{_NUMBERED} {c} {_CLOSE}" if c.strip() else c for c in cells)


def _sentence_key(sentence: str) -> str:
    return _SENTINELS.sub("", without_citations(sentence))


def _popover_button(number: int, label: str) -> str:
    return f'<button popovertarget="source-{number}">{label}</button>'


def _passage_popover(number: int, passage: Mapping[str, str], close: str) -> str:
    label = escape(source_label(passage))
    return (
        f'<aside popover id="source-{number}"><header><b>[{number}] {label}</b>'
        f'<button popovertarget="source-{number}" popovertargetaction="hide">{close}</button>'
        f"</header><blockquote dir=auto>{escape(passage['text'])}</blockquote></aside>"
    )
