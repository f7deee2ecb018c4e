"""Draw the cited pages of PDFs, and find on them the words that a passage has highlighted."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from itertools import groupby
from typing import Any

from ...search.originals import Original
from ...verify.support.highlights import Highlight, with_signs
from ...verify.support.positions import Positions

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""

_LONGER_SIDE = 1700  # At this size the small print of a statement is still sharp when enlarged.
_MARGIN = 36
_COLOURS = 16
_PHOTOGRAPH_BYTES, _PHOTOGRAPH_QUALITY = 200_000, 45
_PADDING = 3
_MOST_OF_IT = 0.6  # A few marked words of a sentence would pass for all that it rests on.


@dataclass(eq=False)
class Picture:
    id: str
    data: bytes
    width: int
    height: int
    text: str
    boxes: list[Box]  # Each character of the text has one.

    def __post_init__(self) -> None:
        self._positions = cache(lambda passage: Positions(passage, self.text))

    def definition(self) -> str:
        """The picture is stored once, however many panels show it."""
        size = f'width="{self.width}" height="{self.height}"'
        address = f"data:image/webp;base64,{b64encode(self.data).decode()}"
        return f'<image id="{self.id}" {size} href="{address}"/>'

    def marked(self, passage: str, highlights: Sequence[Highlight]) -> str:
        """Return what an `svg` holds to show the page. A word that is in doubt gets no mark."""
        shapes = [f'<use href="#{self.id}"/>']
        for highlight in sorted(dict.fromkeys(highlights), key=lambda one: not one.is_context):
            runs = self._positions(passage).find(highlight.extent, only_if_sure=True)
            found = sum(sum(map(str.isalnum, self.text[slice(*run)])) for run in runs)
            if found < _MOST_OF_IT * sum(map(str.isalnum, passage[slice(*highlight.extent)])):
                continue
            kind = "context" if highlight.is_context else "mark"
            runs = [with_signs(self.text, run) for run in runs]
            letters = (at for run in runs for at in range(*run) if not self.text[at].isspace())
            shapes += [
                f'<rect class="{kind}" x="{left - _PADDING}" y="{top}" '
                f'width="{right - left + 2 * _PADDING}" height="{bottom - top}" rx="3"/>'
                for left, top, right, bottom in _lines([self.boxes[at] for at in letters])
            ]
        return "".join(shapes)


def draw_pages(originals: Sequence[Original]) -> Mapping[Original, Picture]:
    """A page that cannot be drawn, or whose file has just changed, is left out."""
    if not originals:
        return {}
    from pypdfium2 import PdfDocument, PdfiumError

    from ...loaders.pdf.reader import PDFIUM_LOCK

    pictures: dict[Original, Picture] = {}
    for _, same_file in groupby(sorted(originals, key=lambda o: o.path), lambda o: o.path):
        pages = [*same_file]
        with (
            suppress(OSError, PdfiumError),
            PDFIUM_LOCK,
            closing(PdfDocument(pages[0].read())) as pdf,
        ):
            pdf.init_forms()
            for original in pages:
                with closing(pdf[(original.page or 1) - 1]) as page:
                    pictures[original] = _draw(page, f"page-{len(pictures) + 1}")
    return pictures


def _draw(page: Any, id: str) -> Picture:
    from PIL import ImageOps

    from ...loaders.pdf.native import character_codes

    with closing(page.render(scale=_LONGER_SIDE / max(page.get_size()))) as bitmap:
        image, to_pixels = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page).to_bitmap
    inked = ImageOps.invert(image).getbbox() or (0, 0, *image.size)
    left, top = (max(edge - _MARGIN, 0) for edge in inked[:2])
    right, bottom = min(inked[2] + _MARGIN, image.width), min(inked[3] + _MARGIN, image.height)
    image = image.crop((left, top, right, bottom))
    boxes: list[Box] = []
    with closing(page.get_textpage()) as layer:
        codes = character_codes(layer.raw, layer.count_chars())
        for at in range(len(codes)):
            x0, y0, x1, y1 = layer.get_charbox(at, loose=True)
            xs, ys = zip(to_pixels(x0, y0), to_pixels(x1, y1), strict=True)
            boxes.append((min(xs) - left, min(ys) - top, max(xs) - left, max(ys) - top))
    text = "".join(chr(code) if code < 0x110000 else " " for code in codes)
    return Picture(id, _encoded(image), image.width, image.height, text, boxes)


def _encoded(image: Any) -> bytes:
    """Print is smallest and sharpest in a few colours. A scan or a photograph is not."""
    from PIL.Image import Quantize

    saved = BytesIO()
    few_colours = image.quantize(_COLOURS, method=Quantize.MAXCOVERAGE)
    few_colours.save(saved, "WEBP", lossless=True, method=2)
    if saved.tell() > _PHOTOGRAPH_BYTES:
        image.save(saved := BytesIO(), "WEBP", quality=_PHOTOGRAPH_QUALITY)
    return saved.getvalue()


def _lines(boxes: list[Box]) -> Iterator[Box]:
    """Join the boxes of characters that follow each other on one line."""
    line: Box | None = None
    for box in boxes:
        if line and line[1] < (box[1] + box[3]) / 2 < line[3] and box[2] > line[0]:
            line = (line[0], min(line[1], box[1]), max(line[2], box[2]), max(line[3], box[3]))
        else:
            yield from filter(None, [line])
            line = box
    yield from filter(None, [line])
