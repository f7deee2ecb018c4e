"""Follow an RTF document's control words, and collect the blocks that it shows."""

import re
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

from ..blocks import Block, part_of
from ..document import EMBEDDED_OBJECTS, Contents
from ..equations import MATH, equation_text
from ..runs import LEAST_RISE, Run, shown_text
from ..symbols import as_drawn
from .fonts import Fonts
from .syntax import DEEPEST_GROUP, Group, Word, parse
from .tables import RowLayout, Table

_CHARACTERS = {"line": "\n", "_": "-", "emdash": "—", "endash": "–", "bullet": "•"}
_CHARACTERS |= {"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"}
_CHARACTERS |= dict.fromkeys(("tab", "~", "emspace", "enspace", "qmspace", "page", "column"), " ")
_PARAGRAPH_ENDS = ("par", "sect", "\n", "\r")
_STRIKES = {"strike", "striked"}
_REMOVALS = {*_STRIKES, "v", "deleted", "mvfrom"}
_NOT_SHOWN = re.compile(
    r"(font|color|file|rev|list|listoverride)(tbl|table)|stylesheet|info|(header|footer)[lrf]?"
    r"|pict|nonshppict|nonesttables|annotation|xe|tc|pn|fldinst|mmathPict"
)
_DRAWINGS = ("shp", "shpgrp", "do")
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL\s+(\d{1,5})(?:.*\\f\s*"([^"]+)")?')
_NO_RESULT = 25  # A form field with this result shows its default.


def read_rtf(path: Path) -> Contents:
    document = parse(path.read_bytes())
    shared = _Document(document)
    blocks = _Story(shared).read(document, _Format())
    notes = [Block(f"{number}. {text}") for number, text in enumerate(shared.notes, 1)]
    has_objects = any(document.find("objdata"))
    return Contents([part_of(blocks + notes)], EMBEDDED_OBJECTS if has_objects else "")


@dataclass
class _Format:
    """The formatting that is in force. It ends with the group in which it was set."""

    font: int | None = None
    wide_font: int | None = None  # This font is for characters of two bytes.
    is_wide: bool = False
    removals: frozenset[str] = frozenset()
    is_raised: bool = False
    heading: int = 0
    list_depth: int = 1
    table_depth: int = 0
    is_nested_layout: bool = False

    def apply(self, word: Word, heading_styles: dict[int | None, int]) -> None:
        name, number = word
        if name in _REMOVALS:
            self.removals = self.removals - {name} if number == 0 else self.removals | {name}
        elif name in ("super", "up", "sub", "dn", "nosupersub"):
            self.is_raised = (name == "super" and number != 0) or (
                name == "up" and (number is None or number >= LEAST_RISE)
            )
        elif name in ("loch", "hich", "dbch"):
            self.is_wide = name == "dbch"
        elif name in ("f", "af") and self.is_wide:
            self.wide_font = number
        elif name == "f":
            self.font = number
        elif name == "plain":
            self.font = self.wide_font = None
            self.removals, self.is_raised, self.is_wide = frozenset(), False, False
        elif name == "pard":
            self.heading, self.list_depth, self.table_depth = 0, 1, 0
        elif name == "s":
            self.heading = heading_styles.get(number, 0)
        elif name == "outlinelevel":
            self.heading = (number or 0) + 1 if (number or 0) in range(9) else 0
        elif name == "ilvl":
            self.list_depth = min(number or 0, 8) + 1
        elif name == "intbl":
            self.table_depth = max(self.table_depth, 1)
        elif name == "itap":
            self.table_depth = min(max(number or 0, 0), DEEPEST_GROUP)
        elif name == "nesttableprops":
            self.is_nested_layout = True


class _Document:
    def __init__(self, document: Group) -> None:
        self.fonts = Fonts(document)
        self.notes: list[str] = []
        self.heading_styles: dict[int | None, int] = {}
        for style in (style for sheet in document.find("stylesheet") for style in sheet.groups):
            name = b"".join(item for item in style if isinstance(item, bytearray))
            found = re.match(rb"(?i)\s*(?:heading ([1-9])|title)[,;]", name)
            if found and "s" in style.settings:
                self.heading_styles[style.settings["s"]] = int(found[1] or 1)


