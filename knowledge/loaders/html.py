"""Read web pages into Markdown, keeping headings, lists and tables but not styling."""

import re
import warnings
from codecs import BOM_UTF8
from collections.abc import Iterator
from email import message_from_bytes
from itertools import groupby, takewhile
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.dammit import EncodingDetector
from bs4.element import PageElement
from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]
from markdownify import MarkdownConverter

from .document import Contents, Part, as_paragraph, superscript, with_plain_line_ends
from .equations import mathml_text
from .list_numbers import format_list_number
from .plain_text import decode_text
from .tables import Merged, limit_cells, table_text

_INVISIBLE = "title, script, style, template, noscript, svg, nav, [hidden]"
_INVISIBLE += ", [style*='display:none' i], [style*='display: none' i]"
# Pages that are older than <nav> mark their navigation by these roles and classes.
_NAVIGATION = "[role=navigation], .navheader, .navfooter, .navbar, .breadcrumb, .breadcrumbs, .toc"
_STYLING = ["a", "b", "strong", "i", "em", "code", "kbd", "samp", "img", "video"]
_INLINE = {*_STYLING, "sup", "span", "font", "u"}
_LABELLED = ["label", "p", "td", "fieldset"]
_STRUCK = re.compile(r"line-through", re.IGNORECASE)
# Filings raise their footnote marks by moving them up.
_RAISED = re.compile(
    r"vertical-align: *super|(?<![\w-])top: *-(?:[2-9][\d.]*p|0?\.[2-9]\d*em)", re.I
)
_CLASS_SELECTOR = re.compile(r"\s*(\w*)\.([\w-]+)\s*")
_LIST_STYLES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_WIDEST_SPAN, _LONGEST_INLINE_DEFINITION = 100, 120


def read_html(path: Path) -> Contents:
    return html_contents(decode_html(path.read_bytes()))


def read_web_archive(path: Path) -> Contents:
    """Read a page that is saved with its pictures as one MIME message, as wikis export to Word."""
    archive = message_from_bytes(path.read_bytes().removeprefix(BOM_UTF8).lstrip())
    pages: list[Any] = [part for part in archive.walk() if part.get_content_type() == "text/html"]
    texts = (
        decode_text(page.get_payload(decode=True), page.get_content_charset()) for page in pages
    )
    return Contents([part for text in texts for part in html_contents(text).parts])


def decode_html(data: bytes) -> str:
    return decode_text(data, EncodingDetector.find_declared_encoding(data, is_html=True))


def html_contents(html: str, style_sheet: str = "") -> Contents:
    # BeautifulSoup warns about XHTML and about a page that is only a URL, but both are fine here.
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        page = BeautifulSoup(with_plain_line_ends(html), "lxml")
    title = " ".join(page.title.get_text().split()) if page.title else ""
    style_sheet += "".join(style.get_text() for style in page.find_all("style"))
    menus = [tag for tag in page.select(_NAVIGATION) if tag.name not in ("html", "body") and tag.a]
    for invisible in [*page.select(_INVISIBLE), *menus]:
        invisible.extract()
    _write_out_marks(page, style_sheet)
    for table in page.find_all("table"):
        if table.find("table") or (table.find(_HEADINGS) and table.find("p") and not table.th):
            _flatten_layout_table(table)
    for definitions in page.find_all("dl"):
        _write_out_terms(page, definitions)
    converter = _Converter(
        strip=_STYLING,
        heading_style="atx",
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        wrap=True,
        wrap_width=None,
    )
    text = converter.convert_soup(page).replace("\xa0", " ").replace("\xad", "")
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.split("\n")))
    return Contents([Part(text.strip(), unit="heading", heading=title)], title=title)


def _write_out_terms(page: BeautifulSoup, definitions: Tag) -> None:
    """Put a term in one line with a short definition, and as a heading over a long one."""
    terms: list[Tag] = []
    for entry in definitions.find_all(["dt", "dd"]):
        if entry.find_parent("dl") is not definitions:  # It is in a list within this one.
            continue
        if entry.name == "dt":
            for line_break in entry.find_all("br"):
                line_break.replace_with(", ")
            terms.append(entry)
        elif terms:
            term = ", ".join(" ".join(one.extract().get_text().split()) for one in terms)
            if len(entry.get_text().strip()) > _LONGEST_INLINE_DEFINITION:
                entry.insert(0, page.new_tag("h6", string=term))
            else:
                (entry.find("p") or entry).insert(0, f"{term.rstrip(':：')}: ")
            terms = []
        entry.name = "div"


