"""Reduce a folded word to its stem.

A word's script chooses its stemmer, and a word in Latin letters is stemmed as English, so `stem`
needs no context. Text in another language of the Latin script has `native_terms` besides.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from .languages import language_name
from .scripts import MARKS

_LATIN_STEMMERS = ("da", "de", "es", "fi", "fr", "it", "nl", "pt", "sv", "tr")
_COMPOUNDING = ("de", "nl")
_SHORTEST_PART = 5
_SHORTEST_REST = 3
_ENGLISH = (
    TextAnalyzerBuilder(Tokenizer.raw())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)
_LATIN_WORD = re.compile("[a-zà-öø-ɏ]{3,40}")
_MARK = re.compile(f"[{MARKS}\u0640]")  # The last character only stretches an Arabic word.
_SAME_ARABIC_LETTER = str.maketrans("أإآىیئؤةک", "اااييءءهك")
# Snowball's Arabic stemmer leaves "and the" on a noun and cuts into names, so it is not used.
_ARABIC_FEMININE = re.compile("(?<=...)ي?ة$")
_ARABIC_ARTICLE = re.compile("^و?(?:[بكف]?ال|لل)(?=..)")
_ARABIC_ENDING = re.compile("(?<=...)(?:ي?(?:ات|ان|ون|ين|ا)|ي|ت)?(?:ه[ام]?)?$")
_ARABIC_PREFIXES = re.compile("^[وبل]*[يت]?(?=...)")
_ARABIC_LONG_VOWEL = re.compile("[او]")
_ARABIC_ROOT = 3
# Hindi is spelt with or without the dot under a letter, and with several signs for a nasal.
_HINDI_NASAL = re.compile("ँ|[ङञणनम]्(?=[क-घच-झट-ढत-धप-भ])")
_HINDI_ENDING = re.compile("(?<=..)(?:ि?य(?:ों|ां)|ा?(?:ओं|एं)|ा?[तन][ाेी]|[ािीुूेो]ं?)$")


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    if word.isascii():
        return _ENGLISH.analyze(word)[0]
    if word.isdecimal():
        return "".join(str(int(digit)) for digit in word)
    script = unicodedata.name(word[0], "").partition(" ")[0]
    return _BY_SCRIPT.get(script, _as_english)(word) or word


@lru_cache(maxsize=100_000)
def native_terms(word: str, language: str) -> tuple[str, ...]:
    """Return a word's stem, as in "de:haus", and its possible parts, as in "de~urlaub".

    The prefixes keep these terms from matching English words.
    """
    if language not in _LATIN_STEMMERS or not _LATIN_WORD.fullmatch(word):
        return ()
    root = _snowball(language).analyze(word)[0]
    return (f"{language}:{root}", *(f"{language}~{part}" for part in _parts(root, language)))


@lru_cache(maxsize=10_000)
def native_matches(word: str) -> tuple[str, ...]:
    """Return the `native_terms` that match a word of a query, whatever its language.

    A compound matches its parts and they match it, but two compounds do not match by a part.
    """
    matches: list[str] = []
    for language in _LATIN_STEMMERS if _LATIN_WORD.fullmatch(word) else ():
        root = _snowball(language).analyze(word)[0]
        matches += [f"{language}:{whole}" for whole in (root, *_parts(root, language))]
        matches += [f"{language}~{root}"] * (language in _COMPOUNDING)
    return tuple(matches)


def _parts(root: str, language: str) -> list[str]:
    """Without a dictionary, any long enough start or end of a word may be a word itself."""
    sizes = range(_SHORTEST_PART, len(root) - _SHORTEST_REST + 1)
    return [part for n in sizes for part in (root[:n], root[-n:]) if language in _COMPOUNDING]


@cache
def _snowball(language: str) -> TextAnalyzer:
    stemmer = Filter.stemmer(language_name(language).lower())
    return TextAnalyzerBuilder(Tokenizer.raw()).filter(stemmer).filter(Filter.ascii_fold()).build()


def _as_english(word: str) -> str:
    return _ENGLISH.analyze(word)[0]


def _unmarked(word: str) -> str:
    """Drop the marks of stress and of short vowels, which most writers leave out."""
    return _MARK.sub("", word) or word


def _arabic(word: str) -> str:
    word = _ARABIC_ARTICLE.sub("", _unmarked(word))
    word = _ARABIC_FEMININE.sub("", word).translate(_SAME_ARABIC_LETTER)
    word = _ARABIC_PREFIXES.sub("", _ARABIC_ENDING.sub("", word))
    # Many plurals differ from their singulars only by a long vowel inside.
    consonants = _ARABIC_LONG_VOWEL.sub("", word)
    return consonants if len(consonants) >= _ARABIC_ROOT else word


def _hindi(word: str) -> str:
    return _HINDI_ENDING.sub("", _HINDI_NASAL.sub("ं", word.replace("़", "")))


_BY_SCRIPT: dict[str, Callable[[str], str]] = {
    "ARABIC": _arabic,
    "CYRILLIC": lambda word: _snowball("ru").analyze(_unmarked(word).replace("ё", "е"))[0],
    "DEVANAGARI": _hindi,
    "GREEK": lambda word: _snowball("el").analyze(word)[0],
    "HEBREW": _unmarked,
    "LATIN": lambda word: _as_english(_unmarked(word)),
    "TAMIL": lambda word: _snowball("ta").analyze(word)[0],
}
