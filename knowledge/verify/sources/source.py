"""A text that can be cited. Each view of it is parsed only when a check first needs that view."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from ...search.passages import Passage
from ...text.citations import defuse_citations, format_citations, restore_citations
from ...text.languages import are_different_languages
from ...text.layout import find_sentences, without_struck_text
from ...text.scales import parse_scale
from ...text.terms import CJK_CHARACTER, fold, stem
from ...text.wording import MONTH_NUMBERS, Token, Wording, find_urls
from .number_index import NumberIndex
from .tables import Cell, Row, parse_cells, without_list_numbers

SourceLike = str | Passage | Mapping[str, Any]

_IMPLIED = {"once": 1, "single": 1, "twice": 2, "both": 2, "couple": 2, "pair": 2, "double": 2}
_IMPLIED |= {"decade": 10, "dozen": 12, "half": 50, "半": 50, "century": 100}
_IMPLIED_NUMBERS = {stem(word): str(number) for word, number in _IMPLIED.items()} | MONTH_NUMBERS
_ONE_PERIOD = re.compile(
    r"\b(?:an?|per|each|every) (?=hour|day|week|month|year)|每(?=[天日周月年])"
)
_SENTENCE_END = re.compile(r"(?<![A-Z])[.!?]\s+(?![a-z\d])|[。؟۔।•]|\n\n")
_BANS = re.compile(r"\b(?:prohibited|forbidden|myths)\b|禁止|误区", re.IGNORECASE)
_MOSTLY_CHINESE = 0.2


@dataclass(frozen=True, eq=False)
class Source:
    number: int
    text: str
    file: str = ""
    title: str = ""  # This joins the file, location and headings, by which an answer may name it.

    @staticmethod
    def of(number: int, source: SourceLike) -> "Source":
        fields = source if isinstance(source, Mapping) else getattr(source, "__dict__", {})
        labels = [fields.get(name) for name in ("source", "title", "location")]
        labels += fields.get("headings") or ()
        title = "\n".join(str(label) for label in labels if label)
        return _cached_source(number, text_of(source), str(fields.get("source") or ""), title)

    @cached_property
    def sentences(self) -> dict[Wording, Wording | None]:
        """This maps each sentence to the lead-in of its list, or to None outside a list."""
        lead_ins: dict[Wording, Wording | None] = {}
        lead_in = None
        for sentence in find_sentences(defuse_citations(self.text)):
            wording = Wording.of(sentence.text)
            lead_ins[wording] = lead_in if sentence.is_entry else None
            if not sentence.is_entry:
                is_ban = sentence.kind == "heading" and _BANS.search(sentence.text)
                lead_in = wording if sentence.introduces or is_ban else None
        return lead_ins

    @cached_property
    def body(self) -> Wording:
        """The body is the whole text with its line breaks, which tables depend on."""
        return Wording.of(without_list_numbers(self.text))

    @cached_property
    def cells(self) -> dict[Token, Cell]:
        return parse_cells(self.body, parse_scale(self.title))

    @cached_property
    def powers(self) -> tuple[int, ...]:
        """These are all the scales that the text names, for figures in no recognised table."""
        lines = (self.title, *self.body.plain.split("\n"))
        return tuple(dict.fromkeys(power for line in lines for power in parse_scale(line).powers))

    @cached_property
    def context_words(self) -> dict[Token, frozenset[str]]:
        """This maps each amount to the words of its sentence, or its row, section and column."""
        ends = [found.end() for found in _SENTENCE_END.finditer(self.body.plain)]
        words: dict[int, set[str]] = defaultdict(set)
        for token in self.body.tokens:
            words[bisect_right(ends, token.start)].update([token.key] * token.is_content)
        sentences = {at: frozenset(keys) for at, keys in words.items()}
        return {
            token: cell.words
            if (cell := self.cells.get(token)) and cell.row.has_siblings
            else sentences[bisect_right(ends, token.start)]
            for token in self.body.amounts
        }

    @cached_property
    def labels(self) -> Wording:
        """The labels are the title and the URLs, which often contain a name or a date."""
        paths = [url.partition("//")[2] for url in find_urls(f"{self.title}\n{self.text}")]
        return Wording.of("\n".join([self.title, *paths]).replace("www.", "").replace("_", " "))

    @cached_property
    def whole(self) -> Wording:
        """This joins the tokens of the body and the labels, for looking up words and phrases."""
        return Wording("", "", [*self.body.tokens, *self.labels.tokens])

    @cached_property
    def verbatim(self) -> str:
        return normalize_typography(f"{self.title} {self.text}")

    @cached_property
    def numbers(self) -> NumberIndex:
        """The index of the source's numbers counts "a year" as 1 year."""
        text = fold(self.text)
        periods = {text[found.end() : found.end() + 5] for found in _ONE_PERIOD.finditer(text)}
        ones = [Wording.of(f"1 {period}").tokens[0] for period in sorted(periods)]
        return NumberIndex([*self.body.numbers, *self.labels.numbers, *ones])

    @cached_property
    def implied_numbers(self) -> set[str]:
        """Some words imply a number: "March" is 3, and "twice" is 2."""
        return {n for key, n in _IMPLIED_NUMBERS.items() if key in self.whole.vocabulary}

    @cached_property
    def urls(self) -> set[str]:
        return set(map(normalize_url, find_urls(f"{self.title}\n{self.text}")))

    def is_other_language(self, text: str) -> bool:
        """Return whether `text` is in another language, so that words cannot be compared."""
        sample = self.text[:2000]
        share = len(CJK_CHARACTER.findall(sample)) / len(sample or " ")
        if CJK_CHARACTER.search(text):
            return bool(sample) and share == 0
        return share > _MOSTLY_CHINESE or (bool(sample) and are_different_languages(text, sample))


