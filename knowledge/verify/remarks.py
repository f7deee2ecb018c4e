"""Recognise the sentences of an answer that claim nothing, or that only reason from other ones."""

import re

from ..text.citations import CITATION, without_citations
from ..text.layout import find_sentences
from ..text.terms import stem
from ..text.wording import Wording
from .sources.source import Sources

_DOCUMENTS = (
    r"(?:documents?|documentation|evidence|passages?|sources?|texts?|excerpts?|context|materials?"
    r"|(?:provided|given|available|cited|these) (?:\w+ )?(?:pages?|information|data|statements?)"
    r"|pages?|filings?|report|handbook|manual)"
)
_TELL = (
    r"(?:say|said|state|mention|give|provide|specif|contain|include|list|show|disclose|report|cover"
    r"|address|describe|explain|indicate|confirm|identif|name|answer|detail|break|define|tell|found"
    r"|available|present|discuss)"
)
_SAYS_IT_IS_MISSING = re.compile(
    rf"\b{_DOCUMENTS}(?: \w+){{0,3}}? (?:(?:not|never|\w+n't)(?: \w+ly)? {_TELL}"
    rf"|{_TELL}\w* (?:no|nothing|neither)\b|lacks?\b|(?:is|are) silent)"
    rf"|(?:\bnot|n't)(?: \w+ly)? (?:{_TELL}\w* )?(?:in|by|from) (?:\w+ ){{0,3}}{_DOCUMENTS}\b"
    rf"|\b(?:none of|neither|no) (?:the |these )?{_DOCUMENTS} {_TELL}"
    r"|\bno (?:\w+ )?(?:mention|information) (?:of|on|about)\b"
    r"|\b(?:I|we) (?:can|could|do|did) ?n[o']?t (?:find|tell|say|determine|calculate|confirm)"
    r"|\bcan ?not be (?:\w+ly )?(?:determined|calculated|computed|confirmed|answered|worked out)"
    r"|(?:文档|文件|资料|材料|证据|原文|来源|段落)[^，。]{0,8}(?:未|没有?)[^，。]{0,4}"
    r"(?:提[及到供]|给出|说明|列出|披露|包含|涉及|显示|记载|找到|相关|关于)"
    r"|无法[^，。]{0,10}(?:确定|得知|计算|回答|判断)",
    re.IGNORECASE,
)
_CLAUSE_BREAK = re.compile(
    r"[;；]|[,，] ?(?=(?:but|so|though|although|however|while|yet|only|and (?:the|it|they))\b"
    rf"|但|不过|因此|所以|[只仅])| but | and (?=(?:the )?(?:\w+ )?{_DOCUMENTS}|I\b|there\b)",
    re.IGNORECASE,
)
# The text before a remark's comma is a claim of its own if it concedes a point or gives a figure.
_OWN_CLAIM = re.compile(
    r"\b(?:although|though|while|whereas)\b|虽然|[$€£¥]\d|\d(?:%|[.,]\d|(?<!\d{4}) [a-z])", re.I
)
_YES_OR_NO = re.compile(
    r"\W*(?:(?:short )?answer\W+)?(?:yes|no|not (?:quite|exactly|really)|correct"
    r"|是的?|不是?的?|[不]?可以|[不]?能|否|对|没?有)"
    r"(?:, (?:it|they|you|there) (?:is|are|was|were|does|do|did|can|has|have|will)"
    r"(?: ?not|n?'t)?)?\W*",
    re.IGNORECASE,
)
_REASONING = re.compile(
    r"=|≈|^\W*(?:(?:so|therefore|thus|hence|overall|yes|no,|in (?:short|summary|conclusion)"
    r"|(?:this|that) (?:means|suggests|indicates|implies|shows|makes)|on (?:this|that|these)"
    r"|to (?:calculate|compute|determine|find|work out)|let's|let us"
    r"|(?:first|next|then|now|finally),? we|I (?:use|take|treat|assume|read|define)d?)\b"
    r"|因此|所以|综上|可见|总之|这(?:说明|表明|意味着)|是的|不是)",
    re.IGNORECASE,
)
_SOURCE_LIST = re.compile(
    r"\W*(?:sources?|references?|citations?|来源|参考(?:资料|文献)?)\W*[:：]", re.I
)
_PLACE_WORDS = frozenset(map(stem, ["page", "p", "pp", "line", "section"]))


def without_remarks(sentence: str) -> str:
    """Remove a bare yes or no, and each clause that only says what the sources lack."""
    if _YES_OR_NO.fullmatch(sentence):
        return ""
    if not _SAYS_IT_IS_MISSING.search(sentence := sentence.replace("’", "'")):
        return sentence
    kept: list[str] = []
    for clause in _CLAUSE_BREAK.split(sentence):
        if remark := _SAYS_IT_IS_MISSING.search(clause):
            before = ", ".join(re.split(", |，", clause[: remark.start()])[:-1])
            clause = before if _OWN_CLAIM.search(before) else ""
        kept += [clause.strip()] if clause else []
    return ", ".join(kept)


def is_abstention(text: str) -> bool:
    """Return whether an uncited answer says only that the documents lack the information."""
    if CITATION.search(text) or not _SAYS_IT_IS_MISSING.search(text.replace("’", "'")):
        return False
    return not any(without_remarks(sentence.text) for sentence in find_sentences(text))


def is_reasoning(sentence: str) -> bool:
    """Return whether a sentence is a formula, a step of a method, or a conclusion."""
    return _REASONING.search(sentence.replace(r"\approx", "≈")) is not None


def is_source_list(sentence: str, sources: Sources) -> bool:
    """Return whether a sentence only names the sources, as "Sources: [1] terms.md" does."""
    label = _SOURCE_LIST.match(sentence)
    if not label and not CITATION.match(sentence):
        return False
    rest = without_citations(CITATION.sub(" ", sentence[label.end() if label else 0 :]))
    named = _PLACE_WORDS.union(*(source.labels.vocabulary for source in sources))
    return Wording.of(rest.replace("_", " ")).content <= named
