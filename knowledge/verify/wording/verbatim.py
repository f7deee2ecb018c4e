"""Check whether a claim quotes a source sentence whole, or omits a part that qualifies it."""

import re

from ...text.units import parse_unit
from ...text.wording import Token, Wording
from ..findings import Finding, Findings, excerpt, suspected
from ..sources.source import Source, Sources
from ..statements import Statement

_DENIES = r"\b(?:myths?|false|untrue|wrong|misconceptions?|rumou?rs?|den(?:y|ie[sd])|not true)\b"
_DENIES += "|谣言|误[解区]|并非|错误"
_LIMITS = (
    r"\b(?:if|unless|provided|except|only (?:when|for)|as long as)\b|如果|若|除非|只[有要]|仅当"
)
_QUALIFIES = re.compile(f"{_DENIES}|{_LIMITS}", re.IGNORECASE)
_FORBIDS = r"\b(?:prohibit|forbid|avoid|banned|exclu[ds])|禁止|严禁|避免|除外"
_GOVERNS = re.compile(rf"{_DENIES}|{_FORBIDS}|^\W*(?:{_LIMITS})", re.IGNORECASE)
# Tokens omit these marks, which change meaning: signs, fractions, a unit's case, strikethrough.
_SIGNS = re.compile(
    r"[±^]|~~|!=|(?<=\d)/(?=\d)|\((?=\$?[\d,.]+\))|[A-Z](?=\$)|(?i:\ba (?=few|little))"
    r"|(?<=\d) ?[kKmMGT][A-Za-z]{1,3}\b"
)
_LONGEST_COMPLEMENT = 3


def find_verbatim_source(statement: Statement, cited: Sources) -> Source | None:
    """Return the source that has the sentence word for word, in the same context."""
    claim = statement.wording if statement.role != "remark" else Wording.of(statement.text)
    ours = list(map(_spelling, claim.tokens))
    for source in cited:
        for sentence, lead_in in source.sentences.items():
            is_same_start = ours and sentence.keys[: len(ours)] == claim.keys
            if not is_same_start or ours != list(map(_spelling, sentence.tokens[: len(ours)])):
                continue
            rest = sentence.tokens[len(ours) :]
            is_whole = not rest or (claim.tokens[-1].kind == "unit" and _is_complement(rest))
            is_whole = is_whole and _meaningful_marks(claim) == _meaningful_marks(sentence)
            is_question = sentence.plain.endswith("?") and not claim.plain.endswith("?")
            if is_whole and not is_question and _keeps_lead_in(statement, lead_in):
                return source
    return None


def check_conditions(statement: Statement, cited: Sources) -> Findings:
    """Suspect a claim that copies a sentence without its "if", "unless" or "it is a myth"."""
    claim = statement.wording
    if not claim.content or (statement.above and _QUALIFIES.search(statement.above.text)):
        return
    findings: list[Finding] = []
    for source in cited:
        for sentence, lead_in in source.sentences.items():
            if claim.phrase not in sentence.phrase:
                continue
            is_dropped = _QUALIFIES.search(sentence.plain) and not _QUALIFIES.search(claim.plain)
            if not is_dropped and _keeps_lead_in(statement, lead_in):
                return
            text = excerpt(f"{lead_in.text} {sentence.text}" if lead_in else sentence.text)
            findings += [suspected(f"It leaves out part of what [{source.number}] says: {text}.")]
    yield from findings[:1]


def _spelling(token: Token) -> str:
    """Keep word endings and a version's digits, since "opens" is not "opened"."""
    is_bare = token.is_number and "." in token.digits and not (token.unit or token.scale)
    return token.digits if is_bare else token.form or token.key


def _is_complement(rest: list[Token]) -> bool:
    """Return whether the omitted end is harmless, like "of purchase" after "within 7 days"."""
    is_words = all(token.is_content for token in rest[1:])
    return rest[0].key == "of" and is_words and len(rest) <= _LONGEST_COMPLEMENT


def _meaningful_marks(wording: Wording) -> list[str]:
    found = (sign.strip() for sign in _SIGNS.findall(wording.plain))
    return [sign for sign in found if not (sign.islower() and parse_unit(sign))]


def _keeps_lead_in(statement: Statement, lead_in: Wording | None) -> bool:
    """Require an item under "You may not:" or "If you are late:" to keep that lead-in."""
    if lead_in is None or not ("not" in lead_in.keys or _GOVERNS.search(lead_in.plain)):
        return True
    return statement.above is not None and statement.above.wording.keys == lead_in.keys
