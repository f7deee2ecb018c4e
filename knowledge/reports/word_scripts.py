"""Tell Word which text runs from right to left, and which is East Asian. It does not guess."""

import re
from copy import deepcopy
from typing import Any
from unicodedata import bidirectional

from docx.oxml.ns import qn

from ..text.scripts import CJK
from .labels import RIGHT_TO_LEFT
from .word_markup import tag

_EAST_ASIAN = re.compile(f"[{CJK}]")
_DIRECTIONS = {"L": "L", "R": "R", "AL": "R", "EN": "0"}
# These match in a string of directions. Spaces and punctuation go with the text around them.
_AGAINST = {True: re.compile(r"L(?:[^R]*[L0])?"), False: re.compile(r"R(?:[^L]*R)?")}
_AFTER_BIDI = ("w:spacing", "w:ind", "w:jc")


def mark_scripts(root: Any, language: str) -> None:
    for table in root.iter(qn("w:tbl")):
        if _reads_leftwards(table, language):
            table.tblPr.get_or_add_bidiVisual()
    for paragraph in root.iter(qn("w:p")):
        table = next(paragraph.iterancestors(qn("w:tbl")), None)
        is_code = paragraph.style == "SourceCode"
        if table is not None:
            leftwards = table.tblPr.bidiVisual is not None
        else:
            leftwards = not is_code and _reads_leftwards(paragraph, language)
        if leftwards:
            paragraph.pPr.insert_element_before(tag("bidi"), *_AFTER_BIDI)
        # A line that is all English keeps its own order, and only starts at the other margin.
        has_rtl = "R" in _directions_in(paragraph)
        for run in [*paragraph.iter(qn("w:r"))]:
            if _EAST_ASIAN.search(run.text):
                # Quotation marks and dashes would otherwise be drawn in the Latin font.
                run.get_or_add_rPr().get_or_add_rFonts().set(qn("w:hint"), "eastAsia")
            if has_rtl:
                _split_by_direction(run, leftwards)


def _directions(text: str) -> str:
    return "".join(_DIRECTIONS.get(bidirectional(character), " ") for character in text)


def _directions_in(block: Any) -> str:
    return _directions("".join(text.text or "" for text in block.iter(qn("w:t"))))


def _reads_leftwards(block: Any, language: str) -> bool:
    """In a right-to-left document, only a table that is all in another script runs rightwards."""
    directions = _directions_in(block)
    if language in RIGHT_TO_LEFT:
        return "R" in directions or "L" not in directions or block.tag != qn("w:tbl")
    return directions.count("R") > directions.count("L")


def _split_by_direction(run: Any, leftwards: bool) -> None:
    text = run.text
    against = _AGAINST[leftwards].finditer(_directions(text))
    cuts = [0, *(cut for found in against for cut in found.span()), len(text)]
    if len(cuts) == 2:
        if leftwards:
            run.get_or_add_rPr().get_or_add_rtl()
        return
    for at in range(len(cuts) - 1):
        if piece := text[cuts[at] : cuts[at + 1]]:
            run.addprevious(copy := deepcopy(run))
            copy.text = piece
            if leftwards != bool(at % 2):
                copy.get_or_add_rPr().get_or_add_rtl()
    run.getparent().remove(run)
