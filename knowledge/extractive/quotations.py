"""Quote passages as Markdown that reads on its own, with lists, tables and commands kept whole."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import dropwhile, groupby
from typing import Any

from ..text.citations import defuse_citations, restore_citations
from ..text.layout import Block, Sentence, find_blocks, sentences_of
from ..text.tables import cells_of
from ..text.terms import index_terms, reading_length
from ..verify.claims import check_claims

_STOP = re.compile(r"[.!?。！？؟۔।][\"'”’)）]*(?:⟦\d+⟧)*$|[\u0e01-\u0e4e]$")
_POINTER = re.compile(
    r"\W*(?:(?:please )?(?:see|refer)\b|for (?:more|further|additional) (?:info|detail)"
    r"|请?参[见阅考]|详见)",
    re.IGNORECASE,
)
_ANNOUNCES = re.compile(r"\b(?:following|follows|below)\b|如下|以下|下面|下列", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"\w{1,4} -")  # "- 94 -" looks like an item of a list.
_SHORTEST_STATEMENT = 12
_LONGEST_PARAGRAPH, _LONGEST_LISTING, _MOST_ENTRIES = 600, 2200, 24
_ENTRIES = ("item", "code", "table header", "row")
_OMITTED = "…"


@dataclass(frozen=True)
class Quotation:
    """A paragraph, or a list, table or listing with its lead-in, as cited Markdown."""

    text: str
    is_on_topic: bool
    is_prose: bool


def is_statement(sentence: Sentence) -> bool:
    """Labels, captions and pointers to other pages tell a reader nothing when quoted alone."""
    text = sentence.text
    is_whole = sentence.kind in ("paragraph", "item") and _STOP.search(text) is not None
    return is_whole and reading_length(text) >= _SHORTEST_STATEMENT and not _POINTER.match(text)


def quotations_of(
    passage: Mapping[str, Any], number: int, topic: Set[str], longest: int = _LONGEST_PARAGRAPH
) -> Iterator[Quotation]:
    """Yield what can be quoted from a passage, in order. Each passes `check_claims`."""
    text = defuse_citations(passage["text"])
    is_page = str(passage.get("location")).startswith("page")
    terms: list[str] = []
    is_orphan = text.startswith("    ")
    for lead_in, entries in _with_lead_ins(text):
        sentences = [sentence for block in lead_in for sentence in sentences_of(text, block)]
        if is_page and sentences and not sentences[0].start and text.lstrip("(")[:1].islower():
            sentences = sentences[1:]  # It began on the page before.
        # An indented opening goes on from a definition whose term is in the passage before.
        is_orphan = is_orphan and all(text.startswith("    ", b.line_start) for b in lead_in)
        if is_orphan and lead_in:
            continue
        defined = terms if sentences and sentences[0].text.startswith(": ") else []
        is_term = len(sentences) == 1 and not entries and not _STOP.search(sentences[0].text)
        terms = [*terms[-2:], sentences[0].text] if is_term else []
        kept = _shortened(sentences, topic, longest, leads_in=bool(entries))
        listed = _listed(text, entries)
        if entries and not listed:
            kept = [s for s in kept if is_statement(s) and not _ANNOUNCES.search(s.text)]
        paragraphs = [
            _cited([s for s in kept if block.start <= s.start < block.end]) for block in lead_in
        ]
        quoted = "\n\n".join(filter(None, [*paragraphs, listed]))
        if quoted and sentences and sentences[0].text.startswith(": "):
            # A definition means nothing without its term.
            quoted = f"{_as_term(', '.join(defined))}\n\n{quoted}" if defined else ""
        claims = check_claims(quoted.replace("\0", "[1]"), [passage])
        if claims and all(claim["verdict"] == "supported" for claim in claims):
            is_on_topic = not topic.isdisjoint(index_terms(quoted))
            yield Quotation(quoted.replace("\0", f"[{number}]"), is_on_topic, not listed)


def _with_lead_ins(text: str) -> Iterator[tuple[list[Block], list[Block]]]:
    """Yield each paragraph alone, or with the entries that it leads in to and their caption."""
    waiting: list[Block] = []
    for kind, run in groupby(find_blocks(text), lambda b: b.kind in _ENTRIES or b.kind):
        blocks = list(run)
        if kind == "paragraph":
            last = text[blocks[-1].start : blocks[-1].end]
            is_caption = not (_STOP.search(last) or last.endswith((":", "：")))
            held = 2 if is_caption else 1
            yield from (([block], []) for block in blocks[:-held])
            waiting = blocks[-held:]
        elif kind == "heading":
            yield from (([block], []) for block in waiting)
            waiting = []
        else:
            yield waiting, blocks
            waiting = []
    yield from (([block], []) for block in waiting)


def _shortened(
    sentences: list[Sentence], topic: Set[str], room: int, *, leads_in: bool
) -> list[Sentence]:
    """Keep the paragraph's opening, or start at the topic if that comes too late for the room."""
    closing = sentences[-1:] if leads_in else []
    if leads_in and len(sentences) > 1 and not _STOP.search(sentences[-1].text):
        closing = sentences[-2:]
    whole = (s for s in sentences if s not in closing and _STOP.search(s.text))
    body = [
        *dropwhile(lambda s: not is_statement(s), (s for s in whole if not _POINTER.match(s.text)))
    ]
    if body and not leads_in and body[-1] is sentences[-1] and _ANNOUNCES.search(body[-1].text):
        body = body if len(body[-1].text) > _LONGEST_PARAGRAPH / 4 else body[:-1]
    first = next((at for at, s in enumerate(body) if topic & set(index_terms(s.text))), 0)
    if sum(reading_length(s.text) for s in body[: first + 1]) <= room:
        first = 0
    kept: list[Sentence] = []
    for sentence in body[first:]:
        is_open = sum(s.text.count("(") - s.text.count(")") for s in kept) > 0
        if (room := room - reading_length(sentence.text)) < 0 and kept and not is_open:
            break
        kept.append(sentence)
    return kept + closing


