"""Check that the documents have a claim's names, and say of each what the claim does."""

import re
from collections.abc import Iterator, Sequence

from ..text.wording import MONTH_NUMBERS, Wording
from ..verify.findings import excerpt
from ..verify.wording.entities import is_capitalised, is_common_word, is_sentence_start
from .bearing import CLAUSE_END, CLOSE, NEARLY_AS_CLOSE, VERY_CLOSE, Bearing
from .chinese import chinese_names
from .dates import find_dates, has_date
from .doubts import Doubt
from .lines import Line
from .vocabulary import BURDENS, MEASURES, OFFICES, Terms, terms_of

_IN_BRACKETS = re.compile(r" \(([A-Z]{3,})\)")
_BEFORE_A_PARTY = r"\b(?:to|from|acquired?|buy|bought) (?:the )?(?:\w+ of )?"
_ORDINAL = re.compile(r"(?:st|nd|rd|th)$")
_IN_A_RANKING = re.compile(r"[ -](?:\w+est|most|consecutive|straight|annual)\b")
_LABEL = re.compile(r"[^:.=]{1,40}[:=]")
_AFTER_ACTOR = re.compile(r"'s\b| (?:had|reported|posted|earned|employs|acquired|announced|said)\b")
_OPENING = re.compile(r"([A-Z][a-z]+),? (?:is|was|has|made|makes|took|takes|\w+(?:ed|nts|ins))\b")
_COMMON_ABBREVIATIONS = """
    EBIT EBITDA EPS FCF ROE ROA ROI ROIC ROCE CAGR LTM TTM YTD YOY QOQ GAAP IFRS COGS CAPEX OPEX IPO
    CEO CFO COO CTO ESG KPI DTC ARPU ARR GDP USD EUR GBP RMB USA EMEA APAC LATAM NYSE SEC FDA COVID
    FAQ PDF URL API
"""
_SHORTHAND = frozenset(_COMMON_ABBREVIATIONS.split())
_ALIKE, _FEWEST_TERMS = 0.25, 2


class NameJudge:
    def __init__(self, bearing: Bearing) -> None:
        self._bearing, self._terms = bearing, bearing.terms
        self._claim, self._dossier, self._behind = bearing.claim, bearing.dossier, bearing.behind

    def doubts(self) -> list[Doubt]:
        return [*self._wrong_names(), *self._wrong_chinese_names(), *self._wrong_ordinals()]

    def _wrong_names(self) -> Iterator[Doubt]:
        dossier, text = self._dossier, self._claim.wording.plain
        for written in dict.fromkeys([*self._opening_name(), *find_names(self._claim.wording)]):
            if not (name := self._bearing.terms_in(written) & self._terms - MEASURES):
                continue
            clause = next((part for part in CLAUSE_END.split(text) if written in part), text)
            rest = self._bearing.terms_in(clause) - name
            ranked = self._bearing.ranked(frozenset(filter(dossier.has, rest)))
            close = (
                line
                for _, line in ranked[:1]
                if dossier.coverage(rest, line) >= VERY_CLOSE
                if dossier.weight(rest & line.terms) > dossier.weight(rest - line.terms)
            )
            nearest = next(iter([*self._behind, *close]), None)
            # A person may go by a short first name, so the last word of a name decides.
            last = self._bearing.terms_in(written.split()[-1]) & name or name
            last = name if self._is_plain_word(written.split()[-1]) else last
            if not any(last <= line.terms | line.context for line in dossier.lines_with(last)):
                # An excerpt need not say whose it is, so the draft's title is taken on trust.
                is_titled = not dossier.owner and written in self._claim.title
                if is_titled or (written.isupper() and self._is_coined(written)):
                    continue
                if not nearest:
                    # An opinion may have a capitalised word of its own, but a full name is a fact.
                    is_word = " " not in written
                    yield Doubt(f"The documents do not name {written}.", is_lack=is_word)
                else:
                    told = f"{{0}} says {excerpt(nearest.text)}"
                    yield Doubt(f"The documents do not name {written}: {told}.", (nearest,))
                continue
            line = self._other_party(written, last) or self._other_holder(written, last, clause)
            if not line and nearest and self._is_out_of_place(last, rest, nearest, ranked):
                line = nearest
            if line:
                reason = f"The documents do not say this of {written}: {{0}} says"
                yield Doubt(f"{reason} {excerpt(line.text)}.", (line,))

    def _other_holder(self, written: str, name: Terms, clause: str) -> Line | None:
        """Find who holds the office, if no sentence has it with this name."""
        office = self._bearing.terms_in(clause) & OFFICES
        is_person = len(written.split()) > 1 and not self._is_plain_word(written.split()[-1])
        if len(office) != 1 or not is_person or len([*find_names(Wording.of(clause))]) > 1:
            return None
        lines = [line for line in self._dossier.lines_with(office) if office <= line.terms]
        if any(
            name <= (line.terms if line.is_row else line.terms | line.context) for line in lines
        ):
            return None
        return min(filter(self._has_other_name, lines), key=lambda one: len(one.text), default=None)

    def _other_party(self, written: str, name: Terms) -> Line | None:
        """Find what is told of the claim's other names and date, if never with this party."""
        wording, dossier = self._claim.wording, self._dossier
        if not re.search(rf"{_BEFORE_A_PARTY}{re.escape(written)}", wording.plain):
            return None
        others = [
            self._bearing.terms_in(one.split()[-1]) for one in find_names(wording) if one != written
        ]
        dates = [date for date in find_dates(wording.plain) if date.month and date.year]

        def is_anchored(line: Line) -> bool:
            is_named = any(other and other <= line.terms for other in others)
            return is_named or any(has_date(line, date) for date in dates)

        passages = {line.passage for line in dossier.lines_with(name) if name <= line.terms}
        if any(is_anchored(line) for line in dossier.lines if line.passage in passages):
            return None
        return next((line for _, line in self._bearing.closest if is_anchored(line)), None)

    def _wrong_chinese_names(self) -> Iterator[Doubt]:
        """A word that is taken for a name may be none, so the evidence must have another."""
        text = self._claim.wording.plain
        for share, line in self._bearing.closest[:1]:
            if share < _ALIKE or any(name not in text for name in chinese_names(line.text)):
                for name in chinese_names(text):
                    is_reworded = len(set(name) & set(line.passage.text)) > len(name) / 2
                    if not (is_reworded or self._dossier.has(name)):
                        yield _not_in(line, name)

    def _wrong_ordinals(self) -> Iterator[Doubt]:
        ours, closest = _ordinals(self._claim.wording), self._bearing.closest
        near = (line for share, line in closest if share >= closest[0][0] * NEARLY_AS_CLOSE)
        if ours and (line := next((one for one in near if _ordinals(one.wording)), None)):
            given = _ordinals(Wording.of(line.passage.text)).values()
            yield from (_not_in(line, one) for one, number in ours.items() if number not in given)

    def _opening_name(self) -> list[str]:
        """Take a first word for a name if the evidence has another, and none writes it small."""
        wording = self._claim.wording
        first = _OPENING.match(wording.plain)
        if not first or is_common_word(wording.tokens[0]):
            return []
        if self._is_plain_word(first[1]):
            return []
        close = (
            line
            for share, line in self._bearing.ranked(self._terms - terms_of(first[1]))[:1]
            if share >= VERY_CLOSE
        )
        nearest = next(iter([*self._behind, *close]), None)
        return (
            [first[1]] if nearest and not nearest.is_row and self._has_other_name(nearest) else []
        )

    def _is_plain_word(self, word: str) -> bool:
        small = word.lower().removesuffix("s")
        return any(small in line.text for line in self._dossier.lines_with(terms_of(word)))

    def _has_other_name(self, line: Line) -> bool:
        others = (self._bearing.terms_in(written) for written in find_names(line.wording))
        return any(theirs and theirs.isdisjoint(self._terms) for theirs in others)

    def _is_coined(self, abbreviation: str) -> bool:
        """Check whether the writer has made it of the initials of words in the evidence."""
        lines = (*self._behind, *(line for _, line in self._bearing.closest))
        texts = (self._claim.wording.plain, *(line.text for line in lines))
        initials = r"\b" + r"\w*\W+(?:(?:and|of|the)\W+)?".join(filter(str.isalpha, abbreviation))
        is_party = re.search(rf"\b(?:to|by|from|with) {re.escape(abbreviation)}\W*$", texts[0])
        is_tabled = any(line.is_row for line in self._behind) and not is_party
        return is_tabled or any(re.search(initials, text, re.IGNORECASE) for text in texts)

    def _is_out_of_place(
        self, name: Terms, rest: Terms, nearest: Line, ranked: Sequence[tuple[float, Line]]
    ) -> bool:
        """Check whether the line that says the rest of the claim has another name for this one."""
        dossier = self._dossier
        if any(name <= terms_of(line.passage.text) | line.context for line in self._behind):
            return False
        if not self._has_other_name(nearest):
            return False
        rest = frozenset(filter(dossier.has, rest))
        if len(rest) < _FEWEST_TERMS and not self._behind:
            return False
        with_name = [share for share, line in ranked if name <= line.terms | line.context]
        best = dossier.coverage(rest, nearest)
        return best >= CLOSE and max(with_name, default=0) < best * NEARLY_AS_CLOSE


