"""Find a stretch of one text again in another copy of it, which is spelt or laid out differently.

The checks read a passage with its notation normalised, and a PDF's own text has no table marks and
may be in another order. So a word is known again by the words on either side of it.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from ...text.scripts import CJK, UNSPACED
from ...text.tables import Extent
from ...text.terms import fold

_PIECE = re.compile(rf"\d+(?:[.,]\d+)*|[{CJK}{UNSPACED}]|[^\W\d_{CJK}{UNSPACED}]+")
_REACH = 60
_TELLING_RUN = 3
_TELLING_LENGTH = 4


class _Piece(NamedTuple):
    key: str
    start: int
    end: int


class Positions:
    """Maps extents of the text `ours` to extents of `theirs`."""

    def __init__(self, ours: str, theirs: str) -> None:
        self._ours, self._theirs = _pieces(ours), _pieces(theirs)
        self._places: dict[str, list[int]] = defaultdict(list)
        for at, piece in enumerate(self._theirs):
            self._places[piece.key].append(at)

    def find(self, extent: Extent, *, only_if_sure: bool = False) -> list[Extent]:
        """Return the runs of the extent's words that `theirs` has.

        With `only_if_sure`, a word is left out if it fits two places equally, or if it is short
        and stands among other words there.
        """
        start, end = extent
        inside = (at for at, p in enumerate(self._ours) if p.start < end and p.end > start)
        runs: list[list[int]] = []
        last = -2
        for at in inside:
            if self._are_same(at, last + 1):
                runs[-1][1] = last = last + 1
            elif (found := self._place_of(at, only_if_sure)) is not None:
                runs.append([last := found, found])
            else:
                last = -2
        return [(self._theirs[first].start, self._theirs[final].end) for first, final in runs]

    def _place_of(self, at: int, only_if_sure: bool) -> int | None:
        key = self._ours[at].key
        runs = {place: self._run_around(at, place) for place in self._places.get(key, ())}
        longest = max(runs.values(), default=0)
        best = [place for place, run in runs.items() if run == longest]
        is_telling = longest >= _TELLING_RUN or (len(runs) == 1 and len(key) >= _TELLING_LENGTH)
        if not best or (only_if_sure and not (is_telling and len(best) == 1)):
            return None
        return min(best, key=lambda place: abs(place - at))

    def _run_around(self, at: int, place: int) -> int:
        length = 1
        for direction in (-1, 1):
            steps = range(direction, direction * _REACH, direction)
            ends = (abs(step) - 1 for step in steps if not self._are_same(at + step, place + step))
            length += next(ends, _REACH)
        return length

    def _are_same(self, at: int, place: int) -> bool:
        is_inside = 0 <= at < len(self._ours) and 0 <= place < len(self._theirs)
        return is_inside and self._ours[at].key == self._theirs[place].key


def _pieces(text: str) -> list[_Piece]:
    return [_Piece(fold(found[0]), *found.span()) for found in _PIECE.finditer(text)]
