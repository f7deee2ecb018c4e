"""Find, parse and rewrite citation marks such as `[1]`, in every spelling that models use."""

import re

_LABEL = (
    r"(?i:sources?|src|id|doc(?:ument)?|passage|ref(?:erence)?|evidence|cit(?:ation|e)"
    r"|来源|资料|文档|文献|证据|引用|参考) ?[:：#_]? ?"
)
_NUMBER = rf"(?:{_LABEL})?\^?\d{{1,9}}"
_NUMBERS = rf"{_NUMBER}(?:(?: ?[,，、;；\-–] ?|,? and |和){_NUMBER}){{0,30}}"
# A page, section or file name may follow the number: `[1, p. 3]`, `【1†terms.md】`.
_PLACE = (
    r"(?:(?::\d+)?†|[:：] ?(?=[^\W\d])|[,，] ?(?=(?i:pp?\b|page|sec|para|line|slide|table)|[§第]))"
    r"[^\[\]【】()⟦⟧\n]{0,80}"
)
_INSIDE = rf"{_NUMBERS}(?:{_PLACE})?"
_IN_BRACKETS = re.compile(rf"[\[【［] ?({_INSIDE}) ?[\]】］]")
_MARK = (
    rf"(?:\[\[{_INSIDE}\]\]|[(（](?={_LABEL}){_INSIDE}[)）]|[\[【［] ?{_INSIDE} ?[\]】］])"
    r"(?:\(#[^()\s]{0,80}\))?"
)
_CODE = re.compile(r"(?s:```.*?```)|`[^`\n]{1,500}`")
_LONGEST_RANGE = 50

CITATION = re.compile(_MARK)
CITATION_RUN = re.compile(rf"{_MARK}(?:[,，、]? ?{_MARK})*")
DEFUSED = rf"⟦{_INSIDE}⟧"
_RUN_OR_CODE = re.compile(rf"(?P<code>{_CODE.pattern})|{CITATION_RUN.pattern}")
_MARK_OR_CODE = re.compile(rf"(?P<code>{_CODE.pattern})|{_MARK}")


def defuse_citations(text: str) -> str:
    """Return `text` with each mark such as `[3]` rewritten as `⟦3⟧`.

    Use this on source text, so that its own footnotes are not mistaken for an answer's citations.
    """
    return CITATION.sub(_defused, text)


def restore_citations(text: str) -> str:
    """Undo `defuse_citations`. Every character keeps its offset."""
    return text.replace("⟦", "[").replace("⟧", "]")


def find_citations(text: str) -> list[re.Match[str]]:
    """Find the citation marks outside code, where `items[0]` is only an index."""
    return [found for found in _MARK_OR_CODE.finditer(text) if not found["code"]]


def cited_numbers(mark: str) -> list[int]:
    """Return the source numbers in a mark: `[1, 3-5]` gives 1, 3, 4 and 5."""
    named = re.search(_NUMBERS, mark)
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?: ?[-–] ?(\d+))?", named[0] if named else ""):
        low, high = int(first), int(last or first)
        numbers += range(low, high + 1) if 0 <= high - low <= _LONGEST_RANGE else (low, high)
    return numbers


def format_citations(numbers: list[int]) -> str:
    return "".join(f"[{number}]" for number in numbers)


def with_plain_citations(text: str) -> str:
    """Rewrite every mark as `[1]`, and restore the brackets in code copied from a source."""

    def plain(found: re.Match[str]) -> str:
        return (
            restore_citations(found[0])
            if found["code"]
            else format_citations(cited_numbers(found[0]))
        )

    return _MARK_OR_CODE.sub(plain, text)


def without_citations(text: str) -> str:
    """Remove the citation marks, and the space before each of them."""
    *cited, rest = _RUN_OR_CODE.sub(lambda found: found["code"] or "\0", text).split("\0")
    return ("".join(part.rstrip() for part in cited) + rest).strip()


def _defused(mark: re.Match[str]) -> str:
    if mark[0][0] in "(（":
        return re.sub(rf"^.({_INSIDE}).", r"⟦\1⟧", mark[0])
    return _IN_BRACKETS.sub(r"⟦\1⟧", mark[0])
