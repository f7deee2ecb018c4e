"""Turn text into search terms: stems for words, and characters and bigrams for Chinese."""

import re
import unicodedata

from .languages import latin_language
from .scripts import CJK, MARKS, UNSPACED_CHARACTER, normalize, word_spans
from .stemming import native_terms, stem

CJK_CHARACTER = re.compile(f"[{CJK}]")
_MARK = re.compile(f"[{MARKS}]")
_BEYOND_ENGLISH = re.compile("[^\\x00-\\x7f£§©®°€\u2010-\u2027]")
_SUFFIX = r"(?:\+\+|#(?!\w))?"
# The first two find the same words as the third, and sooner, in the texts that they suit.
_ASCII_WORD = re.compile(f"[a-z0-9]+{_SUFFIX}")
_UNMARKED_WORD_OR_RUN = re.compile(rf"[{CJK}]+|[^\W_{CJK}]+{_SUFFIX}")
_WORD_OR_RUN = re.compile(rf"[{CJK}]+|(?:[^\W_{CJK}]+[{MARKS}]*)+{_SUFFIX}")
_LOOK_ALIKE = re.compile("[\u2e80-\u2fdf\uf900-\ufb06]")
# Unicode's normal forms map the Kangxi radicals to characters, but not these supplementary ones.
_RADICALS = dict(
    zip(
        "⺁⺇⺎⺏⺐⺒⺓⺛⺞⺠⺧⺫⺬⺯⺱⺲⺹⺽⺾⻁⻂⻃⻄⻅⻆⻇⻈⻉⻋⻌⻍⻎⻏⻐⻑⻒⻓⻔⻕⻖⻘⻙⻚⻛⻜⻝⻟⻠⻡⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲",
        "厂几兀尣尢巳幺旡歺民牛罒示糹罓罒耂臼艹虎衤覀西见角角讠贝车辶辶辶阝钅長镸长门阜阝青韦页风飞食飠饣首马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀",
        strict=True,
    )
) | {"\u2f3e": "户"}  # The normal form of this one is the traditional 戶.


def with_usual_characters(text: str) -> str:
    """Replace ligatures, and the radicals that PDFs store for Chinese characters of like shape."""
    return _LOOK_ALIKE.sub(lambda found: _usual_character(found[0]), text)


def _usual_character(character: str) -> str:
    return _RADICALS.get(character) or unicodedata.normalize("NFKC", character)


def fold(text: str) -> str:
    """Normalise case and full-width characters, so that equal words compare equal."""
    if text.isascii():
        return text.lower()
    return normalize(with_usual_characters(text)).casefold().replace("’", "'")


def words_and_runs(text: str) -> list[str]:
    """Split text into words, keeping each unbroken run of Chinese as one item."""
    text = fold(text)
    if text.isascii() or not _BEYOND_ENGLISH.search(text):
        return _ASCII_WORD.findall(text)
    if not _MARK.search(text):
        return _UNMARKED_WORD_OR_RUN.findall(text)
    return [word for item in _WORD_OR_RUN.findall(text) for word in _words_in(item)]


def _words_in(item: str) -> list[str]:
    if not UNSPACED_CHARACTER.search(item):
        return [item]
    return [item[start:end] for start, end in word_spans(item)]


def is_cjk(text: str) -> bool:
    return CJK_CHARACTER.match(text) is not None


def bigrams(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def index_terms(text: str) -> list[str]:
    """Return every term that a text can be found by."""
    items = words_and_runs(text)
    terms = _terms_of(text, items)
    if (language := latin_language(items)) != "en":
        terms += [term for item in items for term in native_terms(item, language)]
    return terms


def word_terms(text: str) -> list[str]:
    """Return the terms that any text with the same words has, whatever its language."""
    return _terms_of(text, words_and_runs(text))


def _terms_of(text: str, items: list[str]) -> list[str]:
    joined = "" if text.isascii() else "".join(items)
    if joined.isascii() or not CJK_CHARACTER.search(joined):
        return list(map(stem, items))  # This shortcut saves much of the indexing time.
    terms: list[str] = []
    for item in items:
        terms += [*item, *bigrams(item)] if is_cjk(item) else [stem(item)]
    return terms


def reading_length(text: str) -> int:
    """Measure text in English characters, counting each Chinese character as three."""
    return len(text) if text.isascii() else len(text) + 2 * len(CJK_CHARACTER.findall(text))