class _Story:
    """One flow of text: the body, a footnote or a text box."""

    def __init__(self, document: _Document) -> None:
        self._document = document
        self._blocks: list[Block] = []
        self._tables: list[Table] = []  # These are open, the outermost first.
        self._layouts = {False: RowLayout(), True: RowLayout()}  # A nested table has the second.
        self._runs: list[Run] = []
        self._label = ""
        self._boxes: list[Block] = []  # These follow the paragraph that they are anchored in.

    def read(self, group: Group, format: _Format) -> list[Block]:
        self._end_paragraph(self._read_items(group, format), 0)
        return self._blocks

    def _read_items(self, group: Group, outer: _Format) -> _Format:
        format = copy(outer)
        for item in group:
            if isinstance(item, Group):
                self._read_group(item, format)
            elif isinstance(item, Word):
                self._follow(item, format)
            else:
                self._add(self._decode(item, format), format)
        return format

    def _read_group(self, group: Group, format: _Format) -> None:
        name = group.name
        if name in ("listtext", "pntext"):
            self._label = self._text_of(group, format)
        elif name in ("footnote", *_DRAWINGS) and format.removals:
            return
        elif name == "footnote":
            self._document.notes.append(self._text_of(group, _Format()))
            self._runs.append(Run(f"[{len(self._document.notes)}]"))
        elif name in _DRAWINGS:
            for box in [*group.find("shptxt")] or group.find("dptxbxtext"):
                self._boxes += _Story(self._document).read(box, _Format())
        elif name == "field" and (text := self._field_text(group)):
            self._add(text, format)
        elif name == "upr":  # The text is given twice, and this is its Unicode form.
            for text_in_unicode in group.find("ud"):
                self._read_items(text_in_unicode, format)
        elif name == "mmath":
            equation = etree.Element(f"{MATH}oMath")
            self._build_equation(group, equation, format)
            self._add(f" {equation_text(equation)} ", format)
        elif name == "nesttableprops" or not (
            group[:1] == [Word("*")] or _NOT_SHOWN.fullmatch(name)
        ):
            self._read_items(group, format)

    def _follow(self, word: Word, format: _Format) -> None:
        name = word.name
        if name in _CHARACTERS:
            self._add(_CHARACTERS[name], format)
        elif name in _PARAGRAPH_ENDS:
            self._end_paragraph(format, format.table_depth)
        elif name in ("cell", "nestcell"):
            self._end_paragraph(format, 1 if name == "cell" else max(format.table_depth, 2))
            self._tables[-1].end_cell()
        elif name in ("row", "nestrow"):
            if name == "row":
                self._blocks_at(1)
            if self._tables:
                self._tables[-1].end_row(self._layouts[name == "nestrow"])
        elif name == "trowd":
            self._layouts[format.is_nested_layout] = RowLayout()
        elif name.startswith(("cl", "tr", "cellx")):
            self._layouts[format.is_nested_layout].apply(word)
        else:
            format.apply(word, self._document.heading_styles)

    def _decode(self, text: bytearray | str, format: _Format) -> str:
        is_wide = format.is_wide and format.wide_font is not None
        return self._document.fonts.decode(text, format.wide_font if is_wide else format.font)

    def _add(self, text: str, format: _Format) -> None:
        if format.removals <= _STRIKES:
            self._runs.append(Run(text, bool(format.removals), format.is_raised))

    def _end_paragraph(self, format: _Format, table_depth: int) -> None:
        # A character beyond the first 65,536 arrives as two halves.
        halves = shown_text(self._runs).encode("utf-16", errors="surrogatepass")
        text, label = halves.decode("utf-16", errors="replace"), self._label
        is_bullet = len(label) == 1 and (label == "o" or not label.isalnum()) and label not in "☐☑☒"
        blocks = self._blocks_at(table_depth)
        if text.strip():
            text = text if is_bullet else f"{label} {text}".strip()
            if format.heading:
                blocks.append(Block(text, "heading", format.heading))
            else:
                blocks.append(
                    Block(text, "bullet", format.list_depth) if is_bullet else Block(text)
                )
        blocks += self._boxes
        self._runs, self._label, self._boxes = [], "", []

    def _blocks_at(self, table_depth: int) -> list[Block]:
        """Finish or begin tables until this many are open, and return where text now goes."""
        while len(self._tables) > table_depth:
            finished = self._tables.pop().finish()
            (self._tables[-1].blocks if self._tables else self._blocks).extend(finished)
        self._tables += [Table() for _ in range(table_depth - len(self._tables))]
        return self._tables[-1].blocks if self._tables else self._blocks

    def _text_of(self, group: Group, format: _Format) -> str:
        blocks = _Story(self._document).read(group, format)
        return " ".join(block.text for block in blocks).strip()

    def _field_text(self, field: Group) -> str:
        """Write the fields that store no result: symbols, checkboxes and drop-down lists."""
        instruction = next(field.find("fldinst"), Group())
        code = self._text_of(instruction, _Format())
        if found := _SYMBOL_FIELD.match(code):
            return as_drawn(chr(int(found[1])), found[2] or "Symbol")
        for form in instruction.find("formfield"):
            settings = {name: n for one in [form, *form.groups] for name, n in one.settings.items()}
            result = settings.get("ffres", _NO_RESULT)
            result = (settings.get("ffdefres") if result == _NO_RESULT else result) or 0
            if "FORMCHECKBOX" in code:
                return "☑ " if result else "☐ "
            choices = [self._text_of(choice, _Format()) for choice in form.find("ffl")]
            return "".join(choices[result : result + 1])
        return ""

    def _build_equation(self, group: Group, parent: Any, outer: _Format) -> None:
        """RTF names the parts of an equation as Word does, with an `m` in front."""
        format = copy(outer)
        for item in group:
            if isinstance(item, Word):
                format.apply(item, {})
            elif not isinstance(item, Group):
                text = self._decode(item, format).encode(errors="replace").decode()
                etree.SubElement(parent, f"{MATH}t").text = text
                parent.set(f"{MATH}val", text.strip())
            elif not item.name.startswith("m"):
                self._build_equation(item, parent, format)
            elif not _NOT_SHOWN.fullmatch(item.name):
                self._build_equation(item, etree.SubElement(parent, MATH + item.name[1:]), format)