Sources = Sequence[Source]
# A review loop checks several drafts against the same evidence, so parsed sources are kept.
_cached_source = lru_cache(maxsize=64)(Source)


def checked_sources(sources: Sequence[SourceLike]) -> Sequence[SourceLike]:
    if sources is None or isinstance(sources, str | Mapping | Passage):
        raise TypeError("sources must be a list: put a single source in brackets.")
    return sources


def text_of(source: SourceLike) -> str:
    text = source.get("text") if isinstance(source, Mapping) else getattr(source, "text", source)
    if not isinstance(text, str):
        raise TypeError(f"A source must be a string, a Passage or a dict with text: {source!r:.60}")
    return without_struck_text(text)


def normalize_typography(text: str) -> str:
    plain = restore_citations(text).translate(str.maketrans("‐‑–−“”‘’", "----\"\"''"))
    return " ".join(plain.replace("\\\n", " ").replace("\\_", "_").split())


def normalize_url(url: str) -> str:
    """Drop the parts of a URL that do not change where it leads."""
    host, _, path = url.split("://", 1)[-1].partition("/")
    return f"{host.lower().removeprefix('www.')}/{path}".rstrip("/")


def citation_marks(sources: Sources) -> str:
    return format_citations([source.number for source in sources]) or "any source"


def citation_hint(sources: Sources) -> str:
    """Return the words with which a finding suggests citing these sources, if there are any."""
    return f": cite {citation_marks(sources)} if that is what it rests on" if sources else ""


def closest_sentences(claim: Wording, sources: Sources, most: int) -> list[tuple[Source, Wording]]:
    """Return the sentences that tie for the most words in common with the claim."""
    originals = [(source, sentence) for source in sources for sentence in source.sentences]
    shared = [len(claim.words & sentence.vocabulary) for _, sentence in originals]
    best = max(shared, default=0)
    return [pair for pair, count in zip(originals, shared, strict=True) if count == best > 0][:most]


def closest_rows(claim: Wording, sources: Sources) -> list[tuple[Source, Row]]:
    """Return the table rows whose labels share a word with the claim, best match first."""
    rows = dict.fromkeys((source, cell.row) for source in sources for cell in source.cells.values())
    shared = {pair: len(pair[1].words & claim.content) for pair in rows}
    on_topic = [pair for pair in rows if shared[pair]]
    return sorted(on_topic, key=lambda pair: -(shared[pair] ** 2) / len(pair[1].words))


def with_same_files(cited: Sources, sources: Sources) -> list[Source]:
    """Return the cited passages, and the other passages of the same files."""
    files = {source.file for source in cited if source.file}
    return [source for source in sources if source in cited or source.file in files]
