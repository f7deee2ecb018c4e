"""Index a source's numbers, to find quickly the few that a claim's figure could match."""

import math
from collections import defaultdict
from collections.abc import Iterable

from ...text.wording import Token

# Bands are logarithmic, so numbers within 10% at any scale fall in the same or adjacent bands.
_BANDS = 20
_HOURS_OF_A_DAY = 24


class NumberIndex:
    def __init__(self, numbers: Iterable[Token]) -> None:
        self._places = {token: at for at, token in enumerate(numbers)}
        self._by_key: dict[object, list[Token]] = defaultdict(list)
        for token in self._places:
            for key in (_band(token), *_other_keys(token)):
                self._by_key[key].append(token)

    def candidates(self, figure: Token) -> list[Token]:
        band = _band(figure)
        bands = [None] if band is None else [(band + step) % _BANDS for step in (-1, 0, 1)]
        found = {t for key in (*bands, *_other_keys(figure)) for t in self._by_key.get(key, ())}
        return sorted(found, key=self._places.__getitem__)


def _band(token: Token) -> int | None:
    return math.floor(math.log10(token.value) * _BANDS) % _BANDS if token.value else None


def _other_keys(token: Token) -> list[object]:
    """Return keys for numbers that are equal with different digits, such as 5 pm and 17:00."""
    keys: list[object] = [("amount", token.amount), ("version", token.key.partition(".")[0])]
    if token.unit and not token.is_money:
        keys.append("convertible")
    if token.key.isdigit():
        keys.append(("year", token.key[-2:].zfill(2)))
        if len(token.key) < 3 and int(token.key) <= _HOURS_OF_A_DAY:
            keys.append(("hour", int(token.key) % 12))
    return keys
