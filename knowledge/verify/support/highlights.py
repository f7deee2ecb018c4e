"""Pick the words and the cells of a passage that a sentence rests on."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

from ...text.layout import Sentence, find_sentences
from ...text.quantities import units_agree
from ...text.tables import Extent
from ...text.terms import is_cjk
from ...text.units import is_share
from ...text.wording import Token, Wording
from ..sources.matching import FigureMatch
from ..sources.source import Source
from ..statements import Statement
from .positions import Positions

_MOST_SENTENCES = 3
_ENOUGH_WORDS = 3
_WORDS_TO_ONE = 4  # A short claim needs one of this many words in a sentence, and not all three.
_ROOT = 5  # Words match on this many letters, as they do in the check of overlap.
_LONGEST_GAP = 2
# A minus sign and an accountant's brackets are part of a figure, but a range's dash is not.
_SIGNS_BEFORE = re.compile(r"(?:(?<![\d%A-Za-z])[-−])?[$€£¥]?\(?[$€£¥]?\Z")
_SIGNS_AFTER = re.compile(r"(?: ?[%％])?(\)[%％]?)?")


@dataclass(frozen=True)
class Highlight:
    extent: Extent
    is_context: bool = False  # It is the sentence or the row that the supporting words are in.


class Highlighter:
    """Finds extents in a passage as it is written, which the checks see only normalised."""

    def __init__(self, text: str, source: Source) -> None:
        self.text, self.source = text, source

    def for_sentence(self, statement: Statement, figures: Sequence[FigureMatch]) -> list[Highlight]:
        """Highlight a sentence's figures, and the closest words for what those leave open."""
        claim = statement.wording if statement.wording.tokens else Wording.of(statement.text)
        found = [one for figure in figures for one in self.for_figure(figure)]
        # A table's figure is told by its title and header too, and needs no words beside those.
        if figures and all(figure.cell and figure.cell.row.has_siblings for figure in figures):
            return found
        lit = {one.extent for one in found}
        covered = [wording for s, wording in self._sentences if (s.start, s.end) in lit]
        for sentence, wording in self._closest(claim, covered):
            found.append(Highlight((sentence.start, sentence.end), is_context=True))
            positions = Positions(wording.plain, self.text[sentence.start : sentence.end])
            runs = (
                run for shared in _shared_runs(claim, wording) for run in positions.find(shared)
            )
            found += [Highlight((sentence.start + a, sentence.start + b)) for a, b in runs]
        return found

    def for_wrong_figure(self, statement: Statement, written: str) -> list[Highlight]:
        """Highlight the like figures of the closest row or sentence, in the year that is meant."""
        claim, cells = statement.wording, self.source.cells
        wrong = next(token for token in claim.numbers if token.written == written)
        for sentence, _ in islice(self._closest(claim, []), 1):
            rivals = {
                token: extent
                for token in self.source.body.amounts
                if units_agree(wrong, token) and is_share(wrong.unit) == is_share(token.unit)
                if (extent := self._extent_of(token)) and sentence.start <= extent[0] < sentence.end
            }
            in_year = [
                t for t in rivals if t in cells and max(cells[t].years or {0}) in claim.years
            ]
            marks = [Highlight(rivals[token]) for token in in_year or rivals]
            return marks and [Highlight((sentence.start, sentence.end), is_context=True), *marks]
        return []

    def for_quotation(self, statement: Statement) -> list[Highlight]:
        claim = Wording.of(statement.text)
        same = (s for s, w in self._sentences if claim.keys and w.phrase.startswith(claim.phrase))
        sentence = min(same, key=lambda s: s.end - s.start, default=None)
        return [Highlight((sentence.start, sentence.end))] if sentence else []

    def for_figure(self, figure: FigureMatch) -> list[Highlight]:
        if not (extent := self._extent_of(figure.token)):
            return []
        around = (s for s, _ in self._sentences if s.start < extent[1] and extent[0] < s.end)
        return [*(Highlight((s.start, s.end), is_context=True) for s in around), Highlight(extent)]

    def _extent_of(self, token: Token) -> Extent | None:
        if token in self.source.body.places:
            runs = self._positions.find((token.start, token.end))
        else:  # It was read from a sentence of the source, and its offsets are that sentence's.
            home = next(wording for wording in self.source.sentences if token in wording.places)
            runs = Positions(home.plain, self.text).find((token.start, token.end))
        if not runs:
            return None
        digits = (run for run in runs if re.search(r"\d", self.text[slice(*run)]))
        return with_signs(self.text, next(digits, runs[0]))

    def _closest(
        self, claim: Wording, covered: list[Wording]
    ) -> Iterator[tuple[Sentence, Wording]]:
        """Take the sentences that have most of the claim's words, until another adds too few."""
        wanted = _terms(claim).difference(*map(_terms, covered))
        words = sum(not term[0].isdigit() for term in wanted)
        fewest = _ENOUGH_WORDS if covered else min(math.ceil(words / _WORDS_TO_ONE), _ENOUGH_WORDS)
        for _ in range(_MOST_SENTENCES if self._sentences else 0):
            closest = max(self._sentences, key=lambda pair: _closeness(wanted, *pair))
            if _closeness(wanted, *closest)[0] < max(fewest, 1):
                return
            yield closest
            wanted, fewest = wanted - _terms(closest[1]), _ENOUGH_WORDS

    @cached_property
    def _sentences(self) -> list[tuple[Sentence, Wording]]:
        return [(sentence, Wording.of(sentence.text)) for sentence in find_sentences(self.text)]

    @cached_property
    def _positions(self) -> Positions:
        return Positions(self.source.body.plain, self.text)


