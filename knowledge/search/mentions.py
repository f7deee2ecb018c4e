"""Find the names in a question: those of the documents' subjects, and those of strangers."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..text.editions import find_editions
from ..text.questions import find_keywords
from ..text.terms import CJK, fold, is_cjk

_WORD = re.compile(rf"(?:[^\W_{CJK}]|&(?=\w)|(?<=\w)-(?=\w))+")
_POSSESSIVE = re.compile(r"['’]s\b|(?<=s)['’](?!\w)")
_BEFORE_A_PARTY = re.compile(r"\b(?:for|of|at|by|from|does|did|has|is|was)\s+$", re.IGNORECASE)
_STARTS_SENTENCE = re.compile(r"(?:^|[.?!:\n])\W*$")
_AFTER_A_CHINESE_NAME = r"的|公司|集团|在|\s*\d{4}"
_CHINESE_PARTY = re.compile(rf"^\W*(?:请问)?([{CJK}]{{2,10}}?)(?=公司|集团|在?\s*\d{{4}}\s*财?年)")
_NOT_A_PARTY = re.compile("[我你本该这那哪截至于]")
_MOST_WORDS, _MOST_CHARACTERS, _MOST_STRANGERS = 5, 2000, 6
_MOST_KEYWORDS = 4


class Mention(NamedTuple):
    text: str
    is_written_as_name: bool  # It has a capital that no rule demands, or it owns something.


class _Phrase(NamedTuple):
    """Some capitalised words in a row, without those that are dates."""

    text: str
    opens_sentence: bool
    is_possessive: bool
    may_be_a_party: bool


def squeezed(text: str) -> str:
    """Make "Coca-Cola", "Coca Cola" and "COCACOLA" equal."""
    return re.sub(r"[\W_]", "", fold(text))


def mentions_of(names: Iterable[tuple[str, str]], question: str) -> list[tuple[str, str, Mention]]:
    """Return those of the `(key, name)` pairs that a question mentions, and how it does."""
    question = question[:_MOST_CHARACTERS]
    phrases = [*_phrases(question)]
    words = [*_WORD.finditer(question)]
    runs = {
        squeezed(text): text
        for at, first in enumerate(words)
        for last in words[at : at + _MOST_WORDS]
        for text in [question[first.start() : last.end()]]
    }
    whole: list[tuple[str, str, Mention]] = []
    short: list[tuple[str, str, Mention]] = []
    for key, name in names:
        if text := _chinese_mention(name, question) if is_cjk(name) else runs.get(squeezed(name)):
            is_name = not text.islower() or bool(re.search(rf"{re.escape(text)}['’]", question))
            whole.append((key, name, Mention(text, is_name)))
        elif phrase := next((p for p in phrases if _is_short_for(p, name)), None):
            short.append((key, name, Mention(phrase.text, True)))
    # In "Nike's target margin", Target is not named, and "American" is taken by American Express.
    taken = " ".join(mention.text for _, _, mention in whole)
    short = [found for found in short if found[2].text not in taken]
    as_names = [found for found in whole if found[2].is_written_as_name]
    return (
        as_names + [found for found in short if not (as_names and found[2].text.isupper())] or whole
    )


def find_strangers(question: str, uses: Callable[[str], list[str]]) -> list[str]:
    """Return the names that a question asks about. `uses` gives the documents' spellings of one."""
    question = question[:_MOST_CHARACTERS]
    if (party := _CHINESE_PARTY.match(question)) and not _NOT_A_PARTY.search(party[1]):
        return [party[1]]
    phrases = [*_phrases(question)]
    words = _WORD.findall(question)
    if phrases and len(words) <= _MOST_KEYWORDS and not any(map(_is_grammar, words)):
        # Mere keywords, as in "Initech revenue 2022", are no sentence with a capital at its start.
        phrases[0] = phrases[0]._replace(may_be_a_party=not phrases[0].text.isupper())
    owners = [phrase for phrase in phrases if phrase.is_possessive]
    owners += [
        _Phrase(word[0], False, True, True)
        for word in _WORD.finditer(question)
        if word[0].islower() and _POSSESSIVE.match(question, word.end()) and not uses(word[0])
        if len(word[0]) > 4  # This leaves out "it's", "what's" and "let's".
    ]
    for candidates in (owners, phrases):
        names = [p.text for p in candidates[:_MOST_STRANGERS] if _is_a_name(p, uses)]
        if names:
            return list(dict.fromkeys(names))
    return []


