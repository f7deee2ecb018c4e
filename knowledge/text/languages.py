"""Tell which language a text is in, from its script and its commonest words."""

import re
from collections import Counter
from collections.abc import Sequence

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
COMMON_WORDS = {
    "en": "the of and to in is are was were for that with on by as it from at this be or an a has "
    "have not do does did can i you we my me no",
    "de": "der die das und ist sind von zu den dem des mit für auf nicht ein eine einen einem im "
    "in wird wurde werden sich bei aus an am nach oder was ich wir hat haben war gibt es kann",
    "es": "el la los las de del y en que un una por con para es son se no al su a lo como fue hay "
    "puedo sobre",
    "fr": "le la les de des du et en un une est sont que qui dans pour pas sur au aux par ce il a "
    "avec se on ne qu comment je nous vous à été",
    "it": "il lo la le gli i di del della dei e è che un una per in con non sono si al nel nella a "
    "da ha come chi cosa qual quando dove posso",
    "pt": "o a os as de do da dos das e é que um uma em no na para com não por se ao são foi como "
    "qual quando posso sobre",
    "nl": "de het een en van in is dat op te zijn voor met niet aan er door wordt worden werd bij "
    "ook die was wat hoe ik kan",
    "sv": "och att det som en ett är av för på med till den inte har de om i vad vem hur när jag",
    "da": "og at det som en et er af for på med til den ikke har de om i jeg",
    "fi": "ja on ei että oli ovat se tai kun myös sekä mukaan",
    "pl": "i w na z się nie do to że jest od po dla przez są jak co ile",
    "tr": "ve bir bu için ile da de olarak olan en çok daha ne kim mi",
    "id": "yang dan di dengan untuk dari ini itu dalam tidak pada adalah apa",
    "vi": "và của là có trong được các một những cho không với này đã gì nào bao nhiêu",
}
# These are seldom names or words of another language, so one is enough to tell a short question.
QUESTION_WORDS = {
    "en": "what which who whose how when where why",
    "de": "wer wen wem wessen wie wo wann warum wieso weshalb welche welcher welches welchen "
    "welchem wofür womit wodurch woher wohin worauf woraus worin wovon wozu viele wieviel",
    "es": "qué quién quiénes cuál cuáles cuándo dónde cómo cuánto cuánta cuántos cuántas",
    "fr": "quel quelle quels quelles lequel laquelle quand où combien pourquoi",
    "it": "quale quali quanto quanta quanti quante perché",
    "pt": "quem quais onde quanto quanta quantos quantas quê",
    "nl": "wie waar wanneer waarom welk welke hoeveel waarvoor waarmee",
    "sv": "vilken vilket vilka varför",
    "da": "hvad hvem hvor hvornår hvordan hvorfor hvilken hvilket hvilke",
    "fi": "mikä mitä kuka kuinka milloin missä miksi",
    "pl": "czy kto kiedy gdzie dlaczego jaki jaka jakie który która które",
    "tr": "nedir nasıl hangi kaç nerede",
    "id": "siapa berapa kapan bagaimana mengapa",
}
_ASKING = frozenset(word for words in QUESTION_WORDS.values() for word in words.split())
_WORDS_OF = {
    code: frozenset(f"{words} {QUESTION_WORDS.get(code, '')}".split())
    for code, words in COMMON_WORDS.items()
}
_TELLING = frozenset[str]().union(*_WORDS_OF.values())
_ONLY_ENGLISH = _WORDS_OF["en"].difference(*(_WORDS_OF[code] for code in _WORDS_OF if code != "en"))
_WORDS_TO_A_COMMON_ONE = 10


def detect_language(text: str) -> str:
    """Return the ISO 639-1 code of a text's language, or "en" if that is unclear."""
    sample = _sample_of(text).lower()
    if sample.isascii():
        return latin_language(re.findall("[a-z]+", sample))
    found = [(match.lastgroup or "", match[0]) for match in _SCRIPT.finditer(sample)]
    latin = [word for script, word in found if script == "latin"]
    others = Counter(script for script, _ in found if script != "latin")
    for script, words in others.most_common(1):
        is_quoted = words <= sum(word in _TELLING for word in latin)
        if words * _LATIN_WORDS_TO_ONE >= len(latin) and not is_quoted:
            return _by_own_letters(script, words, sample)
    return latin_language(latin)


def latin_language(words: Sequence[str]) -> str:
    """Tell the languages of the Latin script apart, given a text's words in lower case."""
    found = _TELLING.intersection(words)
    if len(found) < 2 * len(found & _WORDS_OF["en"]) - 1 and "the" in found:
        return "en"  # This shortcut keeps English quick to index.
    asking = found & _ASKING
    scores = {code: len(found & own) + len(asking & own) for code, own in _WORDS_OF.items()}
    best = max(scores, key=scores.__getitem__)
    # One word proves little, since it may be part of a name such as "Los Angeles".
    if best == "en" or scores[best] < 2:
        return "en"
    common = sum(word in _WORDS_OF[best] for word in words)
    return best if common * _WORDS_TO_A_COMMON_ONE >= len(words) else "en"


def is_plainly_english(words: Sequence[str]) -> bool:
    """Return whether these words show that they are English, and are not just taken to be."""
    return not _ONLY_ENGLISH.isdisjoint(words) and latin_language(words) == "en"


def are_different_languages(first: str, second: str) -> bool:
    """Return whether two texts plainly differ in language, which a bare table may not show."""
    ours, theirs = detect_language(first), detect_language(second)
    if ours == theirs or ours not in _WORDS_OF or theirs not in _WORDS_OF:
        return ours != theirs
    return _prefers(first, ours, theirs) and _prefers(second, theirs, ours)


def language_name(code: str) -> str:
    """Return a language's name in English. An unknown code is returned as it is."""
    return _NAMES.get(code, code)


def _sample_of(text: str) -> str:
    """Take from the start, the middle and the end, since a first page may be in English."""
    if len(text) <= _SAMPLE:
        return text
    size, middle = _SAMPLE // 3, len(text) // 2
    return " ".join((text[:size], text[middle : middle + size], text[-size:]))


def _prefers(text: str, language: str, other: str) -> bool:
    words = set(re.findall(r"\w+", _sample_of(text).lower()))
    own, others = words & _WORDS_OF[language], words & _WORDS_OF[other]
    return len(own - others) > 2 * len(others - own)


def _by_own_letters(script: str, words: int, sample: str) -> str:
    for code, letters in _OWN_LETTERS.get(script, {}).items():
        if len(re.findall(letters, sample)) > words * _ENOUGH_OWN_LETTERS:
            return code
    return script
