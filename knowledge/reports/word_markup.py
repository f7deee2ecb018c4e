"""Build the elements of a Word file. Text goes in only as the text of a run."""

import re
from collections.abc import Iterable
from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn

_BREAKS = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def storable(text: str) -> str:
    """Drop the characters that XML forbids, since one of them makes Word refuse the file."""
    return _NOT_IN_XML.sub("", _BREAKS.sub("\n", text))


def tag(name: str, /, *children: Any, **attributes: object) -> Any:
    """Return a `w:` element. Children that are `None` are left out."""
    named = {qn(f"w:{key}"): str(value) for key, value in attributes.items()}
    element = OxmlElement(f"w:{name}", named)
    element.extend(child for child in children if child is not None)
    return element


def run(text: str, style: str | None = None, looks: Iterable[str] = ()) -> Any:
    """`looks` are switches such as `b` and `i`, which the schema wants in alphabetical order."""
    element = tag("r", tag("rPr", tag("rStyle", val=style) if style else None))
    element.rPr.extend(map(tag, sorted(looks)))
    element.text = storable(text)
    return element


def paragraph(style: str, *runs: Any) -> Any:
    return tag("p", tag("pPr", tag("pStyle", val=style)), *runs)


def field(instruction: str, shown: Any) -> Any:
    """Return text that Word can work out again, such as a page's number."""
    return tag("fldSimple", shown, instr=f" {instruction} ")
