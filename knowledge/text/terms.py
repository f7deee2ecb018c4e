"""Turn text into search terms: stems for words, and characters and bigrams for Chinese."""

import re
import unicodedata
from functools import lru_cache

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

# Japanese kana and Korean Hangul are included, since they too are searched by bigrams.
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
    """Normalise case and full-width characters, so that equal words compare equal."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    return _STEMMER.analyze(word)[0]


def words_and_runs(text: str) -> list[str]:
    """Split text into words, keeping each unbroken run of Chinese as one item."""
    return _WORD_OR_RUN.findall(fold(text))


def is_cjk(text: str) -> bool:
    return CJK_CHARACTER.match(text) is not None


def bigrams(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def index_terms(text: str) -> list[str]:
    items = words_and_runs(text)
    if not CJK_CHARACTER.search("".join(items)):
        return list(map(stem, items))  # This shortcut saves much of the indexing time.
    terms: list[str] = []
    for item in items:
        terms += [*item, *bigrams(item)] if is_cjk(item) else [stem(item)]
    return terms


def reading_length(text: str) -> int:
    """Measure text in English characters, counting each Chinese character as three."""
    return len(text) if text.isascii() else len(text) + 2 * len(CJK_CHARACTER.findall(text))
