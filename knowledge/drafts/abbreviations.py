"""The abbreviations that documents define, since a draft may use either form."""

import re
from collections.abc import Iterable, Iterator

from .vocabulary import Terms, terms_of

_DEFINED = re.compile(r"\((?:the )?[\"“]?([A-Z][A-Z&\d]{1,7})[\"”]?\)")
_LONGEST_NAME = 100


class Abbreviations:
    def __init__(self, texts: Iterable[str]) -> None:
        self._pairs = [*dict.fromkeys(pair for text in texts for pair in _definitions(text))]

    def variants(self, terms: Terms) -> list[Terms]:
        """Return the terms, and then each way to shorten or to spell out a name among them."""
        sides = (side for pair in self._pairs for side in (pair, pair[::-1]))
        return [terms, *(terms - one | other for one, other in sides if one <= terms)]


def _definitions(text: str) -> Iterator[tuple[Terms, Terms]]:
    for found in _DEFINED.finditer(text):
        initials = (rf"{letter}[\w-]*" for letter in found[1] if letter != "&")
        spelt = r"\b" + r"[ ,-]+(?:(?:and|of|the|&) )?".join(initials) + " $"
        before = text[max(found.start() - _LONGEST_NAME, 0) : found.start()]
        if name := re.search(spelt, before, re.IGNORECASE):
            short, long = terms_of(found[1]), terms_of(name[0])
            if short and len(long) > 1 and short != long:
                yield short, long