def _styled(page: BeautifulSoup, style_sheet: str, look: re.Pattern[str]) -> list[Tag]:
    """Find the tags that have a look by their own style, or by a rule for one of their classes."""
    rules = re.sub(r"(?s)/\*.*?(?:\*/|$)", "", style_sheet).split("}")
    classes = {
        found.groups()
        for *_, selectors, body in (f"{{{rule}".split("{") for rule in rules)
        if look.search(body)
        for found in map(_CLASS_SELECTOR.fullmatch, selectors.split(","))
        if found
    }
    return [
        tag
        for tag in page.find_all(True)
        if look.search(str(tag.get("style", "")))
        or any({("", name), (tag.name, name)} & classes for name in tag.get("class") or ())
    ]


def _write_out_marks(page: BeautifulSoup, style_sheet: str) -> None:
    """Turn into text what a browser shows by other means, and drop what is struck through."""
    for struck in [*page.select("s, del, strike"), *_styled(page, style_sheet, _STRUCK)]:
        # A struck row or cell keeps its place, so that the others stay in their columns.
        for holder in struck.find_all(["td", "th"]) or [struck]:
            holder.string = " "
        if struck.name in ("s", "del", "strike"):
            struck.name = "span"
    lifted = [tag for tag in _styled(page, style_sheet, _RAISED) if tag.name in _INLINE]
    _mark_raised_text(page, [*page.select("sup"), *lifted])
    for equation in page.find_all("math"):
        equation.replace_with(f" {mathml_text(etree.HTML(str(equation)).find('.//math'))} ")
    for box in page.select("input[type=checkbox i], input[type=radio i]"):
        # Pages also use checkboxes as hidden switches for menus, and those stand beside no words.
        beside = (box.previous_sibling, box.next_sibling)
        if box.find_parent(_LABELLED) or any(isinstance(s, str) and s.strip() for s in beside):
            box.replace_with("☑ " if box.has_attr("checked") else "☐ ")
    for numbered in page.select("ol[type]"):
        if style := _LIST_STYLES.get(str(numbered["type"])):
            start = str(numbered.get("start", ""))
            items = numbered.find_all("li", recursive=False)
            for number, item in enumerate(items, int(start) if start.isdecimal() else 1):
                item.insert(0, f"{format_list_number(number, style)}. ")
            numbered.name = "ul"


def _mark_raised_text(page: BeautifulSoup, tags: list[Tag]) -> None:
    """An editor may divide an exponent anywhere, so the pieces that touch are marked as one."""
    raised = {id(text) for tag in tags for text in tag.strings}
    pieces = [*page.strings] if raised else []
    for (is_raised, _), alike in groupby(
        pieces, lambda text: (id(text) in raised, _block_of(text))
    ):
        if is_raised:
            first, *others = alike
            first.replace_with(superscript("".join([first, *others])))
            for other in others:
                other.extract()


def _block_of(text: PageElement) -> int:
    return id(next((tag for tag in text.parents if tag.name not in _INLINE), None))


def _flatten_layout_table(table: Tag) -> None:
    parts = table.find_all(["thead", "tbody", "tfoot", "tr", "td", "th"])
    for tag in [table, *(part for part in parts if part.find_parent("table") is table)]:
        tag.name = "div"


class _Converter(MarkdownConverter):
    def convert_p(self, el: Tag, text: str, parent_tags: Any) -> str:
        paragraph = super().convert_p(el, text, parent_tags)  # pyright: ignore[reportAttributeAccessIssue]
        return paragraph if el.find(["pre", *_HEADINGS]) else as_paragraph(paragraph)

    def convert_table(self, el: Tag, text: str, parent_tags: Any) -> str:
        """Replace markdownify's version, which ignores `rowspan` and so misaligns columns."""
        for boundary in el.find_all(["br", "p", "div", "li", *_HEADINGS]):
            boundary.insert_before(" ")
            boundary.insert_after(" ")
        if not el.find(["td", "th"]):
            return f"\n\n{text}\n\n"
        header_rows = len([*takewhile(lambda row: row.th and not row.td, el.find_all("tr"))])
        caption = " ".join(el.caption.get_text().split()) if el.caption else ""
        return f"\n\n{caption}\n\n{table_text(_grid(el), header_rows)}\n\n"


def _grid(table: Tag) -> Iterator[list[str]]:
    from_above: dict[int, tuple[str, int]] = {}  # Each column maps to (text, last row spanned).
    count = 0
    for at, row in enumerate(table.find_all("tr")):
        cells = {column: text for column, (text, last) in from_above.items() if at <= last}
        column = 0
        for cell in row.find_all(["td", "th"]):
            while column in cells:
                column += 1
            width, height = min(_span(cell, "colspan"), _WIDEST_SPAN), _span(cell, "rowspan")
            text = Merged(cell.get_text()) if width * height > 1 else cell.get_text()
            for _ in range(width):
                cells[column] = text
                from_above[column] = (text, at + height - 1)
                column += 1
        limit_cells(count := count + len(cells))
        yield [cells.get(column, "") for column in range(max(cells, default=-1) + 1)]


def _span(cell: Tag, attribute: str) -> int:
    given = str(cell.get(attribute, "")).strip()
    return max(int(given), 1) if given.isdecimal() else 1
