"""Whether a claim repeats a source's sentence, or only a part that cannot stand alone."""

import re
from collections.abc import Iterator, Sequence

from ..text.units import unit_named
from ..text.wording import Token, Wording
from .findings import Finding, excerpt, suspected
from .sources import Source
from .statements import Statement

_DENIES = r"\b(?:myths?|false|untrue|wrong|misconceptions?|rumou?rs?|den(?:y|ie[sd])|not true)\b"
_DENIES += "|谣言|误[解区]|并非|错误"
_LIMITS = (
    r"\b(?:if|unless|provided|except|only (?:when|for)|as long as)\b|如果|若|除非|只[有要]|仅当"
)
_QUALIFIES = re.compile(f"{_DENIES}|{_LIMITS}", re.IGNORECASE)
_FORBIDS = r"\b(?:prohibit|forbid|avoid|banned|exclu[ds])|禁止|严禁|避免|除外"
_GOVERNS = re.compile(rf"{_DENIES}|{_FORBIDS}|^\W*(?:{_LIMITS})", re.IGNORECASE)
# What tokens leave out and a reader does not: signs, fractions, a unit's capitals, struck-out text.
_SIGNS = re.compile(
    r"[±^]|~~|!=|(?<=\d)/(?=\d)|\((?=\$?[\d,.]+\))|[A-Z](?=\$)|(?i:\ba (?=few|little))"
    r"|(?<=\d) ?[kKmMGT][A-Za-z]{1,3}\b"
)
_LONGEST_COMPLEMENT = 3


def find_repeated(statement: Statement, cited: Sequence[Source]) -> Source | None:
    """The source that has the whole sentence, with nothing around it that changes its sense."""
    claim = statement.wording if statement.role != "remark" else Wording.of(statement.text)
    ours = list(map(_spelling, claim.tokens))
    for source in cited:
        for sentence, lead_in in source.lead_ins.items():
            is_same_start = ours and sentence.keys[: len(ours)] == claim.keys
            if not is_same_start or ours != list(map(_spelling, sentence.tokens[: len(ours)])):
                continue
            rest = sentence.tokens[len(ours) :]
            is_whole = not rest or (claim.tokens[-1].kind == "unit" and _is_complement(rest))
            is_whole = is_whole and _signs(claim) == _signs(sentence)
            is_question = sentence.plain.endswith("?") and not claim.plain.endswith("?")
            if is_whole and not is_question and _stands_alone(statement, lead_in):
                return source
    return None


def dropped_conditions(statement: Statement, cited: Sequence[Source]) -> Iterator[Finding]:
    claim = statement.wording
    if not claim.content:
        return
    is_qualified = _QUALIFIES.search(claim.plain)
    holders = [
        (
            source,
            f"{lead_in.text} {sentence.text}" if lead_in else sentence.text,
            (_QUALIFIES.search(sentence.plain) and not is_qualified)
            or not _stands_alone(statement, lead_in),
        )
        for source in cited
        for sentence, lead_in in source.lead_ins.items()
        if claim.phrase in sentence.phrase
    ]
    above = statement.above.text if statement.above else ""
    if holders and all(qualifies for *_, qualifies in holders) and not _QUALIFIES.search(above):
        source, text, _ = holders[0]
        yield suspected(f"It leaves out part of what [{source.number}] says: {excerpt(text)}.")


def _spelling(token: Token) -> str:
    """Word endings count, since "opens" is not "opened". So do the digits of a version."""
    is_bare = token.is_number and "." in token.digits and not (token.unit or token.scale)
    return token.digits if is_bare else token.form or token.key


def _is_complement(rest: list[Token]) -> bool:
    """The "of purchase" that "within 7 days" can do without."""
    is_words = all(token.is_content for token in rest[1:])
    return rest[0].key == "of" and is_words and len(rest) <= _LONGEST_COMPLEMENT


def _signs(wording: Wording) -> list[str]:
    found = (sign.strip() for sign in _SIGNS.findall(wording.plain))
    return [sign for sign in found if not (sign.islower() and unit_named(sign))]


def _stands_alone(statement: Statement, lead_in: Wording | None) -> bool:
    """An item under "You may not:" or "If you are late:" needs that lead-in in the answer too."""
    if lead_in is None or not ("not" in lead_in.keys or _GOVERNS.search(lead_in.plain)):
        return True
    return statement.above is not None and statement.above.wording.keys == lead_in.keys
