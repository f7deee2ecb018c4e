"""Split an answer into sentences, and work out the role and the citations of each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile
from typing import Literal

from ..text.citations import cited_numbers, find_citations, without_citations
from ..text.layout import Sentence, find_sentences
from ..text.scales import parse_scale
from ..text.terms import reading_length
from ..text.wording import Wording
from .remarks import is_reasoning, is_source_list, without_remarks
from .sources.source import Sources

Role = Literal[
    "claim",  # A claim states a fact, and needs a citation.
    "reasoning",  # Reasoning works from the sentences around it, and uses their citations.
    "lead-in",  # A lead-in is a heading, a table header, or a short sentence ending in a colon.
    "remark",  # A remark is a bare yes or no, a list of sources, or "the documents do not say".
]

_LONGEST_LEAD_IN = 120
_LONGEST_SCOPE = 50
_QUOTED_CONTEXT = 12


@dataclass(frozen=True, eq=False)
class Statement:
    sentence: Sentence
    text: str  # The citations are removed.
    wording: Wording  # Remarks such as "the documents do not say" are removed too.
    role: Role
    cites: list[int]  # A list item without citations takes those of its lead-in.
    # These are cited in its paragraph or, for a lead-in, in the text it introduces.
    nearby: list[int]
    cited_later: list[int]  # These are cited later in its paragraph.
    above: "Statement | None"  # This is the lead-in, heading or table header above it.

    @cached_property
    def powers(self) -> tuple[int, ...]:
        """These powers of ten apply to its figures: 6 under the heading "In millions"."""
        return parse_scale(self.wording.plain).powers + (self.above.powers if self.above else ())


Statements = Sequence[Statement]


def find_statements(text: str, sources: Sources) -> list[Statement]:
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
        later = sorted({number for near in paragraphs[at] if near > at for number in real[near]})
        wording = Wording.of(asserted)
        statements.append(Statement(sentence, bare, wording, role, cites, nearby, later, above))
        if sentence.kind == "heading":
            heading, lead_in = statements[-1], None
        elif not sentence.is_entry:
            lead_in = statements[-1] if sentence.introduces else None
    return statements


def _role(sentence: Sentence, asserted: str, has_scope: bool) -> Role:
    if not asserted:
        return "remark"
    is_short = reading_length(asserted) <= _LONGEST_LEAD_IN or sentence.kind == "table header"
    if has_scope and is_short:
        return "lead-in"
    return "reasoning" if has_scope or is_reasoning(asserted) else "claim"


def _paragraphs(text: str, sentences: list[Sentence]) -> list[range]:
    """Return, for each sentence, the indexes of the sentences in its paragraph."""
    starts = [0]
    for at, (before, sentence) in enumerate(pairwise(sentences), 1):
        if sentence.kind == "heading" or re.search(r"\n\s*\n", text[before.end : sentence.start]):
            starts.append(at)
    return [
        range(max(start, at - _LONGEST_SCOPE), min(end, at + _LONGEST_SCOPE))
        for start, end in pairwise([*starts, len(sentences)])
        for at in range(start, end)
    ]


def _scope(sentences: list[Sentence], at: int) -> list[int]:
    """Return the indexes of the sentences that a heading or lead-in introduces."""
    below = range(at + 1, min(at + _LONGEST_SCOPE, len(sentences)))
    if sentences[at].kind == "heading":
        return list(takewhile(lambda n: sentences[n].kind != "heading", below)) or list(below)
    if sentences[at].introduces:
        return list(takewhile(lambda n: sentences[n].is_entry, below)) or list(below[:1])
    return []


def _cites(sentence: str, sources: Sources) -> list[int]:
    """Return the cited numbers, ignoring any mark that was copied from a source's own text."""
    marks = [(mark, cited_numbers(mark[0])) for mark in find_citations(sentence)]
    named = {number for _, numbers in marks for number in numbers if 0 < number <= len(sources)}
    cites: list[int] = []
    for mark, numbers in marks:
        in_context = sentence[max(mark.start() - _QUOTED_CONTEXT, 0) : mark.end()]
        if not any(in_context in sources[other - 1].text for other in named.difference(numbers)):
            cites += numbers
    return list(dict.fromkeys(cites))
