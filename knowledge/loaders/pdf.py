"""Read PDF files page by page."""

from contextlib import closing
from pathlib import Path
from threading import Lock

import pypdfium2
from pypdfium2 import raw

from .document import Contents, Part, UnreadableError, list_some, with_plain_line_ends
from .headers_footers import Page, find_margin_bands, strip_headers_footers

_PDFIUM = Lock()  # PDFium is not thread-safe, even across documents.
# PDFium leaves one of these where it has joined a word that was hyphenated across lines.
_HYPHENATION = dict.fromkeys(map(ord, "\x02\ufffe\xad"))


def read_pdf(path: Path) -> Contents:
    pages: dict[int, Page] = {}
    scanned: list[int] = []
    with _PDFIUM, closing(_open(path)) as pdf:
        for number, page in enumerate(pdf, 1):
            with closing(page), closing(page.get_textpage()) as layer:
                text = with_plain_line_ends(layer.get_text_range()).translate(_HYPHENATION)
                if any(map(str.isalnum, text)):
                    lines = [line.rstrip() for line in text.strip().split("\n")]
                    pages[number] = Page(lines, _margin_text(page, layer))
                elif any(True for _ in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                    scanned.append(number)
    if scanned and not pages:
        raise UnreadableError("scanned: its pages are pictures with no text, so run OCR on it")
    parts = [
        Part("\n".join(lines), f"page {n}") for n, lines in strip_headers_footers(pages) if lines
    ]
    return Contents(parts, _scanned_warning(scanned) if scanned else "")


def _open(path: Path) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(path.read_bytes())
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError("locked: it needs a password, so save a copy without") from None
        raise


def _margin_text(page: pypdfium2.PdfPage, layer: pypdfium2.PdfTextPage) -> dict[str, str]:
    _, foot, _, head = page.get_bbox()
    boxes = map(layer.get_rect, range(layer.count_rects()))
    bands = find_margin_bands(((bottom, top) for _, bottom, _, top in boxes), (foot, head))
    return {name: layer.get_text_bounded(bottom=low, top=top) for name, (low, top) in bands.items()}


def _scanned_warning(pages: list[int]) -> str:
    named = f"page{'s' * (len(pages) > 1)} {list_some(pages)}"
    return f"scanned: only pictures on {named}, so run OCR on it"
