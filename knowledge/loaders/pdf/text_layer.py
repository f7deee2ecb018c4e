"""Read the characters that a PDF's page stores, and cut them into spans where the page has gaps."""

import re
from collections import Counter
from collections.abc import Sequence
from ctypes import c_double, c_int, c_void_p, cast, create_string_buffer
from functools import cached_property, lru_cache
from math import atan2, hypot, pi
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import PdfPage, PdfTextPage, raw

from ...text.terms import with_usual_characters
from .geometry import Frame
from .native import character_boxes, character_codes, unmapped_characters
from .spans import CURRENCY, Rule, Span

UNKNOWN = "\ufffd"
LINE_END_HYPHEN = "\xad"
_PDFIUM_HYPHENS = re.compile("[\x02\ufffe]")
_LEADER = re.compile(r"(?:[.·…] ?){4,}(?!\d)|(?:[.·…] ?){3,}[.·…] ")
_UNREADABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_BOLD = re.compile(rb"bold|black|heavy|demi|medi(?!um)|cmbx|simhei|[-,]b[di]?$", re.IGNORECASE)
_MONOSPACED = re.compile(rb"courier|mono(?!type)|consol|menlo|cmtt|nimbusmon", re.IGNORECASE)
_DIRECTION_SAMPLES = 15
# These gaps are fractions of a character's height.
_WIDE_GAP, _NARROW_GAP, _HAIR_SPACE, _SHIFT = 0.55, 0.1, 0.015, 0.08
_SPACES = [ord(space) for space in " \t\r\n\xa0\u2002\u2003\u2009\u200b\u202f\u3000\ufeff"]
_SIGNS = [ord(sign) for sign in CURRENCY]
_DIGITS_AND_SIGNS = [*map(ord, "0123456789"), *_SIGNS]
_FIGURE_ENDS = [ord(character) for character in "0123456789)%—–"]
_FIGURE_STARTS = [ord(character) for character in "0123456789(—–"]

Flags = NDArray[np.bool_]


