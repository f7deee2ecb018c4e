"""Open a PDF, and read each page from its text layer or else by OCR."""

from collections import defaultdict
from contextlib import closing
from pathlib import Path
from threading import Lock

import pypdfium2
from pypdfium2 import PdfDocument, PdfPage, raw

from ..document import Contents, UnreadableError, list_some
from ..heartbeat import heartbeat
from . import ocr
from .annotations import find_annotations, with_values
from .drawings import find_drawings
from .headings import Outline
from .markdown import page_parts
from .spans import Page, into_rows
from .text_layer import UNKNOWN, TextLayer

PDFIUM_LOCK = Lock()  # PDFium is not thread-safe, even across documents.
# A scan often has a little real text on top, such as a stamp or a page number.
_MOST_LETTERS_ON_A_SCAN, _SHARE_OF_A_SCAN = 100, 0.6
_FEWEST_OUTLINED_LETTERS, _SHARE_OF_A_LOGO = 100, 0.01


def read_pdf(path: Path) -> Contents:
    pages: dict[int, Page] = {}
    unread: list[int] = []
    with PDFIUM_LOCK, closing(_open(path)) as pdf:
        pdf.init_forms()
        outline, title = _outline(pdf), pdf.get_metadata_value("Title")
        for number, pdf_page in enumerate(pdf, 1):
            heartbeat()
            with closing(pdf_page):
                page, unstored = _read_text_layer(pdf_page)
                is_worth_ocr = unstored > _SHARE_OF_A_LOGO and ocr.is_installed()
                if is_worth_ocr and (seen := ocr.read_pdf_page(pdf_page)):
                    page = seen
                elif unstored:
                    unread.append(number)
            if page.rows or page.asides:
                pages[number] = page
    advice = "" if ocr.is_installed() else f". {ocr.HOW_TO_INSTALL}"
    if unread and not pages:
        raise UnreadableError(f"scanned: its pages are pictures with no text{advice}")
    doubtful = [number for number, page in pages.items() if _has_unknown_letters(page)]
    warnings: list[str] = []
    if unread:
        warnings.append(f"scanned: only pictures on {_named(unread)}, with no text{advice}")
    if doubtful:
        warnings.append(
            f"doubtful: some letters on {_named(doubtful)} are not stored, and read {UNKNOWN}"
        )
    return Contents(page_parts(pages, outline), "; ".join(warnings), title)


def _open(path: Path) -> PdfDocument:
    try:
        return PdfDocument(path.read_bytes())
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError("locked: it needs a password, so save a copy without") from None
        raise


def _outline(pdf: PdfDocument) -> Outline:
    outline: dict[int, list[tuple[str, int]]] = defaultdict(list)
    for bookmark in pdf.get_toc():
        if (target := bookmark.get_dest()) and (index := target.get_index()) is not None:
            outline[index + 1].append((bookmark.get_title(), bookmark.level))
    return outline


def _read_text_layer(page: PdfPage) -> tuple[Page, float]:
    """Return the stored text, and the share of the page that may show words that are not stored."""
    with closing(page.get_textpage()) as stored:
        layer = TextLayer(page, stored)
        drawings = find_drawings(page, layer.frame)
        added = find_annotations(page, layer.frame)
        strokes = drawings.horizontal + added.strokes
        spans, asides = ([], []) if layer.is_garbled else layer.spans(strokes, drawings.upright)
    rows = with_values(into_rows(spans, drawings.upright), added.values)
    letters = sum(sum(map(str.isalnum, row.text)) for row in rows[:_MOST_LETTERS_ON_A_SCAN])
    pictured = drawings.picture_area / max(page.get_width() * page.get_height(), 1)
    found = Page(rows, layer.frame.height, drawings.horizontal, drawings.upright, asides)
    if layer.is_garbled or (drawings.shapes > _FEWEST_OUTLINED_LETTERS and not letters):
        return found, 1.0
    is_scan = pictured > _SHARE_OF_A_SCAN and letters < _MOST_LETTERS_ON_A_SCAN
    return found, pictured if is_scan or not letters else 0.0


def _has_unknown_letters(page: Page) -> bool:
    """An unknown glyph on its own is a bullet or an icon. Inside a word, it hides the word."""
    words = (word for row in page.rows if UNKNOWN in row.text for word in row.text.split())
    return any(UNKNOWN in word and any(map(str.isalpha, word)) for word in words)


def _named(pages: list[int]) -> str:
    return f"page{'s' * (len(pages) > 1)} {list_some(pages)}"