def find_names(wording: Wording) -> Iterator[str]:
    """Yield each run of capitalised words."""
    label = _LABEL.match(wording.plain)
    if label and label[0].endswith("="):
        return  # The capitals of a formula mark its variables.
    runs: list[list[int]] = []
    for at, token in enumerate(wording.tokens):
        is_name = is_capitalised(token) and token.key not in MONTH_NUMBERS and len(token.key) > 1
        is_name &= not wording.plain[token.end : token.end + 1].isdigit()
        if is_name and not (label and token.start < label.end()):
            is_joined = runs and runs[-1][-1] == at - 1 and token.gap == " "
            runs.append([*runs.pop(), at] if is_joined else [at])
    for run in runs:
        first, last = wording.tokens[run[0]], wording.tokens[run[-1]]
        written = wording.plain[first.start : last.end].removesuffix("'s")
        if is_sentence_start(wording, run[0]) and len(run) == 1:
            acts = _AFTER_ACTOR.match(wording.plain, first.start + len(written))
            if not acts or is_common_word(first):
                continue
        # A term that is spelt out before its usual abbreviation is no name either.
        short = _IN_BRACKETS.match(wording.plain, last.end)
        letters = re.sub("[^A-Za-z]", "", short[1] if short else written.removesuffix("s"))
        is_term = terms_of(written) & (MEASURES | BURDENS) or _SHORTHAND & {
            *written.upper().split()
        }
        if len(letters) > 2 and not is_term and letters.upper() not in _SHORTHAND:
            yield written


def _not_in(line: Line, written: str) -> Doubt:
    return Doubt(f"{{0}} does not have {written}: it says {excerpt(line.text)}.", (line,))


def _ordinals(wording: Wording) -> dict[str, str]:
    """Return each ordinal as it is written, with its number, but no quarter or half of a year."""
    text, places = wording.plain, dict[str, str]()
    for token in wording.numbers:
        if text[: token.start].endswith("第") and not text.startswith("季", token.end):
            places[f"第{token.written}"] = token.key
        elif _ORDINAL.search(token.written) and _IN_A_RANKING.match(text, token.end):
            places[token.written] = token.key
    return places
