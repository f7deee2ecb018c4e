"""A report as one HTML page that needs no script and no network."""

import re
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

from ..text.citations import without_citations
from ..text.layout import find_sentences
from ..verify.claims import UNSUPPORTED_MARK
from .assembly import language_of, one_line, place_of, words_for

# Private-use characters carry the marks through the Markdown renderer, which escapes all HTML.
_OPEN, _NUMBERED, _CLOSE = "\ue000", "\ue001", "\ue002"
_SENTINELS = re.compile(f"[{_OPEN}-{_CLOSE}]")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def report_html(report: Mapping[str, Any]) -> str:
    """The page for `report`'s output. A citation opens its passage, and doubts are marked."""
    if not report.get("sections"):
        raise ValueError("report_html takes the output of a report that did not fail.")
    title, words = report["title"], words_for(report["title"])
    body = [f"<h1>{escape(title)}</h1>"]
    if report["mode"] == "extractive":
        body.append(f'<p class="note">{words["digest"]}</p>')
    for verdict in ("unsupported", "unverified"):
        if any(claim["verdict"] == verdict for claim in report["claims"]):
            sample = f'<span class="{verdict}">{words[verdict]}</span>'
            body.append(f'<p class="note">{words["key"]}{sample}</p>')
    for section in report["sections"]:
        body.append(f"<section><h2>{escape(section['heading'])}</h2>{_text_of(section)}</section>")
    if report["issues"]:
        listed = "".join(f"<li>{escape(one_line(i['message']))}</li>" for i in report["issues"])
        body.append(f"<section><h2>{words['open']}</h2><ul>{listed}</ul></section>")
    numbered = list(enumerate(report["evidence"], 1))
    sources = "".join(f"<li>{_opener(n, escape(place_of(p)))}</li>" for n, p in numbered)
    body.append(f'<section><h2>{words["sources"]}</h2><ol class="sources">{sources}</ol></section>')
    body += [_passage(number, passage, words["close"]) for number, passage in numbered]
    style = Path(__file__).with_suffix(".css").read_text("utf-8")
    return (
        f'<!doctype html>\n<html lang="{language_of(title)}"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{style}</style></head>\n"
        f"<body><main>{''.join(body)}</main></body></html>\n"
    )


def _text_of(section: Mapping[str, Any]) -> str:
    from markdown_it import MarkdownIt

    claims = section["claims"]
    text = _SENTINELS.sub("", section["text"].replace(UNSUPPORTED_MARK, ""))
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    markdown.disable(["link", "image", "autolink", "reference", "entity"])
    page = markdown.render(_with_doubts(text, claims))
    page = re.sub(r"(</?h)[12]>", r"\g<1>3>", page)
    page = re.sub(r"\[(\d+)\]", lambda mark: _opener(int(mark[1]), mark[0]), page)

    def opening(found: re.Match[str]) -> str:
        claim = claims[int(found[1])]
        return f'<span class="{claim["verdict"]}" title="{escape(claim["reason"])}">'

    return re.sub(f"{_OPEN}([0-9]+){_NUMBERED}", opening, page).replace(_CLOSE, "</span>")


def _with_doubts(text: str, claims: list[Any]) -> str:
    doubts: dict[str, list[int]] = {}
    for at, claim in enumerate(claims):
        doubts.setdefault(_key(claim["claim"]), []).append(at)
    parts, done = [], 0
    # A citation of nothing must end its sentence as it did when the claims were checked.
    for sentence in find_sentences(text.replace("[?]", "[0]")):
        waiting = doubts.get(_key(sentence.text))
        if waiting and claims[at := waiting.pop(0)]["verdict"] != "supported":
            parts += [
                text[done : sentence.start],
                _marked(text[sentence.start : sentence.end], at, sentence.kind),
            ]
            done = sentence.end
    return "".join(parts) + text[done:]


def _marked(sentence: str, at: int, kind: str) -> str:
    """A table's row is marked cell by cell, since no element can span cells."""
    cells = sentence.split("|") if kind in ("row", "table header") else [sentence]
    return "|".join(f"{_OPEN}{at}{_NUMBERED} {c} {_CLOSE}" if c.strip() else c for c in cells)


def _key(sentence: str) -> str:
    return _SENTINELS.sub("", without_citations(sentence))


def _opener(number: int, label: str) -> str:
    return f'<button popovertarget="source-{number}">{label}</button>'


def _passage(number: int, passage: Mapping[str, str], close: str) -> str:
    return (
        f'<aside popover id="source-{number}"><header><b>[{number}] {escape(place_of(passage))}</b>'
        f'<button popovertarget="source-{number}" popovertargetaction="hide">{close}</button>'
        f"</header><blockquote>{escape(passage['text'])}</blockquote></aside>"
    )
