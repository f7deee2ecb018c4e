"""Turn checked Markdown into the paragraphs, lists and tables of a Word document."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import chain
from typing import Any

from docx.document import Document
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from ..text.citations import restore_citations, with_plain_citations, without_citations
from ..text.layout import find_sentences
from ..verify.claims import UNSUPPORTED_MARK
from .labels import Labels
from .word_markup import paragraph, run, storable, tag
from .word_notes import Notes
from .word_styles import INDENT
from .word_tables import parts_of, table

# Control characters, which no Word file can hold, carry the marks through the Markdown parser.
_OPEN, _CLOSE, _EXPLAIN = "\x01", "\x02", "\x03"
_MARKS = rf"{_OPEN}(?P<open>\d+) | ?(?P<close>[{_CLOSE}{_EXPLAIN}])"
_IN_CODE = re.compile(_MARKS)
_IN_PROSE = re.compile(rf"{_MARKS}|(?P<cites>(?: ?\[(?:\d{{1,9}}|\?)\])+)")
_LOOKS = {"strong": ("b", "bCs"), "em": ("i", "iCs"), "s": ("strike",)}
_DEEPEST_LIST, _LOWEST_HEADING = 8, 6


class Body:
    """Adds to the end of a document."""

    def __init__(
        self, document: Document, evidence: Sequence[Mapping[str, Any]], labels: Labels
    ) -> None:
        self.notes = Notes(document, evidence)
        self._document = document
        self._labels = labels
        self._claims: Sequence[Mapping[str, Any]] = ()
        self._doubt: Mapping[str, Any] | None = None
        self._marked: list[Any] = []
        self._explanations: list[tuple[Mapping[str, Any], list[Any]]] = []
        self._levels: dict[str, int] = {}

    def add_plain(self, text: str, style: str) -> None:
        self._add(paragraph(style, run(restore_citations(text))))

    def add_key(self, verdicts: Set[str]) -> None:
        shown = [verdict for verdict in ("unsupported", "unverified") if verdict in verdicts]
        samples = [[run("  "), run(getattr(self._labels, v), v.title())] for v in shown]
        if samples:
            self._add(paragraph("Remark", run(self._labels.key.strip()), *chain(*samples)))

    def add_bullets(self, texts: Iterable[str]) -> None:
        bullets = self._new_list(0, start=None)
        for text in texts:
            self._add(_item(bullets, 0, [run(" ".join(text.split()))]))

    def add_sources(self) -> None:
        """List the sources under their notes' numbers, for a note that is on an earlier page."""
        if self.notes.cited:
            self.add_plain(self._labels.sources, "Heading1")
            numbers = self._new_list(0, start=1)
            for cited in self.notes.cited:
                self._add(_item(numbers, 0, self.notes.source(cited, self._document.part)))

    def add_markdown(self, text: str, claims: Sequence[Mapping[str, Any]], level: int) -> None:
        """The text's highest headings get `level`. Links, images and HTML stay as typed."""
        parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 100})
        parser.enable(["table", "strikethrough"])
        parser.disable(["link", "image", "autolink", "reference", "entity"])
        tree = Node(parser.parse(_with_doubts_marked(text, claims)))
        headings = sorted({node.tag for node in tree.walk() if node.type == "heading"})
        self._levels = {h: min(at, _LOWEST_HEADING) for at, h in enumerate(headings, level)}
        self._claims = claims
        self._add_blocks(tree.children, "Normal", 0)
        self._add_comments()

    def _add(self, block: Any) -> None:
        self._document.element.body.sectPr.addprevious(block)

    def _add_blocks(self, nodes: Sequence[Node], style: str, depth: int) -> None:
        for node in nodes:
            if node.type == "heading":
                self._add(paragraph(f"Heading{self._levels[node.tag]}", *self._runs(node)))
            elif node.type == "blockquote":
                self._add_blocks(node.children, "Quote", depth)
            elif node.type in ("bullet_list", "ordered_list"):
                self._add_list(node, min(depth, _DEEPEST_LIST))
            elif node.type == "table":
                self._add_table(node)
            elif node.type in ("fence", "code_block"):
                code = self._pieces(node.content.rstrip("\n"), _IN_CODE, None, ())
                self._add(paragraph("SourceCode", *code, *self._marks_in(node.info)))
            elif node.type == "paragraph":
                self._add(block := paragraph(style, *self._runs(node)))
                if node.next_sibling and node.next_sibling.type != "paragraph":
                    block.pPr.append(tag("keepNext"))
                if depth:
                    block.pPr.append(tag("ind", left=INDENT * depth))

    def _add_list(self, node: Node, depth: int) -> None:
        start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
        numbering = self._new_list(depth, start)
        for item in node.children:
            has_text = bool(item.children) and item.children[0].type == "paragraph"
            self._add(_item(numbering, depth, self._runs(item.children[0]) if has_text else []))
            self._add_blocks(item.children[has_text:], "ListParagraph", depth + 1)

    def _new_list(self, depth: int, start: int | None) -> int:
        """Each list has a definition of its own, or Word would count on from the one before."""
        definitions = self._document.part.numbering_part.element
        id = len(definitions) // 2 + 1
        levels = [
            tag(
                "lvl",
                tag("start", val=start if at == depth and start is not None else 1),
                tag("numFmt", val="bullet" if start is None else "decimal"),
                tag("lvlText", val="•–"[at % 2] if start is None else f"%{at + 1}."),
                tag("lvlJc", val="left"),
                tag("pPr", tag("ind", left=INDENT * (at + 1), hanging=INDENT)),
                ilvl=at,
            )
            for at in range(_DEEPEST_LIST + 1)
        ]
        definitions.insert(id - 1, tag("abstractNum", *levels, abstractNumId=id))
        definitions.append(tag("num", tag("abstractNumId", val=id), numId=id))
        return id

    def _add_table(self, node: Node) -> None:
        header, *rows = [row.children for group in node.children for row in group.children]
        said, *texts = [
            [_IN_CODE.sub("", cell.children[0].content) for cell in row] for row in [header, *rows]
        ]
        has_header = any(said) or not rows
        for columns in parts_of(said, texts):
            # Word shows no footnote for a row that repeats, so the header's go under the table.
            names = [self._runs(header[column.at], cites=False) for column in columns]
            cells = [[self._runs(row[column.at]) for column in columns] for row in rows]
            self._add(table(columns, [names] * has_header + cells, has_header))
            marks = self._marks_in(" ".join(said))
            self._add(paragraph("Remark", *([run(self._labels.sources), *marks] if marks else [])))

    def _marks_in(self, text: str) -> list[Any]:
        cited = re.findall(r"\[(\d{1,9}|\?)\]", text)
        return self.notes.marks([0 if number == "?" else int(number) for number in cited])

    def _runs(self, node: Node, looks: tuple[str, ...] = (), cites: bool = True) -> list[Any]:
        if node.type == "text":
            text = node.content if cites else _IN_PROSE.sub(_unless_citation, node.content)
            return self._pieces(text, _IN_PROSE, None, looks)
        if node.type == "code_inline":
            return self._pieces(node.content, _IN_CODE, "InlineCode", looks)
        if node.type in ("softbreak", "hardbreak"):
            return [run("\n")]
        looks = (*{*looks, *_LOOKS.get(node.type, ())},)
        return [one for child in node.children for one in self._runs(child, looks, cites)]

    def _pieces(
        self, text: str, marks: re.Pattern[str], style: str | None, looks: tuple[str, ...]
    ) -> list[Any]:
        runs, done = [], 0
        for found in marks.finditer(text):
            runs += self._words(text[done : found.start()], style, looks)
            done = found.end()
            if found.lastgroup == "cites":
                runs += self._marks_in(found[0])
            elif found.lastgroup == "open":
                self._doubt, self._marked = self._claims[int(found["open"])], []
            else:
                if self._doubt and self._marked and found["close"] == _EXPLAIN:
                    self._explanations.append((self._doubt, self._marked))
                self._doubt = None
        return runs + self._words(text[done:], style, looks)

    def _words(self, words: str, style: str | None, looks: tuple[str, ...]) -> list[Any]:
        if not words:
            return []
        look = self._doubt["verdict"].title() if self._doubt else style
        self._marked.append(piece := run(restore_citations(words), look, looks))
        return [piece]

    def _add_comments(self) -> None:
        """The key gives the reason for a paraphrase, which is the same for each."""
        while self._explanations:
            claim, runs = self._explanations.pop(0)
            if claim["verdict"] == "unsupported":
                reason = storable(self.notes.named_in(claim["reason"]))
                comment = self._document.comments.add_comment(reason, author="rolegraph")
                runs[0].insert_comment_range_start_above(comment.comment_id)
                runs[-1].insert_comment_range_end_and_reference_below(comment.comment_id)


