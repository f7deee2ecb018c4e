"""Find quickly, among a source's numbers, the few that a figure might be a way of writing."""

import math
from collections import defaultdict
from collections.abc import Iterable

from ..text.units import CURRENCIES
from ..text.wording import Token

# Numbers within a tenth of each other, at any scale, fall in the same band or the next.
_BANDS = 20
_HOURS_OF_A_DAY = 24


class NumberIndex:
    def __init__(self, numbers: Iterable[Token]) -> None:
        self._places = {token: at for at, token in enumerate(numbers)}
        self._filed: dict[object, list[Token]] = defaultdict(list)
        for token in self._places:
            for key in (_band(token), *_other_keys(token)):
                self._filed[key].append(token)

    def like(self, figure: Token) -> list[Token]:
        band = _band(figure)
        bands = [None] if band is None else [(band + step) % _BANDS for step in (-1, 0, 1)]
        found = {t for key in (*bands, *_other_keys(figure)) for t in self._filed.get(key, ())}
        return sorted(found, key=self._places.__getitem__)


def _band(token: Token) -> int | None:
    return math.floor(math.log10(token.value) * _BANDS) % _BANDS if token.value else None


def _other_keys(token: Token) -> list[object]:
    """What equal numbers share when their digits differ: a quantity, a version, a year, an hour."""
    keys: list[object] = [("amount", token.amount), ("version", token.key.partition(".")[0])]
    keys += [("converts",)] if token.unit and token.unit.measures not in CURRENCIES else []
    if token.key.isdigit():
        keys.append(("year", token.key[-2:].zfill(2)))
        keys += (
            [("hour", int(token.key) % 12)]
            if len(token.key) < 3 and int(token.key) <= _HOURS_OF_A_DAY
            else []
        )
    return keys