def _as_term(term: str) -> str:
    """A bold line needs no citation, but only a short one without a full stop counts as that."""
    is_heading = [block.kind for block in find_blocks(f"**{term}**")] == ["heading"]
    return f"**{term}**" if is_heading else f"{term} \0"


def _cited(sentences: Sequence[Sentence]) -> str:
    """One citation at its end serves a whole paragraph."""
    text = "".join(s.text + " " * (s.text[-1] not in "。！？：") for s in sentences)
    return f"{text.removeprefix(': ')}\0" if text else ""


def _listed(text: str, entries: list[Block]) -> str:
    parts: list[str] = []
    runs: list[list[Block]] = []
    for block in entries:
        last = runs[-1][-1] if runs else None
        goes_on = last and (block.kind == last.kind or block.kind == "row") and last.kind
        is_fenced_off = last and re.search("```|~~~", text[last.end : block.start])
        if goes_on and block.kind != "table header" and not is_fenced_off:
            runs[-1].append(block)
        else:
            runs.append([block])
    for run in runs:
        if sum(map(reading_length, parts)) > _LONGEST_LISTING:
            return "\n\n".join([*parts, _OMITTED])
        write = {"item": _list, "code": _code, "table header": _table}.get(run[0].kind)
        parts += filter(None, [write(text, run) if write else ""])
    return "\n\n".join(parts)


def _list(text: str, items: list[Block]) -> str:
    lines = [
        f"{_marker(text, item)} {_cited(sentences)}"
        for item in items
        if (sentences := [*sentences_of(text, item)])
        and not _PAGE_NUMBER.fullmatch(sentences[0].text)
    ]
    return "\n".join(_within_limits(lines, f"- {_OMITTED}"))


def _marker(text: str, item: Block) -> str:
    written = text[item.line_start : item.start]
    if re.fullmatch(r" *(?:\d+[.)]|[-*+]) +", written):
        return written.rstrip()
    # A footnote keeps its number, by which a table refers to it.
    return f"- {written.strip(' >-*+•·●▪')}".rstrip()


def _code(text: str, lines: list[Block]) -> str:
    """A listing is never shortened, since part of a command may do something else."""
    code = restore_citations(text[lines[0].line_start : lines[-1].end])
    return f"```\n{code}\n```" if len(code) <= _LONGEST_LISTING and "```" not in code else ""


def _table(text: str, blocks: list[Block]) -> str:
    header, *rows = (
        cells_of(f"|{text[b.start : b.end].strip().removeprefix('|').removesuffix('|')}|")
        for b in blocks
    )
    # A box with one cell is how many manuals print a tip.
    if not rows or len(header) == len(rows) == 1:
        return ""
    width = max(map(len, [header, *rows]))

    def line(cells: list[str]) -> str:
        return f"| {' | '.join(cells + [''] * (width - len(cells)))} |"

    # The rows take the citation of their header, unless that is empty.
    if any(header):
        header = [f"{header[0]} \0".strip(), *header[1:]]
    else:
        rows = [[f"{row[0]} \0".strip(), *row[1:]] for row in rows]
    body = _within_limits([*map(line, rows)], line([_OMITTED]))
    return "\n".join([line(header), line(["---"] * width), *body])


def _within_limits(lines: list[str], omission: str) -> list[str]:
    size = 0
    for at, line in enumerate(lines):
        if at and (at >= _MOST_ENTRIES or size > _LONGEST_LISTING):
            return [*lines[:at], omission]
        size += reading_length(line)
    return lines
