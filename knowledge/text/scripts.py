"""What writing systems other than the Latin one need before their words can be found."""

import re
import unicodedata
from collections.abc import Iterator

# Japanese kana and Korean Hangul are included, since they too are searched by bigrams.
CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
# Thai, Lao, Burmese and Khmer put no spaces between words.
UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"
UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
# Vowel signs, tone marks and accents are parts of words, though `\w` does not match them.
MARKS = "".join(c for c in map(chr, range(0x300, 0x1800)) if unicodedata.category(c)[0] == "M")


def normalize(text: str) -> str:
    """Apply NFKC, and rejoin the Thai and Lao vowel that it splits, as dictionaries have it."""
    normal = unicodedata.normalize("NFKC", text)
    return normal.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")


def word_spans(run: str) -> Iterator[tuple[int, int]]:
    """Find the words in a run of letters of an unspaced script, with ICU's dictionaries."""
    from icu4py.breakers import WordBreaker

    end = 0
    for word in WordBreaker(run, "th"):
        start, end = end, end + len(word)
        yield start, end
