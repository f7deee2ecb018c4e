"""Work out what a sentence is said of, from the headings and lead-ins above it."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

from ..text.layout import Sentence, find_blocks, sentences_of
from ..text.questions import find_keywords
from ..text.terms import index_terms, is_cjk, reading_length, stem

_KINDS_OF_FILE = """
    policy faq handbook manual guide terms rules notes notice memo update old new current draft help
    version copy page docs readme 政 策 手 册 指 南 规 定 则 说 明 通 知 常 见 问 题 新 旧 版
"""
# A heading with only these words could stand over a sentence on anything.
_KINDS_OF_SECTION = """
    general overview introduction summary details information other miscellaneous important key
    section chapter article clause appendix question answer common frequently asked support billing
    payment account service customer condition following follows apply applies note
    概述 简介 总则 其他 附则 须知 注意 意事 事项 如下 以下
"""
FILE_KEYS = frozenset(map(stem, _KINDS_OF_FILE.split()))
_SECTION_KEYS = frozenset(map(stem, _KINDS_OF_SECTION.split()))
_NUMBERING = re.compile(r"^\W*(?:\w+ |第 ?)?\d{1,3}(?:\.\d{1,3})*[.、章节条]\s*")
_ENDS_A_SENTENCE = re.compile(r"[.!?;。！？；]\W{0,3}(?:⟦\d+⟧)*$")
_LONGEST_LABEL = 80


@dataclass(frozen=True)
class Context:
    titles: tuple[str, ...]  # These are the headings, and then any label, lead-in or table header.
    paragraph: str  # This is what its paragraph says before it.

    def differs_from(self, other: "Context", said: Set[str], *, in_one_file: bool) -> bool:
        """Check whether each narrows its sentence to something else. Both have `said` terms."""
        ours, theirs = _terms(self.titles) - said, _terms(other.titles) - said
        if ours - theirs and theirs - ours:
            return True
        # Within a document, a subsection narrows what its section says.
        shorter, longer = sorted((self.titles, other.titles), key=len)
        is_nested = bool(shorter) and longer[: len(shorter)] == shorter
        return in_one_file and is_nested and ours != theirs


def in_context(text: str, headings: Sequence[str]) -> Iterator[tuple[Sentence, Context]]:
    """Yield each sentence of a passage, which is under `headings`, with what is above it."""
    inside: dict[int, str] = {}
    label = lead_in = header = ""
    for block in find_blocks(text):
        line = text[block.start : block.end].strip("*# ")
        if block.kind == "heading":
            inside = {level: h for level, h in inside.items() if level < block.level}
            inside[block.level], label, lead_in, header = line, "", "", ""
        elif block.kind == "table header":
            header = line
        else:
            is_entry = block.kind != "paragraph" or lead_in.endswith((":", "："))
            above = [label, lead_in * is_entry, header * (block.kind == "row")]
            titles = tuple(dict.fromkeys(filter(None, [*headings, *inside.values(), *above])))
            sentences = [*sentences_of(text, block)]
            for sentence in sentences:
                yield sentence, Context(titles, text[block.start : sentence.start])
            if block.kind == "paragraph" and sentences:
                is_label = reading_length(line) <= _LONGEST_LABEL and not is_whole(line)
                label = line if is_label and not sentences[-1].introduces else label
                lead_in = sentences[-1].text if sentences[-1].introduces else ""


def is_whole(sentence: str) -> bool:
    return _ENDS_A_SENTENCE.search(sentence) is not None


def _terms(titles: Sequence[str]) -> set[str]:
    """A title such as "Staff handbook" says what kind of text follows, and not what it is on."""
    terms: set[str] = set()
    for at, title in enumerate(titles):
        words = _NUMBERING.sub("", title)
        wanted = {*find_keywords(words).wanted_terms}
        kinds = {t for t in index_terms(words) if _is_kind_of_file(t)}
        terms |= set() if kinds and not at else wanted - kinds - _SECTION_KEYS
    return terms


def _is_kind_of_file(term: str) -> bool:
    return len(term) > 1 and FILE_KEYS.issuperset(term if is_cjk(term) else [term])
