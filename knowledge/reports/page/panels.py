"""The panels that a sentence's citations and its mark open, and the marks themselves."""

import re
from html import escape

from ...verify.support.highlights import Highlight
from .answer import Checked
from .figures import figures_html
from .formulas import plain_formulas
from .markup import Markup
from .sources import SourceViews
from .words import Words

_SIGNS = {"unverified": "≈", "unsupported": "✕", "unchecked": "○"}


class Panels:
    """Collects the panels as the page asks for them. They are popovers, which need no script."""

    def __init__(self, views: SourceViews, words: Words) -> None:
        self._views, self._words = views, words
        self._ids: dict[tuple[Checked, tuple[int, ...]], str] = {}
        self._drawn: dict[str, str] = {}

    def html(self) -> str:
        return "".join(self._drawn.values())

    def citation(self, number: int, sentence: Checked | None) -> str:
        if sentence and number in sentence.highlights:
            target = self.of_sentence(sentence, number)
        else:
            target = f"passage-{number}"
        return f'<button class="citation" popovertarget="{target}">[{number}]</button>'

    def mark(self, sentence: Checked | None) -> str:
        """The commonest marks are only a sign, so that they do not drown the text."""
        checks = sentence.checks if sentence else ["unchecked"]
        meaning = " · ".join(self._words.checks[check].meaning for check in checks)
        named = f'class="{mark_class(checks[0])}" title="{meaning}" aria-label="{meaning}"'
        is_short = checks[0] in ("quoted", "unchecked")
        label = sign_of(checks[0]) if is_short else mark_text(checks, self._words)
        if sentence is None:
            return f'<span role="img" {named}>{label}</span>'
        return f'<button {named} popovertarget="{self.of_sentence(sentence)}">{label}</button>'

    def of_sentence(self, sentence: Checked, first: int | None = None) -> str:
        """Return the id of the panel that has one cited passage, or by default all of them."""
        wanted = [first, *sentence.input_sources] if first else sentence.highlights
        key = sentence, (numbers := tuple(dict.fromkeys(wanted)))
        if key not in self._ids:
            id = f"source-{first}" if first else "check"
            self._ids[key] = id = f"{id}-{len(self._ids)}" if id in self._drawn else id
            views = (
                self._views.excerpt(n, sentence.highlights[n], sentence.checks[0]) for n in numbers
            )
            self._add(id, self._verdict(sentence), self._account(sentence) + "".join(views))
        return self._ids[key]

    def add_passage(self, number: int, highlights: list[Highlight]) -> None:
        title = f"<b>{self._words.whole_passage}</b>"
        self._add(f"passage-{number}", title, self._views.whole(number, highlights), " whole")

    def _add(self, id: str, title: str, body: str, kind: str = "") -> None:
        close = (
            f'<button popovertarget="{id}" popovertargetaction="hide">{self._words.close}</button>'
        )
        self._drawn[id] = (
            f'<aside popover id="{id}" class="panel{kind}" role="dialog" tabindex="-1" autofocus '
            f'aria-labelledby="{id}-title"><header><div id="{id}-title">{title}</div>{close}'
            f"</header>{body}</aside>"
        )

    def _cited(self, number: int) -> str:
        return f"<span>{self._views.label(number)}</span>"

    def _verdict(self, sentence: Checked) -> str:
        return "".join(f"<p>{explained(check, self._words)}</p>" for check in sentence.checks)

    def _account(self, sentence: Checked) -> str:
        figures = figures_html(sentence.figures, self._words, self._cited)
        said = f'<p class="said" dir="auto">{sentence_html(sentence)}</p>'
        return said + reason_html(sentence, self._words) + figures


def sign_of(check: str) -> str:
    return _SIGNS.get(check, "✓")


def mark_class(check: str) -> str:
    return f"mark is-{check if check in _SIGNS else 'confirmed'}"


def mark_text(checks: list[str], words: Words) -> str:
    return f"{sign_of(checks[0])} {' + '.join(words.checks[check].name for check in checks)}"


def explained(check: str, words: Words) -> str:
    mark = f'<span class="{mark_class(check)}">{mark_text([check], words)}</span>'
    return f"{mark} <span>{words.checks[check].meaning}</span>"


def reason_html(sentence: Checked, words: Words) -> str:
    """A reason is in English, and is given only where it says more than the mark and figures."""
    if sentence.is_traced and not sentence.is_unsupported:
        return ""
    doubt = f" {words.suspected}" if sentence.claim.get("suspected") else ""
    reason = escape(str(sentence.claim.get("reason") or ""))
    kind = " faulty" * sentence.is_unsupported
    return f'<p class="reason{kind}"><bdi lang="en">{reason}</bdi>{doubt}</p>'


def sentence_html(sentence: Checked) -> str:
    """Show a sentence away from its place, and so a row as its cells."""
    text = plain_formulas(sentence.statement.text)
    if text.startswith("|"):
        text = " · ".join(filter(None, map(str.strip, re.split(r"(?<!\\)\|", text))))
    markup = Markup(text, top_heading=6)
    return "".join(markup.styled(block, block.line_start, block.end) for block in markup.blocks)
