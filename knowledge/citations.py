"""What a citation mark looks like."""

import re

_NUMBERS = r"\^?\d{1,9}(?: ?[,，、;；\-–] ?\d{1,9}){0,30}"
_MARK = rf"[\[【［] ?({_NUMBERS}) ?[\]】］]"
_LONGEST_RANGE = 50

CITATION = re.compile(_MARK)
CITATION_RUN = re.compile(rf"{_MARK}(?:[,，、]? ?{_MARK})*")
DEFUSED = rf"⟦{_NUMBERS}⟧"


def defuse_citations(text: str) -> str:
    """Rewrite a document's own `[3]` as `⟦3⟧`, so that it cannot be taken for a citation."""
    return CITATION.sub(r"⟦\1⟧", text)


def rearm_citations(text: str) -> str:
    """Undo `defuse_citations`, keeping every offset."""
    return text.replace("⟦", "[").replace("⟧", "]")


def cited_numbers(mark: str) -> list[int]:
    """The sources that a mark names: `[1, 3-5]` gives 1, 3, 4 and 5."""
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?: ?[-–] ?(\d+))?", mark):
        low, high = int(first), int(last or first)
        numbers += range(low, high + 1) if 0 <= high - low <= _LONGEST_RANGE else (low, high)
    return numbers


def without_citations(text: str) -> str:
    """The text with its citation marks, and the space before each, taken out."""
    *cited, rest = CITATION_RUN.sub("\0", text).split("\0")
    return ("".join(part.rstrip() for part in cited) + rest).strip()
