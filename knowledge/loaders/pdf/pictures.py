"""Read a photograph, a screenshot or a scan that is saved as a picture."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..document import Contents, UnreadableError
from ..heartbeat import heartbeat
from . import ocr
from .markdown import page_parts
from .spans import Page


def read_image(path: Path) -> Contents:
    if not ocr.is_installed():
        raise UnreadableError(f"scanned: it is a picture. {ocr.HOW_TO_INSTALL}")
    from PIL import Image, ImageSequence

    pages: dict[int, Page] = {}
    with Image.open(path) as picture:
        # The frames of other formats are those of an animation.
        frames = ImageSequence.Iterator(picture) if picture.format == "TIFF" else [picture]
        number = 0
        for number, frame in enumerate(frames, 1):
            heartbeat()
            if page := ocr.read_pixels(_as_shown(frame)):
                pages[number] = page
    parts = page_parts(pages, {})
    return Contents(parts if number > 1 else [replace(p, name="picture (OCR)") for p in parts])


def _as_shown(frame: Any) -> Any:
    """Turn the picture as its camera recorded, and put it on white paper."""
    from PIL import Image, ImageOps

    picture = ImageOps.exif_transpose(frame).convert("RGBA")
    picture.thumbnail((ocr.LONGEST_SIDE, ocr.LONGEST_SIDE))
    paper = Image.new("RGBA", picture.size, "white")
    return np.asarray(Image.alpha_composite(paper, picture))[..., 2::-1]