class TextLayer:
    def __init__(self, page: PdfPage, layer: PdfTextPage) -> None:
        self._layer = layer.raw
        count = layer.count_chars()
        text = layer.get_text_range(errors="replace")
        if len(text) != count:  # PDFium left some characters out, so the places would not match.
            text = "".join(chr(min(code, 0x10FFFF)) for code in character_codes(layer.raw, count))
        text = _PDFIUM_HYPHENS.sub(LINE_END_HYPHEN, text)
        if ".." in text or ". . " in text or "……" in text or "··" in text:
            text = _LEADER.sub(lambda dots: " " * len(dots[0]), text)
        self._text = text
        self._codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        self._visible = np.flatnonzero(~np.isin(self._codes, _SPACES))
        self._matrix, self._flags = raw.FS_MATRIX(), c_int()
        self._font, self._origin = create_string_buffer(128), (c_double(), c_double())
        samples = self._visible[:: len(self._visible) // _DIRECTION_SAMPLES + 1].tolist()
        directions = Counter(round(self._direction_and_scale(at)[0]) % 4 for at in samples)
        self.frame = Frame(page.get_bbox(), max(directions, key=directions.__getitem__, default=0))
        self._mark_unmapped()

    @cached_property
    def is_garbled(self) -> bool:
        """A font with a private encoding gives nonsense, in which control codes are frequent."""
        return len(_UNREADABLE.findall(self._text)) > max(len(self._visible) * 0.1, 10)

    def spans(self, strokes: Sequence[Rule], walls: Sequence[Rule]) -> tuple[list[Span], list[str]]:
        """Return the spans that no stroke crosses out, and the text that runs another way."""
        at = self._visible
        if not len(at):
            return [], []
        left, top, right, bottom = character_boxes(self._layer, at.tolist()).T
        left, top, right, bottom = self.frame.box(left, bottom, right, top)
        height = np.maximum(bottom - top, 1)
        gap = np.maximum(left[1:] - right[:-1], left[:-1] - right[1:]) / height[1:]
        shift = np.maximum(abs(np.diff(top)), abs(np.diff(bottom))) / height[1:]
        codes = self._codes[at]
        are_figures = np.isin(codes[:-1], _FIGURE_ENDS) & np.isin(codes[1:], _FIGURE_STARTS)
        is_struck = _struck(strokes, left, top, right, bottom)
        # In some files PDFium puts a line break after every letter, and no spaces between words.
        is_delicate = (
            are_figures | np.isin(codes[1:], _SIGNS) | (self._codes[at[1:] - 1] == ord("\n"))
        )
        breaks = (gap > np.where(is_delicate, _NARROW_GAP, _WIDE_GAP)) | (shift > _SHIFT)
        starts_word = self._figures_after_words(gap)
        breaks |= starts_word[1:] & (np.diff(at) == 1)
        if walls:  # The text of two cells can come closer to the rule between them than a space.
            xs = np.unique([wall.at for wall in walls])
            is_level = (min(w.start for w in walls) < top) & (top < max(w.end for w in walls))
            breaks |= (
                (np.diff(np.searchsorted(xs, (left + right) / 2)) != 0)
                & is_level[1:]
                & (gap > 0.03)
            )
        starts = np.flatnonzero(np.concatenate(([True], breaks | np.diff(is_struck))))
        pieces = zip(
            at[starts].tolist(),
            at[np.append(starts[1:], len(at)) - 1].tolist(),
            np.minimum.reduceat(left, starts).tolist(),
            np.maximum.reduceat(right, starts).tolist(),
            is_struck[starts].tolist(),
            starts_word[starts].tolist(),
            strict=True,
        )
        spans: list[Span] = []
        asides: list[tuple[int, int]] = []
        for first, last, start, end, struck, is_spaced in pieces:
            direction, scale = self._direction_and_scale(first)
            if 0.1 < (direction - self.frame.turns) % 4 < 3.9:
                is_next = asides and not self._text[asides[-1][1] + 1 : first].strip()
                asides.append((asides.pop()[0] if is_next else first, last))
            elif not struck:
                spans.append(self._span(first, last, start, end, scale))
                spans[-1].starts_word = is_spaced
            elif spans:
                # The space keeps the words on either side apart, and in one cell.
                spans[-1].text += " "
                spans[-1].right = end if 0 <= start - spans[-1].right < 5 else spans[-1].right
        return spans, [self._slice(first, last) for first, last in asides]

    def _figures_after_words(self, gap: NDArray[Any]) -> Flags:
        """Filings set their figures as separate text, often with no room for a space before one."""
        at, codes = self._visible, self._codes[self._visible]
        is_small = (codes >= ord("a")) & (codes <= ord("z"))
        found = np.isin(codes, _DIGITS_AND_SIGNS) & np.roll(is_small, 1) & np.roll(is_small, 2)
        found[:2] = False
        for n in np.flatnonzero(found & (np.diff(at, prepend=0) == 1)).tolist():
            before, own = (
                raw.FPDFText_GetTextObject(self._layer, i) for i in at[n - 1 : n + 1].tolist()
            )
            is_apart = cast(before, c_void_p).value != cast(own, c_void_p).value
            found[n] = is_apart and (
                codes[n] in _SIGNS or abs(gap[n - 1] - gap[n - 2]) > _HAIR_SPACE
            )
        return found

    def _span(self, first: int, last: int, left: float, right: float, scale: float) -> Span:
        x, y = self._origin
        raw.FPDFText_GetCharOrigin(self._layer, first, x, y)
        size = abs(raw.FPDFText_GetFontSize(self._layer, first)) * scale
        is_bold, is_monospaced = self._style(first)
        if (is_bold or is_monospaced) and last > first:
            others = [self._style(last), self._style(self._middle(first, last))]
            is_bold = is_bold and all(bold for bold, _ in others)
            is_monospaced = is_monospaced and all(monospaced for _, monospaced in others)
        baseline, text = self.frame.point(x.value, y.value)[1], self._slice(first, last)
        if size < 2:  # Fonts that are drawn as pictures do not state a size.
            size = max(2 * (right - left) / len(text), 2)
        return Span(text, left, right, baseline, size, first, last, is_bold, is_monospaced)

    def _middle(self, first: int, last: int) -> int:
        middle = (first + last) // 2
        return next(at for at in range(middle, last + 1) if not self._text[at].isspace())

    def _slice(self, first: int, last: int) -> str:
        text = self._text[first : last + 1].replace("\r\n", "")
        if not (text.isascii() and text.isprintable()):
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            text = _UNREADABLE.sub(UNKNOWN, with_usual_characters(text))
        return " ".join(text.split()) or UNKNOWN

    def _direction_and_scale(self, at: int) -> tuple[float, float]:
        """Return a character's direction in right angles, and how much its font is enlarged."""
        matrix = self._matrix
        raw.FPDFText_GetMatrix(self._layer, at, matrix)
        return atan2(matrix.b, matrix.a) * 2 / pi, hypot(matrix.c, matrix.d)

    def _style(self, at: int) -> tuple[bool, bool]:
        self._font.value = b""
        raw.FPDFText_GetFontInfo(self._layer, at, self._font, len(self._font), self._flags)
        return _style_of_font(self._font.value)

    def _mark_unmapped(self) -> None:
        """Mark glyphs, such as ligatures, for which PDFium has only guessed at a letter."""
        unmapped = set(unmapped_characters(self._layer, self._visible.tolist()))
        # Old fonts state no letters at all, and the guess that they use ASCII is then right.
        if 0 < len(unmapped) < len(self._visible) * 0.2:
            characters = list(self._text)
            for at in unmapped:
                if unmapped.isdisjoint((at - 1, at + 1)) and not characters[at].isdigit():
                    characters[at] = UNKNOWN
            self._text = "".join(characters)


@lru_cache(maxsize=1024)
def _style_of_font(name: bytes) -> tuple[bool, bool]:
    """Judge by the name, since the weight and flags that fonts state are often wrong."""
    return bool(_BOLD.search(name)), bool(_MONOSPACED.search(name))


def _struck(strokes: Sequence[Rule], *box: NDArray[np.float32]) -> Flags:
    """Find the characters with a rule through their middle that begins and ends with them."""
    left, top, right, bottom = box
    height, centre = bottom - top, (left + right) / 2
    high, low = top + 0.38 * height, top + 0.7 * height
    is_struck = np.zeros(len(left), np.bool_)
    levels = np.array([rule.at for rule in strokes], np.float32)
    # Most rules cross no line of text, and counting the lines begun and ended shows which do.
    crosses = np.searchsorted(np.sort(high), levels) > np.searchsorted(np.sort(low), levels)
    for at, start, end in (strokes[index] for index in np.flatnonzero(crosses).tolist()):
        crossed = (high < at) & (at < low) & (start < centre) & (centre < end)
        if crossed.any():
            overhang = max(left[crossed].min() - start, end - right[crossed].max())
            is_struck |= crossed & (overhang < height[crossed].max())
    return is_struck
