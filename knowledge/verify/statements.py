"""Split an answer into its sentences, and tell what each one does and what it cites."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, takewhile
from typing import Literal

from ..text.citations import cited_numbers, find_citations, without_citations
from ..text.layout import Sentence, find_sentences
from ..text.terms import reading_length
from ..text.wording import Wording
from .remarks import is_reasoning, is_source_list, without_remarks
from .scales import scale_in
from .sources import Source

Role = Literal[
    "claim",  # states a fact, and needs a citation
    "reasoning",  # works from the sentences around it, and rests on their citations
    "lead-in",  # a heading, a table's header, or a short sentence that ends in a colon
    "remark",  # a bare yes or no, a list of sources, or "the documents do not say"
]

_LONGEST_LEAD_IN = 120
_LONGEST_SCOPE = 50
_QUOTED_CONTEXT = 12


@dataclass(frozen=True, eq=False)
class Statement:
    sentence: Sentence
    text: str
    """Without its citations."""
    wording: Wording
    """What it asserts, which leaves out a remark such as "the documents do not say"."""
    role: Role
    cites: list[int]
    """Its own citations, or those of the lead-in to its list."""
    nearby: list[int]
    """The citations of its paragraph, or of all that a lead-in stands over."""
    closing: list[int]
    """The citations that follow it in its paragraph."""
    above: "Statement | None"
    """The lead-in, heading or table header that it stands under."""

    @cached_property
    def powers(self) -> tuple[int, ...]:
        """The scales that it, or what it stands under, gives its figures in."""
        return scale_in(self.wording.plain).powers + (self.above.powers if self.above else ())


def find_statements(text: str, sources: Sequence[Source]) -> list[Statement]:
    sentences = find_sentences(text)
    own = [_cites(sentence.text, sources) for sentence in sentences]
    real = [[number for number in cites if 0 < number <= len(sources)] for cites in own]
    paragraphs = _paragraphs(text, sentences)
    statements: list[Statement] = []
    heading = lead_in = None
    for at, sentence in enumerate(sentences):
        bare = without_citations(sentence.text)
        scope = _scope(sentences, at)
        asserted = "" if is_source_list(sentence.text, sources) else without_remarks(bare)
        role = _role(sentence, asserted, bool(scope))
        is_listed = sentence.is_entry or (at > 0 and lead_in is statements[-1])
        above = (lead_in if is_listed else None) or heading
        # A lead-in and its list are one sentence, so a citation on either serves both.
        cites = own[at] or (lead_in.cites if lead_in and sentence.is_entry else [])
        nearby = sorted({number for near in scope or paragraphs[at] for number in real[near]})
        if sentence.kind == "heading":
            above = None
        elif sentence.introduces:
            above = heading
        closing = sorted({number for near in paragraphs[at] if near > at for number in real[near]})
        wording = Wording.of(asserted)
        statement = Statement(sentence, bare, wording, role, cites, nearby, closing, above)
        statements.append(statement)
        if sentence.kind == "heading":
            heading, lead_in = statement, None
        elif not sentence.is_entry:
            lead_in = statement if sentence.introduces else None
    return statements


def _role(sentence: Sentence, asserted: str, has_scope: bool) -> Role:
    if not asserted:
        return "remark"
    is_short = reading_length(asserted) <= _LONGEST_LEAD_IN or sentence.kind == "table header"
    if has_scope and is_short:
        return "lead-in"
    return "reasoning" if has_scope or is_reasoning(asserted) else "claim"


def _paragraphs(text: str, sentences: list[Sentence]) -> list[range]:
    """For each sentence, the places of those that no blank line or heading parts it from."""
    numbers = [0] * len(sentences)
    for at in range(1, len(sentences)):
        before, sentence = sentences[at - 1], sentences[at]
        is_parted = re.search(r"\n\s*\n", text[before.end : sentence.start]) is not None
        numbers[at] = numbers[at - 1] + (is_parted or sentence.kind == "heading")
    groups = [list(group) for _, group in groupby(range(len(sentences)), numbers.__getitem__)]
    return [
        range(max(group[0], at - _LONGEST_SCOPE), min(group[-1] + 1, at + _LONGEST_SCOPE))
        for group in groups
        for at in group
    ]


def _scope(sentences: list[Sentence], at: int) -> list[int]:
    """The sentences that a heading or a lead-in stands over. Other sentences have none."""
    below = range(at + 1, min(at + _LONGEST_SCOPE, len(sentences)))
    if sentences[at].kind == "heading":
        return list(takewhile(lambda n: sentences[n].kind != "heading", below)) or list(below)
    if sentences[at].introduces:
        return list(takewhile(lambda n: sentences[n].is_entry, below)) or list(below[:1])
    return []


def _cites(sentence: str, sources: Sequence[Source]) -> list[int]:
    """The sources cited, less any mark that was only copied from one of the others."""
    marks = [(mark, cited_numbers(mark[0])) for mark in find_citations(sentence)]
    named = {number for _, numbers in marks for number in numbers if 0 < number <= len(sources)}
    cites: list[int] = []
    for mark, numbers in marks:
        in_context = sentence[max(mark.start() - _QUOTED_CONTEXT, 0) : mark.end()]
        if not any(in_context in sources[other - 1].text for other in named.difference(numbers)):
            cites += numbers
    return list(dict.fromkeys(cites))
