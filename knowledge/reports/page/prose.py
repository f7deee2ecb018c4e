"""Draw the text of an answer, with its citations as buttons and a mark after each sentence."""

import re
from html import escape

from ...text.citations import cited_numbers, find_citations, restore_citations, without_citations
from ...text.layout import Block, sentences_of
from ...text.scripts import CJK
from .answer import Checked, Section
from .formulas import plain_formulas
from .markup import Markup
from .panels import Panels

_FORMULA_FENCE = re.compile(r"\\[\[\]]|\$\$")
_LAST_WORD = re.compile(rf"(?:[^\s{CJK}]{{1,16}}|[{CJK}][^\s{CJK}]{{0,3}}) ?\Z")
_UNBROKEN = 3  # This many citations fit on a phone's line, with the last word and the mark.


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
            mark = self._panels.mark(checked) if is_marked else ""
            whole = f'<span class="sentence">{self._wrapped(words, checked)}{mark}</span>'
            pieces += [self._between(block, done, sentence.start), whole]
            done = sentence.end
        return "".join(pieces) + self._between(block, done, end)

    def after_label(self, row: Block) -> str:
        checked, marks = self._of(row), find_citations(self.text[row.start : row.end])
        numbers = dict.fromkeys(number for mark in marks for number in cited_numbers(mark[0]))
        cites = "".join(self._citation(number, checked) for number in numbers)
        cites += self._panels.mark(checked) if checked else ""
        return cites and f' <span class="checks">{cites}</span>'

    def words_in(self, start: int, end: int) -> str:
        return without_citations(self.text[start:end])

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
        """Without `cite` the citations are left out, since a row has them after its label."""
        marks = find_citations(self.text[start:end]) if block.kind != "code" else []
        pieces, done, cited = [], start, 0
        for mark in marks:
            pieces.append(self._readable(block, done, start + mark.start()))
            for number in cited_numbers(mark[0]) if cite else ():
                cited += 1
                pieces.append("<wbr>" * (cited > _UNBROKEN) + self._citation(number, checked))
            done = start + mark.end()
        return "".join(pieces) + self._readable(block, done, end)

    def _readable(self, block: Block, start: int, end: int) -> str:
        """Lines break only inside the span, so the last word keeps its citations and its mark."""
        written = self.text[start:end]
        plain = written if block.kind == "code" else plain_formulas(written)
        cut = last.start() if (last := _LAST_WORD.search(plain)) else len(plain)
        if plain == written:
            head, tail = (
                self.styled(block, start, start + cut),
                self.styled(block, start + cut, end),
            )
        else:
            head, tail = escape(plain[:cut]), f"{escape(plain[cut:])} "
        return (head and f'<span class="words">{head}</span>') + tail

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
