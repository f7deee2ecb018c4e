"""Replaces any of many texts within another, in a time that does not grow with their number."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator

_SPACELESS = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W{_SPACELESS}]"
TOKEN = re.compile(rf"{_LETTER}+|\S")
_INSIDE_A_WORD = re.compile(rf"(?<={_LETTER}){_LETTER}")
_SHORTEST_PIECE, _LONGEST_PIECE = 3, 200


class Replacements:
    """Texts with what takes their place. One thread may add to it while others apply it."""

    def __init__(self) -> None:
        self.new_for: dict[str, str] = {}
        # Each text is filed under one of its tokens, with the place of that token in it.
        self._filed: dict[str, list[tuple[str, int]]] = {}

    def add(self, old: str, new: str) -> None:
        is_filed = old in self.new_for
        self.new_for[old] = new
        if not is_filed:
            places = {token[0]: token.start() for token in TOKEN.finditer(old)}
            rarest = min(places, key=lambda token: (len(self._filed.get(token, ())), -len(token)))
            self._filed.setdefault(rarest, []).append((old, places[rarest]))

    def apply(self, text: str) -> str:
        """Where texts overlap, the one that starts first is replaced, or else the longest."""
        pieces, done = [], 0
        for start, old in sorted(self._found_in(text), key=lambda one: (one[0], -len(one[1]))):
            if start >= done:
                pieces += [text[done:start], self.new_for[old]]
                done = start + len(old)
        return "".join([*pieces, text[done:]]) if pieces else text

    def _found_in(self, text: str) -> Iterator[tuple[int, str]]:
        for token in TOKEN.finditer(text) if self._filed else ():
            for old, place in self._filed.get(token[0], ()):
                if (start := token.start() - place) >= 0 and _stands_at(old, text, start):
                    yield start, old


class Pieces:
    """Finds what is left of any of some texts, where a text that held one has been cut."""

    def __init__(self, texts: Collection[str]) -> None:
        self._forwards = sorted(text[:_LONGEST_PIECE] for text in texts)
        self._backwards = sorted(text[: -_LONGEST_PIECE - 1 : -1] for text in texts)

    def replace(self, start: str, end: str, new: str) -> tuple[str, str]:
        """`start` is the text before the cut, and `end` the text after it."""
        before, after = _overlap(start, self._forwards), _overlap(end[::-1], self._backwards)
        return start[:-before] + new if before else start, new + end[after:] if after else end


def _overlap(text: str, others: list[str]) -> int:
    """Return the length of the longest end of a text with which one of the sorted others starts."""
    for length in range(min(len(text), _LONGEST_PIECE), _SHORTEST_PIECE - 1, -1):
        at = bisect_left(others, piece := text[-length:])
        if at < len(others) and others[at].startswith(piece):
            return length
    return 0


def stands_in(part: str, text: str) -> bool:
    """Look for the part, but not within a longer word or number."""
    start = text.find(part)
    while start >= 0 and not _stands_at(part, text, start):
        start = text.find(part, start + 1)
    return start >= 0


def _stands_at(part: str, text: str, start: int) -> bool:
    edges = (start, start + len(part))
    return text.startswith(part, start) and not any(_INSIDE_A_WORD.match(text, at) for at in edges)
