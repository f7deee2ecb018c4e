"""Reads the quantities in an answer, so that "2 h 45 min" and "165 minutes" are one."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from ....knowledge.text.units import Unit
from ....knowledge.text.wording import Token, Wording

_BETWEEN_PARTS = re.compile(r",? ?(?:and |又|零)?", re.IGNORECASE)
_MINUS = re.compile(r"(?:(?<![\w)])[-−]|\b(?:minus|negative) |负|零下)\Z", re.IGNORECASE)


@dataclass(frozen=True)
class Quantity:
    """A number with its sign and unit. A version, such as 3.10, has its digits as its value."""

    value: Decimal | str
    unit: Unit | None
    start: int
    end: int

    @property
    def amount(self) -> object:
        """The same for every unit that the quantity can be given in."""
        if self.unit and isinstance(self.value, Decimal):
            return self.unit.quantity(self.value)
        return self.value

    def equals(self, other: "Quantity") -> bool:
        """A number without a unit may be of any unit."""
        if self.unit and other.unit:
            return self.amount == other.amount
        return self.value == other.value


def quantities_in(wording: Wording) -> list[Quantity]:
    """Return a text's quantities in order, with the parts of "5 ft 3 inches" added up."""
    found: list[Quantity] = []
    for token in wording.numbers:
        if token.kind == "loose number" and not (token.digits or token.unit):
            continue
        quantity = _quantity(token, wording)
        if found and (whole := _joined(found[-1], quantity, wording.plain)):
            found[-1] = whole
        else:
            found.append(quantity)
    return found


def _quantity(token: Token, wording: Wording) -> Quantity:
    if token.value is None or token.is_version:
        return Quantity(token.digits, None, token.start, token.end)
    if minus := _MINUS.search(wording.plain, max(token.start - 10, 0), token.start):
        return Quantity(-token.value, token.unit, minus.start(), token.end)
    return Quantity(token.value, token.unit, token.start, token.end)


def _joined(whole: Quantity, part: Quantity, text: str) -> Quantity | None:
    if not (isinstance(whole.value, Decimal) and isinstance(part.value, Decimal)):
        return None
    if not (whole.unit and part.unit and whole.unit.measures == part.unit.measures):
        return None
    is_remainder = 0 <= part.value * part.unit.size < whole.unit.size > part.unit.size
    if not (is_remainder and _BETWEEN_PARTS.fullmatch(text, whole.end, part.start)):
        return None
    value = abs(whole.value) * whole.unit.size / part.unit.size + part.value
    return replace(whole, value=value.copy_sign(whole.value), unit=part.unit, end=part.end)
