"""Text as search terms: stems for spaced scripts, characters and their pairs for Chinese."""

import re
import unicodedata
from functools import lru_cache

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

# Kana and Hangul too: like Chinese, they are found by pairs of characters.
CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
CJK_CHARACTER = re.compile(f"[{CJK}]")
_WORD_OR_RUN = re.compile(rf"[{CJK}]+|[^\W_{CJK}]+(?:\+\+|#(?!\w))?")
_STEMMER = (
    TextAnalyzerBuilder(Tokenizer.raw())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)


def fold(text: str) -> str:
    """One spelling for upper and lower case, and for full-width and plain characters."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    return _STEMMER.analyze(word)[0]


def words_and_runs(text: str) -> list[str]:
    """The words of the text, with each unbroken run of Chinese as one item."""
    return _WORD_OR_RUN.findall(fold(text))


def is_cjk(text: str) -> bool:
    return CJK_CHARACTER.match(text) is not None


def pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def index_terms(text: str) -> list[str]:
    """Every term by which the text can be found."""
    items = words_and_runs(text)
    if not CJK_CHARACTER.search("".join(items)):
        return list(map(stem, items))  # Much of the time of indexing is spent here.
    terms: list[str] = []
    for item in items:
        terms += [*item, *pairs(item)] if is_cjk(item) else [stem(item)]
    return terms


def reading_length(text: str) -> int:
    """Length in English characters: a Chinese one says as much as three of those."""
    return len(text) if text.isascii() else len(text) + 2 * len(CJK_CHARACTER.findall(text))
