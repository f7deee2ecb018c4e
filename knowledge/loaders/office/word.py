"""Read Word files. What mammoth would drop is first rewritten as ordinary text."""

from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import mammoth
from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

from ..document import Contents
from ..equations import MATH, equation_text
from ..html import html_contents
from ..packages import open_package, parse_xml, prefer_modern_markup
from .word_styles import Numbering, Styles, W

_TEXT_PARTS = ("word/document.xml", "word/footnotes.xml", "word/endnotes.xml")
_MOST_COLUMNS = 63  # This is the limit in Word.


def read_docx(path: Path) -> Contents:
    rewritten = BytesIO()
    with ZipFile(open_package(path)) as package, ZipFile(rewritten, "w") as copy:
        styles = Styles(parse_xml(package, "word/styles.xml"))
        numbering = Numbering(parse_xml(package, "word/numbering.xml"), styles)
        for name in dict.fromkeys(package.namelist()):
            if name in _TEXT_PARTS:
                copy.writestr(name, _as_shown(parse_xml(package, name), styles, numbering))
            else:
                copy.writestr(name, package.read(name) if name.endswith((".xml", ".rels")) else b"")
    converted = mammoth.convert_to_html(
        rewritten,
        style_map="p[style-name='Title'] => h1:fresh",
        include_embedded_style_map=False,
        convert_image=lambda image: [],
    )
    return html_contents(converted.value)


def _as_shown(root: Any, styles: Styles, numbering: Numbering) -> bytes:
    prefer_modern_markup(root)
    for box in reversed([*root.iter(f"{W}txbxContent")]):
        anchor = next(box.iterancestors(f"{W}p"))
        for block in reversed(box):
            anchor.addnext(block)
    for equation in [*root.iter(f"{MATH}oMathPara"), *root.iter(f"{MATH}oMath")]:
        text = " ".join(equation_text(equation).split())
        equation.getparent().replace(equation, _run(f" {text} "))
    for run in [*root.iter(f"{W}r")]:
        if styles.is_struck_or_hidden(run):
            run.getparent().replace(run, _run(" "))
    for late_start in [*root.iterfind(f".//{W}trPr/{W}gridBefore")]:
        # A row can start in a later column, and its cells must stay under their headings.
        for _ in range(min(int(late_start.get(f"{W}val", 0)), _MOST_COLUMNS)):
            late_start.getparent().addnext(etree.Element(f"{W}tc"))
    for paragraph in root.iter(f"{W}p"):
        if label := numbering.take_label(paragraph):
            paragraph.insert(1, _run(f"{label} "))
    return etree.tostring(root)


def _run(text: str) -> Any:
    run = etree.Element(f"{W}r")
    etree.SubElement(run, f"{W}t").text = text
    return run