def _is_a_name(phrase: _Phrase, uses: Callable[[str], list[str]]) -> bool:
    def is_common(text: str) -> bool:
        spellings = uses(text)
        return sum(map(str.islower, spellings)) * 3 > len(spellings)

    if phrase.is_possessive and not phrase.opens_sentence:
        return phrase.text.lower() != "company"
    if is_common(phrase.text) or len(phrase.text) < 2:
        return False
    if phrase.is_possessive or phrase.may_be_a_party:
        return True
    words = phrase.text.split()
    if phrase.opens_sentence and len(words) == 1:
        return bool(uses(phrase.text)) and not phrase.text.isupper()
    return not (phrase.text.isupper() or all(map(is_common, words)))


def _phrases(question: str) -> Iterator[_Phrase]:
    question = find_editions(question).rest.replace("  ", " , ")
    runs: list[list[re.Match[str]]] = []
    for word in _WORD.finditer(question):
        if word[0].lower() == word[0] or _is_grammar(word[0]):
            continue
        if runs and question[runs[-1][-1].end() : word.start()] in (" ", " & "):
            runs[-1].append(word)
        else:
            runs.append([word])
    for run in runs:
        start, end = run[0].start(), run[-1].end()
        before = question[max(start - 12, 0) : start]
        yield _Phrase(
            question[start:end],
            opens_sentence=bool(_STARTS_SENTENCE.search(question, 0, start)),
            is_possessive=bool(_POSSESSIVE.match(question, end)),
            may_be_a_party=bool(_BEFORE_A_PARTY.search(before)),
        )


def _is_grammar(word: str) -> bool:
    """Check for a word such as "Does", whose capital only starts the sentence."""
    is_acronym = word.isupper() and len(word) > 1
    return not is_acronym and len(find_keywords(f"{word} 0").subject) == 1


def _is_short_for(phrase: _Phrase, name: str) -> bool:
    """ "MGM" is short for MGM Resorts, "Pepsi" for PepsiCo, and "AMEX" for American Express."""
    said, words = squeezed(phrase.text), [squeezed(word) for word in name.split()]
    whole = "".join(words)
    if len(said) < 3 or (phrase.opens_sentence and not phrase.is_possessive and said != words[0]):
        return False
    is_a_part = any(
        "".join(words[start:end]) == said
        for start in range(len(words))
        for end in range(start + 1, len(words) + 1)
    )
    if is_a_part or (whole.startswith(said) and len(said) >= max(4, 0.7 * len(whole))):
        return True
    has_inner_capital = phrase.text[1:] != phrase.text[1:].lower() and " " not in phrase.text
    starts = [
        "(?:" + "|".join(re.escape(word[:n]) for n in range(1, 4)) + ")" if word else "n?"
        for word in words
    ]
    may_abbreviate = len(words) > 1 and (has_inner_capital or len(said) == 4)
    return may_abbreviate and re.fullmatch("".join(starts), said) is not None


def _chinese_mention(name: str, question: str) -> str:
    """A company is called by the start of its registered name."""
    for length in range(len(name), 1, -1):
        is_clear = length == len(name) or length >= 4
        if re.search(
            name[:length] + ("" if is_clear else f"(?:{_AFTER_A_CHINESE_NAME})"), question
        ):
            return name[:length]
    return ""
