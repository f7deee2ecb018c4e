"""Guess the calculations that prose implies without writing them: "Sales rose by 50, or 25%"."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from ...text.periods import years_by_figure
from ...text.quantities import last_digit_value, written_amount
from ...text.units import is_share, units_compatible
from ...text.wording import Token, Wording
from ..sources.source import Source, Sources, closest_rows, closest_sentences
from .values import Value

_RISE = r"\b(?:rose|rise|increas|gr[eo]w|up\b|gain|jump|climb|rais|expand)|增|[上提]升|涨|提高"
_FALL = r"\b(?:fell|fall|decreas|declin|drop|down\b|reduc|shr[ai]nk|cut\b)|减|降|跌"
_CHANGE = (
    rf"{_RISE}|{_FALL}|\b(?:chang|differ|gap|than|higher|lower|more|less|exceed|improv|narrow|widen"
    r"|left|leav|remain|net|minus|subtract|exclud|sav|swing|short)|[差剩比多少高低省]|变"
)
_TOTAL = r"\b(?:total|sum|combin|together|add|plus|both|altogether|in all)|[共总]|合计|加"
_SHARE = (
    r"\b(?:ratio|margin|share|rate|yield|return|turnover|times|per|percent|divid|proportion)|% of"
    r"|[占率倍每]|比[例重]"
)
_LEVEL = re.compile(
    r"(?:\b(?:from|to) |[从由至到])\Z"
)  # A figure after these is not itself a change.
_MEAN = r"\b(?:average|mean)|均"
_PRODUCT = r"\b(?:times|multipl|each|per|total|cost|pay|annual|year|come|would|of)|[乘共每]|合计"
# With enough tries, any short number is hit by chance. So the number of tries is this constant
# divided by the figure's relative precision, and shorter figures get fewer.
_CHANCE = 0.15
_FEWEST_TRIES, _MOST_TRIES = 3, 400
_DIGITS_WITHOUT_CUE = 3
_IN_A_YEAR = {"year": 1, "month": 12, "week": 52, "day": 365, "hour": 365 * 24}
_IN_A_YEAR |= {"minute": 365 * 24 * 60, "second": 365 * 24 * 3600}
_SAME = 1e-6
_MOST_SUMMANDS = 6
_MOST_ROWS = 3


@dataclass(frozen=True)
class Derivation:
    amount: float
    text: str
    inputs: tuple[Value, ...]
    is_inexact: bool = False

    @property
    def is_over_time(self) -> bool:
        """Return whether the inputs are figures for different years."""
        years = {value.years for value in self.inputs}
        return len(years) > 1 and all(years)

    @property
    def cites(self) -> frozenset[int]:
        return frozenset().union(*(value.cites for value in self.inputs))


Values = Sequence[Value]
Operation = Callable[[Values, Token, str], Iterator[Derivation]]


def find_derivations(
    claim: Wording, figure: Token, context: str, groups: Iterator[Values], is_cued: bool
) -> Iterator[Derivation]:
    """Yield the calculations that a figure might be the result of, taking `groups` in order.

    A cue word such as "rose" or "total" selects an operation. A figure with many digits needs no
    cue, unless `is_cued` is set.
    """
    operations = [op for op, cue in _CUES.items() if re.search(cue, context, re.IGNORECASE)]
    precision = float(last_digit_value(figure)) / (float(figure.key) or 1)
    if _LEVEL.search(claim.before(figure)):
        operations = [operation for operation in operations if operation is not _change]
    elif not is_cued and _has_many_digits(figure):
        operations += [operation for operation in _CUES if operation not in operations]
    own = written_amount(figure)
    tries = min(max(_CHANCE / precision, _FEWEST_TRIES), _MOST_TRIES)
    for group in groups:
        # Adding next to nothing to a figure, or multiplying it by one, derives nothing.
        if any(math.isclose(value.amount, own, rel_tol=_SAME) for value in group):
            continue
        for operation in operations:
            for derivation in operation(group, figure, context):
                yield derivation
                tries -= 1
        if tries <= 0:
            return


def drop_direction(context: str) -> str:
    return re.sub(f"{_RISE}|{_FALL}", "chang", context, flags=re.IGNORECASE)


def direction_before(wording: Wording, figure: Token) -> int:
    """Return 1 after "rose by", -1 after "fell by", and 0 if the words say neither."""
    words = re.split(r"[,;.\d]", wording.before(figure, 24))[-1]
    rose, fell = (re.search(cue, words, re.IGNORECASE) is not None for cue in (_RISE, _FALL))
    return 0 if _LEVEL.search(words) else rose - fell


def _has_many_digits(figure: Token) -> bool:
    return len(figure.key.replace(".", "").strip("0")) >= _DIGITS_WITHOUT_CUE


def input_groups(values: Values) -> Iterator[Values]:
    """Yield pairs and consecutive runs of the values, those among the earliest ones first."""
    for last in range(len(values)):
        # A value also pairs with itself, since two things may be the same size.
        yield from ((values[first], values[last]) for first in range(last + 1))
        firsts = range(max(last + 1 - _MOST_SUMMANDS, 0), last - 1)
        yield from (values[first : last + 1] for first in reversed(firsts))


def source_groups(claim: Wording, figure: Token, sources: Sources) -> Iterator[Values]:
    """Yield groups of inputs from the source rows and sentences that the claim is about."""
    named = {int(token.key) for token in claim.numbers if token.is_year}
    rows = closest_rows(claim, sources)[:_MOST_ROWS]
    lines = [[Value.of(cell.token, source, cell) for cell in row.cells] for source, row in rows]
    in_prose = [_values_in(*pair) for pair in closest_sentences(claim, sources, _MOST_ROWS)]
    if _may_be_fraction(figure) and re.search(r"[×*] ?\Z", claim.before(figure)):
        # The 0.8 of "$79 × 0.8" comes from a discount that the sentence need not name.
        values = (v for s in sources for line in s.sentences for v in _values_in(s, line))
        yield from ((rate, rate) for rate in values if rate.is_share)
    # In "$24.99, or $15 more than Basic", a figure of the claim pairs with a cell in line with it.
    own = {token.digits for token in claim.amounts if token is not figure}
    for source in sources:
        for cell in (cell for cell in source.cells.values() if cell.token.digits in own):
            named_rows = (c for c in cell.column_mates if c.row.words & claim.content)
            for other in (c for c in (*named_rows, *cell.row.cells) if c is not cell):
                yield Value.of(cell.token, source, cell), Value.of(other.token, source, other)
    for line in lines if _has_many_digits(figure) else lines[:1]:
        yield from input_groups(sorted(line, key=lambda value: value.years.isdisjoint(named)))
    # Shares of different things are seldom added or subtracted.
    amounts = [line for line in lines if not any(value.is_share for value in line)]
    for first, second in combinations(amounts, 2):
        columns = zip(first, second, strict=False)
        yield from sorted(columns, key=lambda pair: pair[0].years.isdisjoint(named))
    values = [value for line in in_prose for value in line][: 2 * _MOST_SUMMANDS]
    for group in input_groups(values):
        in_points = re.search("point|百分点", figure.written + "".join(v.written for v in group))
        if in_points or group[0] is group[-1] or not any(value.is_share for value in group):
            yield group


def _values_in(source: Source, sentence: Wording) -> list[Value]:
    years = years_by_figure(sentence, sentence.amounts)
    return [Value.of(token, source, None, years.get(token)) for token in sentence.amounts]


def _are_alike(values: Values, unit_of_result: Token | None = None) -> bool:
    units = [value.unit for value in values] + ([unit_of_result.unit] if unit_of_result else [])
    shares = {value.is_share for value in values}
    if unit_of_result and unit_of_result.unit:
        shares.add(is_share(unit_of_result.unit))
    return len(shares) == 1 and (
        True in shares or all(units_compatible(units[0], u) for u in units)
    )


def _ordered(pair: Values, context: str) -> list[tuple[Value, Value]]:
    """Return the pair as (new, old), in each order that the years and the verb allow."""
    rose, fell = (re.search(cue, context, re.IGNORECASE) is not None for cue in (_RISE, _FALL))
    orders = [(pair[0], pair[1]), (pair[1], pair[0])]
    if pair[0].years and pair[1].years and pair[0].years != pair[1].years:
        orders = [(new, old) for new, old in orders if max(new.years) > max(old.years)]
    if rose != fell and not any(value.is_negative for value in pair):
        orders = [(new, old) for new, old in orders if (new.amount > old.amount) == rose]
    return orders


def _change(pair: Values, figure: Token, context: str) -> Iterator[Derivation]:
    if len(pair) != 2 or pair[0] is pair[1] or not _are_alike(pair):
        return
    low, high = sorted(pair, key=lambda value: value.amount)
    orders = _ordered(pair, context)
    gap = high.amount - low.amount
    if orders and _are_alike(pair, figure):
        yield Derivation(gap, f"{high.written} - {low.written}", (high, low))
    if low.is_negative != high.is_negative:
        gap = high.amount + low.amount
        yield from _total(pair, figure, context)
    is_rate = (is_share(figure.unit) or _may_be_fraction(figure)) and not low.is_share
    for new, old in orders if is_rate else ():
        if old.amount:
            text = f"({new.written} - {old.written}) / {old.written}"
            yield Derivation(gap / old.amount, text, (new, old), is_inexact=True)


def _may_be_fraction(figure: Token) -> bool:
    return figure.unit is None and not figure.scale and "." in figure.key


def _total(values: Values, figure: Token, context: str) -> Iterator[Derivation]:
    # A figure is added to itself only if the sentence speaks of a total.
    is_doubled = values[0] is values[-1] and not re.search(_TOTAL, context, re.IGNORECASE)
    if _are_alike(values, figure) and not is_doubled:
        text = " + ".join(value.written for value in values)
        yield Derivation(sum(value.amount for value in values), text, tuple(values))


def _mean(values: Values, figure: Token, context: str) -> Iterator[Derivation]:
    for total in _total(values, figure, context) if values[0] is not values[-1] else ():
        text = f"({total.text}) / {len(values)}"
        yield Derivation(total.amount / len(values), text, total.inputs, is_inexact=True)


def _ratio(pair: Values, figure: Token, _: str) -> Iterator[Derivation]:
    if len(pair) != 2 or pair[0] is pair[1] or figure.scale or any(v.is_share for v in pair):
        return
    for part, whole in (pair, pair[::-1]):
        is_rate = part.unit == figure.unit != whole.unit
        is_part = is_share(figure.unit) and part.amount <= whole.amount
        if whole.amount and (is_rate or is_part or figure.unit is None):
            text = f"{part.written} / {whole.written}"
            yield Derivation(part.amount / whole.amount, text, (part, whole), is_inexact=True)


def _product(pair: Values, figure: Token, _: str) -> Iterator[Derivation]:
    if len(pair) != 2 or is_share(figure.unit):
        return
    for base, factor in (pair, pair[::-1]):
        if base.unit == figure.unit != factor.unit:
            text = f"{base.written} × {factor.written}"
            yield Derivation(base.amount * factor.amount, text, (base, factor))
            for sign, symbol in ((1, "+"), (-1, "-")) if factor.is_share else ():
                text = f"{base.written} × (1 {symbol} {factor.written})"
                yield Derivation(base.amount * (1 + sign * factor.amount), text, (base, factor))


def _complement(values: Values, figure: Token, _: str) -> Iterator[Derivation]:
    """Derive what a share leaves of the whole: 80% from 20%."""
    value = values[0]
    is_part = value.is_share or (value.unit is None and value.amount < 1)
    if value is values[-1] and is_part and (is_share(figure.unit) or _may_be_fraction(figure)):
        yield Derivation(1 - value.amount, f"1 - {value.written}", (value,))
        if _may_be_fraction(figure):
            yield Derivation(1 + value.amount, f"1 + {value.written}", (value,))


def _per_period(values: Values, figure: Token, context: str) -> Iterator[Derivation]:
    """Convert a rate to another period. A price that names no period is taken as monthly."""
    value = values[0]
    per = figure.per or ("year" if re.search("(?i)annual|per year|yearly|全年", context) else "")
    if value is values[-1] and per and figure.unit and value.unit == figure.unit:
        factor = _IN_A_YEAR[value.per or "month"] / _IN_A_YEAR[per]
        yield Derivation(value.amount * factor, f"{value.written} × {factor:.4g}", (value,))


_CUES: dict[Operation, str] = {
    _change: _CHANGE,
    _total: _TOTAL,
    _ratio: _SHARE,
    _mean: _MEAN,
    _product: _PRODUCT,
    _complement: "",
    _per_period: "",
}