def _unless_citation(found: re.Match[str]) -> str:
    return "" if found["cites"] else found[0]


def _item(numbering: int, depth: int, runs: list[Any]) -> Any:
    item = paragraph("ListParagraph", *runs)
    item.pPr.append(tag("numPr", tag("ilvl", val=depth), tag("numId", val=numbering)))
    return item


def _key(sentence: str) -> str:
    return "".join(without_citations(storable(sentence)).split())


def _with_doubts_marked(text: str, claims: Sequence[Mapping[str, Any]]) -> str:
    text = with_plain_citations(storable(text.replace(UNSUPPORTED_MARK, "")))
    waiting: dict[str, list[int]] = {}
    for at, claim in enumerate(claims):
        waiting.setdefault(_key(claim["claim"]), []).append(at)
    parts, done = [], 0
    for sentence in find_sentences(text.replace("[?]", "[0]")):
        same = waiting.get(_key(sentence.text))
        if same and claims[at := same.pop(0)]["verdict"] != "supported":
            words = text[sentence.start : sentence.end]
            is_row = sentence.kind in ("row", "table header")
            cells = re.split(r"(?<!\\)\|", words) if is_row else [words]
            marked = "|".join(
                f"{_OPEN}{at} {c.strip()} {_CLOSE}" if c.strip() else c for c in cells
            )
            parts += [text[done : sentence.start], _EXPLAIN.join(marked.rsplit(_CLOSE, 1))]
            done = sentence.end
    return "".join(parts) + text[done:]
