"""PDFium's functions for single characters and objects, in a form that is quick to call.

A page has thousands of each. These declare no argument types, so that `map` can run them over a
whole page several times faster than a Python loop over pypdfium2's bindings, which check each one.
"""

from ctypes import PYFUNCTYPE, byref, c_char, c_int, c_uint, c_void_p, cast
from itertools import compress, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw


def _unchecked(function: Any, returns: Any) -> Any:
    quick: Any = cast(function, PYFUNCTYPE(returns))  # pyright: ignore[reportArgumentType]
    quick.argtypes = None
    return quick


_loose_box = _unchecked(raw.FPDFText_GetLooseCharBox, c_int)
_unicode = _unchecked(raw.FPDFText_GetUnicode, c_uint)
_is_unmapped = _unchecked(raw.FPDFText_HasUnicodeMapError, c_int)
_page_object = _unchecked(raw.FPDFPage_GetObject, raw.FPDF_PAGEOBJECT)
_object_type = _unchecked(raw.FPDFPageObj_GetType, c_int)


def _again_and_again(handle: Any) -> "repeat[Any]":
    """A reference is passed as it is, whereas a typed pointer is converted for each call."""
    return repeat(byref(c_char.from_address(cast(handle, c_void_p).value or 0)))


def character_codes(layer: Any, count: int) -> list[int]:
    return list(map(_unicode, _again_and_again(layer), range(count)))


def character_boxes(layer: Any, indexes: list[int]) -> NDArray[np.float32]:
    """Return each character's left, top, right and bottom, at the full height of its font."""
    boxes = np.zeros((len(indexes), 4), np.float32)
    offsets = range(0, boxes.nbytes, boxes.itemsize * 4)
    places = map(byref, repeat(c_char.from_buffer(boxes.data)), offsets)
    sum(map(_loose_box, _again_and_again(layer), indexes, places))
    return boxes


def unmapped_characters(layer: Any, indexes: list[int]) -> list[int]:
    """Return those of the characters whose font does not say which letter they are."""
    return list(compress(indexes, map(_is_unmapped, _again_and_again(layer), indexes)))


def objects_other_than_text(page: Any) -> list[Any]:
    count = raw.FPDFPage_CountObjects(page)
    found = list(map(_page_object, _again_and_again(page), range(count)))
    return list(compress(found, map(raw.FPDF_PAGEOBJ_TEXT.__ne__, map(_object_type, found))))
