"""Read Word files. What mammoth would drop is first rewritten as ordinary text."""

import re
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import mammoth
from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

from ..document import EMBEDDED_OBJECTS, Contents
from ..equations import MATH, equation_text
from ..html import html_contents
from ..packages import open_package, parse_xml, prefer_modern_markup
from ..symbols import as_drawn
from .word_styles import Look, Numbering, Styles, W

_TEXT_PARTS = ("word/document.xml", "word/footnotes.xml", "word/endnotes.xml")
_MOST_COLUMNS = 63  # This is the limit in Word.
_OBJECT_MARK = "\ufffc"
_LINK_FROM_NOTE = re.compile(r'<a href="#(?:foot|end)note-ref-[^"]*">↑</a>')


def read_docx(path: Path) -> Contents:
    rewritten, has_objects = BytesIO(), False
    with ZipFile(open_package(path)) as package, ZipFile(rewritten, "w") as copy:
        styles = Styles(parse_xml(package, "word/styles.xml"))
        numbering = Numbering(parse_xml(package, "word/numbering.xml"), styles)
        for name in dict.fromkeys(package.namelist()):
            if name in _TEXT_PARTS:
                root = parse_xml(package, name)
                copy.writestr(name, _as_shown(root, styles, numbering))
                has_objects |= root.find(".//{*}OLEObject") is not None
            else:
                copy.writestr(name, package.read(name) if name.endswith((".xml", ".rels")) else b"")
    converted = mammoth.convert_to_html(
        rewritten,
        style_map="p[style-name='Title'] => h1:fresh",
        include_embedded_style_map=False,
        convert_image=lambda image: [],
    )
    contents = html_contents(_LINK_FROM_NOTE.sub("", converted.value))
    return Contents(contents.parts, EMBEDDED_OBJECTS if has_objects else "")


def _as_shown(root: Any, styles: Styles, numbering: Numbering) -> bytes:
    prefer_modern_markup(root)
    # A simple field, such as a cross-reference or a caption's number, holds the text that it shows.
    etree.strip_tags(root, f"{W}fldSimple")
    for box in reversed([*root.iter(f"{W}txbxContent")]):
        anchor = next(box.iterancestors(f"{W}p"))
        for block in reversed(box):
            anchor.addnext(block)
    for equation in [*root.iter(f"{MATH}oMathPara"), *root.iter(f"{MATH}oMath")]:
        text = " ".join(equation_text(equation).split())
        equation.getparent().replace(equation, _run(f" {text} "))
    for run in [*root.iter(f"{W}r")]:
        _apply_look(run, styles.look(run))
    for choices in [*root.iter(f"{W}ddList")]:
        next(choices.iterancestors(f"{W}r")).addprevious(_run(_chosen(choices)))
    for late_start in [*root.iterfind(f".//{W}trPr/{W}gridBefore")]:
        # A row can start in a later column, and its cells must stay under their headings.
        for _ in range(min(int(late_start.get(f"{W}val", 0)), _MOST_COLUMNS)):
            late_start.getparent().addnext(etree.Element(f"{W}tc"))
    for paragraph in root.iter(f"{W}p"):
        label = numbering.take_label(paragraph)
        if label and any((text.text or "").strip() for text in paragraph.iter(f"{W}t")):
            paragraph.insert(1, _run(f"{label} "))
        if level := styles.heading_level(paragraph):
            _set(paragraph, "pPr", "pStyle", f"Heading{level}")
    return etree.tostring(root)


def _apply_look(run: Any, look: Look) -> None:
    if look.is_hidden or look.is_struck:
        run.getparent().replace(run, _run("" if look.is_hidden else " "))
        return
    # A note's mark is raised already, and is written in brackets.
    if look.is_raised and run.find(f"{W}t") is not None:
        _set(run, "rPr", "vertAlign", "superscript")
    for text in run.iterchildren(f"{W}t"):
        text.text = as_drawn(text.text or "", look.font).replace(_OBJECT_MARK, " ")
    if run.find(f"{W}object") is not None:
        etree.SubElement(run, f"{W}t").text = " "


def _chosen(choices: Any) -> str:
    """Return the entry that a form's drop-down list shows."""
    marks = [*choices.iterchildren(f"{W}result"), *choices.iterchildren(f"{W}default")]
    at = int(marks[0].get(f"{W}val", 0)) if marks else 0
    return "".join(one.get(f"{W}val", "") for one in choices.findall(f"{W}listEntry")[at : at + 1])


def _set(element: Any, group: str, name: str, value: str) -> None:
    if (properties := element.find(W + group)) is None:
        element.insert(0, properties := etree.Element(W + group))
    # mammoth heeds the first setting of each name.
    properties.insert(0, etree.Element(W + name, {f"{W}val": value}))


def _run(text: str) -> Any:
    run = etree.Element(f"{W}r")
    etree.SubElement(run, f"{W}t").text = text
    return run
