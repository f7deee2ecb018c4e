"""Turn text into search terms: stems for words, and characters and bigrams for Chinese."""

import re
import unicodedata
from functools import lru_cache

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

# Japanese kana and Korean Hangul are included, since they too are searched by bigrams.
CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
CJK_CHARACTER = re.compile(f"[{CJK}]")
_WORD_OR_RUN = re.compile(rf"[{CJK}]+|[^\W_{CJK}]+(?:\+\+|#(?!\w))?")
_LOOK_ALIKE = re.compile("[\u2e80-\u2fdf\uf900-\ufb06]")
# Unicode's normal forms map the Kangxi radicals to characters, but not these supplementary ones.
_RADICALS = dict(
    zip(
        "⺁⺇⺎⺏⺐⺒⺓⺛⺞⺠⺧⺫⺬⺯⺱⺲⺹⺽⺾⻁⻂⻃⻄⻅⻆⻇⻈⻉⻋⻌⻍⻎⻏⻐⻑⻒⻓⻔⻕⻖⻘⻙⻚⻛⻜⻝⻟⻠⻡⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲",
        "厂几兀尣尢巳幺旡歺民牛罒示糹罓罒耂臼艹虎衤覀西见角角讠贝车辶辶辶阝钅長镸长门阜阝青韦页风飞食飠饣首马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀",
        strict=True,
    )
) | {"\u2f3e": "户"}  # The normal form of this one is the traditional 戶.
_STEMMER = (
    TextAnalyzerBuilder(Tokenizer.raw())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)


def with_usual_characters(text: str) -> str:
    """Replace ligatures, and the radicals that PDFs store for Chinese characters of like shape."""
    return _LOOK_ALIKE.sub(lambda found: _usual_character(found[0]), text)


def _usual_character(character: str) -> str:
    return _RADICALS.get(character) or unicodedata.normalize("NFKC", character)


def fold(text: str) -> str:
    """Normalise case and full-width characters, so that equal words compare equal."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", with_usual_characters(text)).casefold().replace("’", "'")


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
