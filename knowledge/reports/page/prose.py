"""Draw the text of an answer, with its citations as buttons and a mark after each sentence."""

import re
from html import escape

from ...text.citations import cited_numbers, find_citations, restore_citations, without_citations
from ...text.layout import Block, sentences_of
from .answer import Checked, Section
from .markup import Markup
from .panels import Panels, plain_formulas

_FORMULA_FENCE = re.compile(r"\\[\[\]]|\$\$")


class Prose(Markup):
    def __init__(self, section: Section, panels: Panels, passages: int, top_heading: int) -> None:
        super().__init__(section.text, top_heading)
        self._checked, self._panels, self._passages = section.checked, panels, passages
        self.unchecked = 0  # This counts the sentences without a verdict, as they are drawn.

    def content(self, block: Block, start: int, end: int) -> str:
        if self.text[block.start] == "|" and block.kind != "code":
            return self._wrapped(self._words(block, start, end, None), self._of(block))
        pieces, done = [], start
        for sentence in sentences_of(self.text, block):
            checked = self._checked.get(sentence.start)
            words = self._words(block, sentence.start, sentence.end, checked, cite=True)
            is_marked = checked or block.kind in ("paragraph", "item")
            self.unchecked += bool(is_marked and not checked)
            mark = f"&#8288;{self._panels.mark(checked)}" if is_marked else ""
            whole = f'<span class="sentence">{self._wrapped(words, checked)}{mark}</span>'
            pieces += [self._between(block, done, sentence.start), whole]
            done = sentence.end
        return "".join(pieces) + self._between(block, done, end)

    def after_row(self, row: Block) -> str:
        checked, marks = self._of(row), find_citations(self.text[row.start : row.end])
        numbers = dict.fromkeys(number for mark in marks for number in cited_numbers(mark[0]))
        cites = "".join(self._citation(number, checked) for number in numbers)
        return cites + (self._panels.mark(checked) if checked else "")

    def has_words(self, start: int, end: int) -> bool:
        return bool(without_citations(self.text[start:end]))

    def styled(self, block: Block, start: int, end: int) -> str:
        """A quotation's own footnotes were defused, and are shown as its source has them."""
        return restore_citations(super().styled(block, start, end))

    def _of(self, row: Block) -> Checked | None:
        return self._checked.get(row.start)

    def _between(self, block: Block, start: int, end: int) -> str:
        if _FORMULA_FENCE.fullmatch(self.text[start:end].strip()):
            return ""
        return self._words(block, start, end, None, cite=True)

    def _words(
        self, block: Block, start: int, end: int, checked: Checked | None, *, cite: bool = False
    ) -> str:
        """Without `cite` the citations are left out, since a row has them in a cell of its own."""
        marks = find_citations(self.text[start:end]) if block.kind != "code" else []
        pieces, done = [], start
        for mark in marks:
            pieces.append(self._readable(block, done, start + mark.start()))
            pieces += [self._citation(n, checked) for n in cited_numbers(mark[0]) if cite]
            done = start + mark.end()
        return "".join(pieces) + self._readable(block, done, end)

    def _readable(self, block: Block, start: int, end: int) -> str:
        written = self.text[start:end]
        plain = written if block.kind == "code" else plain_formulas(written)
        return self.styled(block, start, end) if plain == written else f"{escape(plain)} "

    def _citation(self, number: int, checked: Checked | None) -> str:
        return self._panels.citation(number, checked) if 0 < number <= self._passages else "[?]"

    @staticmethod
    def _wrapped(words: str, checked: Checked | None) -> str:
        if not (checked and words.strip()):
            return words
        verdict, reason = (escape(str(checked.claim.get(k, ""))) for k in ("verdict", "reason"))
        title = f' title="{reason}"' if checked.is_unsupported else ""
        doubt = " unconfirmed" * (checked.checks == ["unverified"])
        return f'<span class="{verdict}{doubt}"{title}>{words.strip()}</span>'
