"""Recognise the text in a picture of a page, in English and Chinese, with RapidOCR."""

from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np
from pypdfium2 import PdfPage

from ....state.extras import install_hint
from .spans import Page, Span, into_rows

HOW_TO_INSTALL = f"OCR needs {install_hint('ocr')}"
LONGEST_SIDE = 2000  # RapidOCR shrinks a larger picture to this many pixels.
_PAGE_SIDE = 800  # Layout is judged in points, so a picture is scaled to a page's usual size.
_LEAST_CONFIDENCE, _UPRIGHT_CONFIDENCE = 0.5, 0.8
_TYPE_IN_BOX, _SAME_SIZE = 0.8, 1.35

_EDGE = 60  # A step in brightness of this much is the edge of a letter.
_ANGLES = sorted(np.radians(np.arange(-8, 8.1, 0.2)).tolist(), key=abs)
_SETTINGS = {
    "Global.log_level": "critical",
    # Low scores show that the whole page is turned, so single lines are not turned or left out.
    "Global.text_score": 0.0,
    "Global.use_cls": False,
    # Lines are found on a smaller copy and read one by one, which halves the time and the memory.
    "Det.limit_type": "max",
    "Det.limit_side_len": 1120,
    "Rec.rec_batch_num": 1,
}

_Line = tuple[Any, str, float]  # These are the four corners, the text and the confidence.


def is_installed() -> bool:
    return find_spec("rapidocr") is not None


def read_pdf_page(page: PdfPage) -> Page | None:
    return read_pixels(page.render(scale=LONGEST_SIDE / max(page.get_size())).to_numpy())


def read_pixels(pixels: Any) -> Page | None:
    """Read an array of blue, green and red values, or return None if it shows no text."""
    lines = _recognise(pixels)
    if lines and _confidence(lines) < _UPRIGHT_CONFIDENCE:  # It may be on its side or its head.
        turned = [np.rot90(pixels, turns) for turns in (1, 2, 3)]
        readings = [(pixels, lines), *((picture, _recognise(picture)) for picture in turned)]
        pixels, lines = max(readings, key=lambda reading: _confidence(reading[1]))
    lines = [line for line in lines if line[2] >= _LEAST_CONFIDENCE and line[1].strip()]
    if not lines:
        return None
    scale = _PAGE_SIDE / max(pixels.shape[:2])
    return Page(
        into_rows(_spans(lines, scale, _skew(pixels))), pixels.shape[0] * scale, is_ocr=True
    )


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params=_SETTINGS)


def _recognise(pixels: Any) -> list[_Line]:
    found = _engine()(np.ascontiguousarray(pixels[..., :3]))
    return list(zip(found.boxes, found.txts, found.scores, strict=True)) if found.txts else []


def _confidence(lines: list[_Line]) -> float:
    """Return the mean confidence, in which a line that runs up or down the page counts nothing."""
    extents = [np.ptp(corners, axis=0) for corners, _, _ in lines]
    scores = [line[2] * (wide >= tall) for line, (wide, tall) in zip(lines, extents, strict=True)]
    return float(np.average(scores, weights=[e.max() + 1 for e in extents])) if lines else 0.0


def _skew(pixels: Any) -> float:
    """Find the angle at which the edges of the ink fall most sharply into lines."""
    ys, xs = np.nonzero(abs(np.diff(pixels[::2, ::2, 1].astype(np.int16))) > _EDGE)

    def sharpness(angle: float) -> float:
        levels = np.round(ys * np.cos(angle) - xs * np.sin(angle)).astype(int)
        return float((np.bincount(levels - levels.min(initial=0)).astype(float) ** 2).sum())

    return max(_ANGLES, key=sharpness)


def _spans(lines: list[_Line], scale: float, skew: float) -> list[Span]:
    """Straighten the lines of a scan that lies askew, and even out the sizes of their type."""
    corners = np.array([line[0] for line in lines], float) * scale
    cosine, sine = np.cos(skew), np.sin(skew)
    corners = corners @ np.array([[cosine, -sine], [sine, cosine]])
    heights = np.hypot(*(corners[:, 3] - corners[:, 0]).T)
    usual = np.median(heights)
    sizes = np.where(heights < usual * _SAME_SIZE, usual, heights) * _TYPE_IN_BOX
    # The boxes have a margin, which would hide the gaps between cells.
    lefts, rights = corners[..., 0].min(1) + sizes / 4, corners[..., 0].max(1) - sizes / 4
    places = np.array([lefts, rights, corners[..., 1].mean(1) + sizes / 3, sizes]).T.tolist()
    return [Span(line[1].strip(), *place) for line, place in zip(lines, places, strict=True)]
