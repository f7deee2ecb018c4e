"""Lay out the page: the verdict, the text, its calculations, and beside them issues and sources."""

from collections import Counter
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

from ....state.content import printable
from ...text.citations import cited_numbers, find_citations
from ...verify.support.highlights import Highlight
from ..labels import RIGHT_TO_LEFT
from .answer import Answer, Section
from .figures import figures_html, final_results
from .panels import Panels, explained, mark_class, reason_html, sentence_html, sign_of
from .prose import Prose
from .sources import Files, SourceViews
from .words import words_in

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_CLOSEST = 3
_LONG_TITLE = 120


def render_page(output: Mapping[str, Any], question: str, files: Files) -> str:
    output = printable({key: value for key, value in output.items() if key != "trace"})
    return _Page(output, Answer(output, printable(question)), files).html()


class _Page:
    def __init__(self, output: Mapping[str, Any], answer: Answer, files: Files) -> None:
        self._output, self._answer = output, answer
        self._words = words = words_in(answer.language)
        self._checked = answer.checked
        self._faults = [one for one in self._checked if one.is_unsupported]
        self._shown = self._passages_shown()
        self._views = SourceViews(answer.evidence, self._shown, words, files)
        self._panels = Panels(self._views, words)
        self._counts = Counter(check for one in self._checked for check in one.checks)
        is_draft = output.get("mode") == "checked"
        self._kind = words.kinds[
            "checked" if is_draft else "report" if answer.is_report else "answer"
        ]

    def html(self) -> str:
        answer = self._answer
        text = self._text() + self._calculations() if answer.sections else self._closest()
        beside = self._issues() + self._key() + self._sources()
        style = Path(__file__).with_name("page.css").read_text("utf-8")
        direction = ' dir="rtl"' if answer.language in RIGHT_TO_LEFT else ""
        return (
            f'<!doctype html>\n<html lang="{answer.language}"{direction}><head>'
            f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{escape(answer.title or self._kind)}</title><style>{style}</style></head>\n"
            f'<body><main><article>{self._header()}{text}</article><div class="beside">{beside}'
            f"{self._usage()}</div></main>\n{self._panels.html()}\n{self._views.definitions()}"
            "</body></html>\n"
        )

    def _passages_shown(self) -> list[int]:
        """List the cited passages, and first those of faults, which most need their pictures."""
        answer = self._answer
        if not answer.sections:
            return [*range(1, len(answer.evidence) + 1)][:_CLOSEST]
        numbers = [number for one in (*self._faults, *self._checked) for number in one.highlights]
        for section in (*answer.sections, answer.other_claims):
            numbers += [n for mark in find_citations(section.text) for n in cited_numbers(mark[0])]
        return [number for number in dict.fromkeys(numbers) if 0 < number <= len(answer.evidence)]

    def _header(self) -> str:
        words, title = self._words, self._answer.title
        status = words.statuses.get(self._output.get("status", ""))
        kicker = " · ".join(filter(None, [self._kind if title else "", status]))
        size = ' class="long"' if len(title) > _LONG_TITLE else ""
        lines = [f'<p class="kicker">{kicker}</p>'] if kicker else []
        lines.append(f'<h1 dir="auto"{size}>{escape(title or self._kind)}</h1>')
        if self._checked:
            told = words.some_unsupported if self._faults else words.all_sound
            tally = told.format(total=len(self._checked), unsupported=len(self._faults))
            hint = f'<span class="hint">{words.how_to}</span>'
            lines.append(
                f'<p class="tally{" faulty" * bool(self._faults)}"><b>{tally}</b> {hint}</p>'
            )
        if self._answer.sections and self._output.get("mode") == "extractive":
            lines.append(f'<p class="note">{words.digest}</p>')
        return f"<header>{''.join(lines)}</header>"

    def _text(self) -> str:
        sections = [self._section(section, section.heading) for section in self._answer.sections]
        if (others := self._answer.other_claims).text:
            sections.append(self._section(others, self._words.other_claims))
        return "".join(sections)

    def _section(self, section: Section, heading: str) -> str:
        prose = Prose(section, self._panels, len(self._answer.evidence), 3 if heading else 2)
        body = prose.html()
        self._counts["unchecked"] += prose.unchecked
        title = heading and f'<h2 dir="auto">{escape(heading)}</h2>'
        return f'<section class="prose">{title}{body}</section>'

    def _closest(self) -> str:
        words = self._words
        is_waiting = self._output.get("status") == "waiting"
        told = f"<b>{words.statuses['waiting'] if is_waiting else words.no_answer}</b>"
        told += f" {words.closest_passages}" * bool(self._shown)
        passages = "".join(self._views.whole(number, []) for number in self._shown)
        return f'<section><p class="tally faulty">{told}</p>{passages}</section>'

    def _calculations(self) -> str:
        sound = (one for one in self._checked if "arithmetic" in one.checks)
        results = final_results(figure for one in sound for figure in one.figures)
        listed = "".join(figures_html([one], self._words, self._opener) for one in results)
        return _titled(self._words.calculations, listed, "calculations")

    def _issues(self) -> str:
        items = [
            f'<li><button class="fault" popovertarget="{self._panels.of_sentence(one)}">'
            f'<span class="{mark_class("unsupported")}">{sign_of("unsupported")}</span> '
            f"<bdi>{sentence_html(one)}</bdi></button>{reason_html(one, self._words)}</li>"
            for one in self._faults
        ]
        listed = tuple(f"“{one.claim['claim']}”" for one in self._faults)
        messages = (str(found["message"]) for found in self._output.get("issues") or ())
        items += [f'<li dir="auto">{escape(m)}</li>' for m in messages if not m.startswith(listed)]
        return _titled(self._words.open_issues, _list(items), "issues")

    def _key(self) -> str:
        items = [
            f"<li>{explained(check, self._words)}<b>{self._counts[check]}</b></li>"
            for check in self._words.checks
            if self._counts[check]
        ]
        return _titled(self._words.key, _list(items), "key")

    def _sources(self) -> str:
        if not self._answer.sections:
            return ""
        highlights: dict[int, list[Highlight]] = {number: [] for number in sorted(self._shown)}
        for one in self._checked:
            for number, found in one.highlights.items() if not one.is_unsupported else ():
                highlights[number] += found
        for number, found in highlights.items():
            self._panels.add_passage(number, found)
        items = [
            f'<li>{self._opener(n)}<div class="opening" dir="auto">{opening}</div></li>'
            for n, found in highlights.items()
            for opening in [self._views.opening(n, found)]
        ]
        return _titled(self._words.sources, _list(items), "sources")

    def _opener(self, number: int) -> str:
        return f'<button popovertarget="passage-{number}">{self._views.label(number)}</button>'

    def _usage(self) -> str:
        usage = self._output.get("usage") or {}
        if not usage.get("calls"):
            return ""
        cost = f" · ${usage['cost']:.4f}" if usage.get("cost") else ""
        return f'<p class="note">{self._words.usage.format(calls=usage["calls"])}{cost}</p>'


def _titled(title: str, body: str, kind: str) -> str:
    return body and f'<section class="{kind}"><h2>{title}</h2>{body}</section>'


def _list(items: list[str]) -> str:
    return f"<ul>{''.join(items)}</ul>" if items else ""