def with_signs(text: str, extent: Extent) -> Extent:
    """Widen a figure's extent, so that the edge of its highlight hides no minus sign."""
    start, end = extent
    before, after = (
        _SIGNS_BEFORE.search(text, max(start - 3, 0), start),
        _SIGNS_AFTER.match(text, end),
    )
    assert before and after
    if ("(" in before[0]) == bool(after[1]):
        return before.start(), after.end()
    return start - len(before[0].rpartition("(")[2]), after.start(1) if after[1] else after.end()


def _closeness(wanted: set[str], sentence: Sentence, wording: Wording) -> tuple[float, int]:
    """A title has the words of everything under it, and so counts for less."""
    is_title = sentence.kind in ("heading", "table header")
    return len(wanted & _terms(wording)) * (0.5 if is_title else 1), -len(wording.tokens)


def _terms(wording: Wording) -> set[str]:
    return {term for terms in _terms_by_token(wording).values() for term in terms}


def _terms_by_token(wording: Wording) -> dict[Token, set[str]]:
    """A Chinese character says little alone, and so stands for the pairs that it is in."""
    terms = {
        token: {token.key if token.is_number else token.key[:_ROOT]}
        for token in wording.tokens
        if token.is_number or (token.is_content and not is_cjk(token.key))
    }
    for first, second in pairwise(wording.tokens):
        is_pair = is_cjk(first.key) and is_cjk(second.key) and first.end == second.start
        if is_pair and (first.is_content or second.is_content):
            for token in (first, second):
                terms.setdefault(token, set()).add(first.key + second.key)
    return {token: terms[token] for token in wording.tokens if token in terms}


def _shared_runs(claim: Wording, wording: Wording) -> list[Extent]:
    """Return the stretches that have the claim's words, each with any few small words inside it."""
    wanted = _terms(claim)
    runs: list[Extent] = []
    last = -_LONGEST_GAP - 2
    for token, terms in _terms_by_token(wording).items():
        if not terms & wanted:
            last = -_LONGEST_GAP - 2
            continue
        goes_on = wording.places[token] - last <= _LONGEST_GAP + 1
        runs.append((runs.pop()[0] if goes_on else token.start, token.end))
        last = wording.places[token]
    return runs
