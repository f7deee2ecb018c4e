"""Tell which language a text is in, from its script and its commonest words."""

import re
from collections import Counter

_SAMPLE = 3000

_NAMES = {
    "ar": "Arabic",
    "bn": "Bengali",
    "da": "Danish",
    "de": "German",
    "el": "Greek",
    "en": "English",
    "es": "Spanish",
    "fa": "Persian",
    "fi": "Finnish",
    "fr": "French",
    "he": "Hebrew",
    "hi": "Hindi",
    "id": "Indonesian",
    "it": "Italian",
    "ja": "Japanese",
    "ko": "Korean",
    "nl": "Dutch",
    "pl": "Polish",
    "pt": "Portuguese",
    "ru": "Russian",
    "sv": "Swedish",
    "ta": "Tamil",
    "th": "Thai",
    "tr": "Turkish",
    "uk": "Ukrainian",
    "ur": "Urdu",
    "vi": "Vietnamese",
    "zh": "Chinese",
}
# Each script stands for its commonest language. A match is about a word's worth of text.
_SCRIPT = re.compile(
    "(?P<latin>[a-zà-öø-ɏḀ-ỿ]+)|(?P<zh>[\u3040-\u30ff\u3400-\u9fff]{1,2})|(?P<ko>[\uac00-\ud7af]+)"
    "|(?P<ru>[\u0400-\u04ff]+)|(?P<ar>[\u0620-\u06d3]+)|(?P<hi>[\u0900-\u0963]+)"
    "|(?P<th>[\u0e01-\u0e4e]{1,4})|(?P<el>[\u0370-\u03ff]{2,})|(?P<he>[\u05d0-\u05ea]+)"
    "|(?P<bn>[\u0980-\u09e3]+)|(?P<ta>[\u0b80-\u0bd7]+)"
)
# These letters tell a language from the commonest one in its script.
_OWN_LETTERS = {
    "zh": {"ja": "[\u3041-\u30fa]"},
    "ru": {"uk": "[іїєґ]"},
    "ar": {"ur": "[ےٹڈڑںھ]", "fa": "[یکپچژگ]"},
}
_ENOUGH_OWN_LETTERS = 0.05
# Text in any script is full of Latin names and code, while the reverse is rare.
_LATIN_WORDS_TO_ONE = 3
_COMMON_WORDS = {
    "en": "the of and to in is are was were for that with on by as it from at this be or an a has "
    "have not what which who how when where why do does did can i you we my me no",
    "de": "der die das und ist sind von zu den dem des mit für auf nicht ein eine einen im in wird "
    "wurde werden sich bei aus was wer wie wo wann warum welche welcher welches ich wir hat war "
    "gibt es kann viele über",
    "es": "el la los las de del y en que un una por con para es son se no al su a lo como fue qué "
    "quién cuál cuáles cuándo dónde cómo cuánto cuántos cuántas hay puedo sobre",
    "fr": "le la les de des du et en un une est sont que qui dans pour pas sur au aux par ce il a "
    "avec se on quel quelle quels quelles quand où comment combien pourquoi je nous vous à été",
    "it": "il lo la le gli i di del della dei e è che un una per in con non sono si al nel nella a "
    "da come chi cosa qual quale quali quando dove quanto quanti perché posso",
    "pt": "o a os as de do da dos das e é que um uma em no na para com não por se ao são foi como "
    "quem qual quais quando onde quanto quantos quantas posso sobre",
    "nl": "de het een en van in is dat op te zijn voor met niet aan er door wordt worden werd bij "
    "ook die was wat wie hoe waar wanneer waarom welke hoeveel ik kan",
    "sv": "och att det som en ett är av för på med till den inte har de om i vad vem hur när jag",
    "da": "og at det som en et er af for på med til den ikke har de om i hvad hvem hvor jeg",
    "fi": "ja on ei että oli ovat se tai kun myös sekä mukaan mikä mitä kuka kuinka milloin",
    "pl": "i w na z się nie do to że jest od po dla przez są jak czy co kto ile kiedy gdzie",
    "tr": "ve bir bu için ile da de olarak olan en çok daha ne nedir nasıl hangi kaç kim mi",
    "id": "yang dan di dengan untuk dari ini itu dalam tidak pada adalah apa siapa berapa",
    "vi": "và của là có trong được các một những cho không với này đã gì nào bao nhiêu",
}
_WORDS_OF = {code: frozenset(words.split()) for code, words in _COMMON_WORDS.items()}


def detect_language(text: str) -> str:
    """Return the ISO 639-1 code of a text's language, or "en" if that is unclear."""
    sample = _sample_of(text).lower()
    found = [(match.lastgroup or "", match[0]) for match in _SCRIPT.finditer(sample)]
    latin = [word for script, word in found if script == "latin"]
    others = Counter(script for script, _ in found if script != "latin")
    language, common = _by_common_words(latin)
    for script, words in others.most_common(1):
        if words * _LATIN_WORDS_TO_ONE >= len(latin) and words > common:
            return _by_own_letters(script, words, sample)
    return language


def language_name(code: str) -> str:
    """Return a language's name in English. An unknown code is returned as it is."""
    return _NAMES.get(code, code)


def _sample_of(text: str) -> str:
    """Take from the start, the middle and the end, since a first page may be in English."""
    if len(text) <= _SAMPLE:
        return text
    size, middle = _SAMPLE // 3, len(text) // 2
    return " ".join((text[:size], text[middle : middle + size], text[-size:]))


def _by_own_letters(script: str, words: int, sample: str) -> str:
    for code, letters in _OWN_LETTERS.get(script, {}).items():
        if len(re.findall(letters, sample)) > words * _ENOUGH_OWN_LETTERS:
            return code
    return script


def _by_common_words(words: list[str]) -> tuple[str, int]:
    """Return the language with the most common words here, and how many it has."""
    counts = Counter(words)
    scores = {
        code: sum(counts[word] for word in known.intersection(counts))
        for code, known in _WORDS_OF.items()
    }
    best = max(scores, key=scores.__getitem__)
    # One word proves little, since it may be part of a name such as "Los Angeles".
    is_clear = len(_WORDS_OF[best].intersection(counts)) > 1 and scores[best] * 10 >= len(words)
    best = best if is_clear else "en"
    return best, scores[best]
