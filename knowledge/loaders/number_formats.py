"""Write a cell's value unrounded, with the unit and the scale that its number format shows."""

import operator
import re
from datetime import datetime, time, timedelta
from functools import lru_cache

_TOKEN = re.compile(r'"[^"]*"|[\\_*!].|\[[^\]]*\]|General|[Ee][+-]|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "<>": operator.ne}
_COMPARISONS |= {">": operator.gt, ">=": operator.ge}
_DIGITS = ("0", "#", "?", "@", "general")
_PADDING = " \xa0()-−+"  # A minus sign is written in one way, whatever the format uses for it.


def format_value(value: object, number_format: str = "") -> str:
    """The format is in Excel's notation."""
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if number_format in ("", "General"):
        return f"{value:.15g}"
    tokens = _section_for(value, number_format)
    places = [at for at, token in enumerate(tokens) if token.lower() in _DIGITS]
    if not places:
        # Accounts show a dash for zero.
        return _literal(tokens).strip(_PADDING) or ("0" if value == 0 and any(tokens) else "")
    first, end = places[0], places[-1] + 1
    before, after = _literal(tokens[:first]), _literal(tokens[end:])
    amount = _amount(abs(value) * 100 ** tokens.count("%"), tokens[first:end], tokens[end:])
    sign, prefix, unit = "-" * (value < 0), before.strip(_PADDING), after.strip(_PADDING)
    unit = f" {unit}" if unit not in ("", "%") and after[0].isspace() else unit
    if before[-1:].isspace() and any(map(str.isalpha, prefix)):
        return f"{prefix} {sign}{amount}{unit}"
    return f"{sign}{prefix}{amount}{unit}"


@lru_cache(maxsize=256)
def _sections(number_format: str) -> list[tuple[re.Match[str] | None, list[str]]]:
    """A format has sections for positive, negative and zero values, or for its own conditions."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    usual = [[""], ["[>=0]", ""], ["[>0]", "[<0]", ""]][min(len(sections), 3) - 1]
    return [
        (next(filter(None, map(_CONDITION.fullmatch, [*tokens, condition])), None), tokens)
        for tokens, condition in zip(sections, usual, strict=False)
    ]


def _section_for(value: float, number_format: str) -> list[str]:
    for condition, tokens in _sections(number_format):
        if condition is None or _COMPARISONS[condition[1]](value, float(condition[2])):
            return tokens
    return ["General"]


def _amount(size: float, digits: list[str], rest: list[str]) -> str:
    # Each comma after the digits divides by a thousand.
    after = "".join(rest)
    size /= 1000 ** (len(after) - len(after.lstrip(",")))
    whole = digits[: digits.index(".")] if "." in digits else digits
    # Chinese accounts show tens of thousands by writing a point among the digits, as in 0!.0,.
    if point := next((at for at, token in enumerate(whole) if _literal([token]) == "."), 0):
        return f"{size / 10 ** sum(token in _DIGITS for token in whole[point:]):.15g}"
    width = whole.count("0") if size % 1 == 0 and "E" not in "".join(digits).upper() else 1
    return f"{size:.15g}".zfill(width)


def _literal(tokens: list[str]) -> str:
    return "".join(map(_shown, tokens))


def _shown(token: str) -> str:
    if token.startswith("[$"):  # This names a currency and its locale, as in [$CHF-807].
        return token[2:-1].partition("-")[0]
    if token.startswith(("[", "_", "*")) or token in (",", "."):
        return ""
    return token[1:].removesuffix('"') if token.startswith(('"', "\\", "!")) else token
