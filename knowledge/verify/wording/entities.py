"""Find the named entities in a claim that are in neither its sources nor the question."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from ...text.languages import detect_language
from ...text.terms import stem
from ...text.wording import Token, Tokens, Wording, as_phrase
from ..findings import Finding, Findings
from ..sources.source import Source, Sources, citation_hint, citation_marks, with_same_files

# These words are often capitalised, but refer to a document or a role and are not names.
_COMMON = """
    source document file text passage article section chapter page slide sheet table figure step
    note policy handbook manual guide report terms faq pdf appendix summary overview wikipedia
    company mr mrs ms dr prof sir st jr sr inc ltd ok id am pm ad bc ce bce tv see fiscal year
"""
_COMMON_KEYS = frozenset(map(stem, _COMMON.split()))
# Each group has the names of one country that do not share a stem.
_SAME_COUNTRY = """
    us usa america american states, uk britain british kingdom england english, france french,
    netherlands dutch holland, spain spanish, wales welsh, ireland irish, scotland scottish scots,
    denmark danish, poland polish, finland finnish, switzerland swiss, greece greek, norway
    norwegian, china chinese, ussr soviet, thailand thai, philippines filipino
"""
_COUNTRIES = [frozenset(map(stem, names.split())) for names in _SAME_COUNTRY.split(",")]
_ALIASES = {key: country for country in _COUNTRIES for key in country}
_ADJECTIVE = re.compile(r"(?:i?an|is[mt]|ese|ish|ic|i?a|[eoyi])$")
_BEFORE_CAPITAL = re.compile(r"[:;|!?\"“‘—–•→>=/*+]| - ")
_LABEL = re.compile(
    r"[^:：|=]{1,60}(?:[:：](?!\d)|=)|\*\*[^*]{1,60}(?:\*\* ?[-–—(]|\.\*\*)|\|[^|]{1,60}"
)
# Every first word has a capital. It counts as a name if one of these follows: "Acme reported".
_AFTER_ACTOR = re.compile(
    r"(?:'s\b|,? (?:Inc|Corp|Ltd|Co)\b| (?:had|reported|posted|earned|spent|generated|recorded"
    r"|booked|sold|paid|employs|employed|acquired|announced|said|says)\b)"
)
# Without a dictionary, a common ending is the best sign that a first word is not a name.
_ORDINARY_ENDING = re.compile(r"(?:[^'suaio]s|ing|ed|ly|ion|ment|ness|ity|[ae]nce|ship|ive|ful)$")
# Every German noun has a capital. Unlike a name, it mostly follows an article or an adjective.
_BEFORE_GERMAN_NOUN = re.compile(r"(?:\b(?:das|k?ein|[aiu]m|zu[mr]|vom|pro)|e[mnrs]?|\d) \Z", re.I)
_LONGEST_ABBREVIATION = 3
_SHORTEST_CLIPPING = 4
_NEAR_SPELLING = 0.85


def check_names(claim: Wording, cited: Sources, sources: Sources, question: Source) -> Findings:
    if claim.text.isupper() or any(source.is_other_language(claim.text) for source in cited):
        return
    related = with_same_files(cited, sources)
    others = [source for source in sources if source not in related]
    for name in _find_names(claim):
        # Writers often abbreviate a source's term themselves, as "IV" for "intravenous". So an
        # unknown abbreviation matters only if a figure may be attributed to it.
        is_shorthand = all(is_abbreviation(word, claim) for word in name) and not claim.amounts
        if is_shorthand or _is_german_noun(name, claim) or _is_known(name, claim, related):
            continue
        mentioning = [source for source in others if as_phrase(name) in source.whole.phrase]
        # A name in the question needs no source, unless it titles a document that is not cited.
        is_borrowed = claim.numbers and any(as_phrase(name) in s.labels.phrase for s in mentioning)
        if _is_known(name, claim, [question]) and not is_borrowed:
            continue
        written = claim.plain[name[0].start : name[-1].end].removesuffix("'s")
        reason = f"The name {written} is not in {citation_marks(cited)}{citation_hint(mentioning)}."
        yield Finding(reason, is_proved=False, is_about_name=True)


def has_variant(word: Token, claim: Wording, sources: Sources) -> bool:
    """Return whether the sources have a name in any form, such as "Italian" for "Italy"."""
    return is_capitalised(word) and _is_known([word], claim, sources)


def is_capitalised(token: Token) -> bool:
    return token.is_content and token.written[0].isupper() and token.key not in _COMMON_KEYS


def is_common_word(token: Token) -> bool:
    return _ORDINARY_ENDING.search(token.written) is not None


def is_sentence_start(wording: Wording, at: int) -> bool:
    """Return whether any word would be capitalised here, as at the start of a sentence."""
    gap = wording.tokens[at].gap
    if gap.rstrip("* ")[-1:].isalpha():  # The word follows an article.
        return False
    follows_stop = at > 0 and "." in gap and len(wording.keys[at - 1]) > _LONGEST_ABBREVIATION
    return at == 0 or follows_stop or bool(_BEFORE_CAPITAL.search(gap.replace("**", "")))


def are_same_name(ours: Tokens, theirs: Tokens) -> bool:
    """Return whether two spellings may be the same name, as "EU" and "European Union" are."""
    sides = ((ours, theirs), (theirs, ours))
    is_initials = any(len(t.key) > 1 and t.key in _initials(b) for a, b in sides for t in a)
    return is_initials or any(_are_variants(a.key, b.key) for a in ours for b in theirs)


def _find_names(wording: Wording) -> Iterator[list[Token]]:
    """Yield each run of capitalised words, except in labels and at the start of a sentence."""
    label = _LABEL.match(wording.plain)
    run: list[Token] = []
    for at, token in enumerate(wording.tokens):
        if (label and token.start < label.end()) or not is_capitalised(token) or len(token.key) < 2:
            continue
        if is_sentence_start(wording, at) and not _is_actor(wording, token):
            continue
        if run and wording.plain[run[-1].end : token.start] not in (" ", "-", " of "):
            yield run
            run = []
        run.append(token)
    if run:
        yield run


def _is_german_noun(name: list[Token], claim: Wording) -> bool:
    is_plain = len(name) == 1 and name[0].written.istitle()
    is_placed = is_plain and _BEFORE_GERMAN_NOUN.search(claim.before(name[0], 10)) is not None
    return is_placed and detect_language(claim.text) == "de"


def _is_actor(wording: Wording, token: Token) -> bool:
    end = token.start + len(token.written.removesuffix("'s"))
    return _AFTER_ACTOR.match(wording.plain, end) is not None and not is_common_word(token)


def _is_known(name: list[Token], claim: Wording, sources: Sources) -> bool:
    """Accept a longer or shorter form of a source's name, but not a namesake."""
    # The claim may define its own abbreviation, as in "days payable outstanding (DPO)".
    if any(_abbreviates(word, [t for t in claim.tokens if t is not word]) for word in name):
        return True
    own = name
    before = claim.tokens[claim.places[name[0]] - 1]
    if is_capitalised(before) and claim.plain[before.end : name[0].start] == " ":
        name = [before, *name]  # The sentence's first word may be part of the name.
    found = [word for word in name if any(_mentions(source, word, name) for source in sources)]
    if all(word in found or any(_mentions(s, word, own) for s in sources) for word in own):
        return True
    return bool(found) and not any(_has_namesake(name, word, found, sources) for word in found)


def _has_namesake(name: list[Token], word: Token, found: list[Token], sources: Sources) -> bool:
    """Return whether the claim has "John Brown" where the sources have only "John Smith"."""
    at = name.index(word)
    for step in (-1, 1):
        if 0 <= at + step < len(name) and name[at + step] not in found:
            theirs = {
                _neighbour(source.body, place, step)
                for source in sources
                for place, key in enumerate(source.body.keys)
                if key == word.key
            }
            if theirs and theirs.isdisjoint([None, *(token.key for token in name)]):
                return True
    return False


def _neighbour(wording: Wording, at: int, step: int) -> str | None:
    """Return the adjacent word of the same name, to the left (-1) or the right (1)."""
    at += step
    if not 0 <= at < len(wording.tokens) or wording.tokens[at + (step < 0)].gap != " ":
        return None
    return wording.keys[at] if is_capitalised(wording.tokens[at]) else None


def _mentions(source: Source, word: Token, name: list[Token]) -> bool:
    known = source.whole.vocabulary
    if word.key in known or not known.isdisjoint(_ALIASES.get(word.key, ())):
        return True
    # File names join words.
    joined = stem("".join(token.form.removesuffix("'s") for token in name))
    if len(name) > 1 and not known.isdisjoint([stem(_initials(name)), joined]):
        return True
    if _abbreviates(word, source.whole.tokens):
        return True
    alike = [key for key in known if key[:2] == word.key[:2]]
    is_form = any(_are_variants(word.key, key) for key in alike)
    return is_form or bool(get_close_matches(word.key, alike, 1, _NEAR_SPELLING))


def is_abbreviation(word: Token, claim: Wording) -> bool:
    has_digit = claim.plain[word.end : word.end + 1].isdigit()
    return has_digit or 2 * sum(map(str.isupper, word.written)) > len(word.written)


def _abbreviates(word: Token, tokens: Tokens) -> bool:
    """Return whether a word is the initials of consecutive tokens, with or without stop words."""
    letters = word.written.removesuffix("'s").removesuffix("s").replace(".", "").replace("&", "")
    if not letters.isupper():
        return False
    # Any text has two words with given initials, so for two letters the words must be capitalised.
    initials = [
        "?" if len(letters) < 3 and t.is_content and t.written[0].islower() else t.key[0]
        for t in tokens
    ]
    with_small = "".join(initials)
    without = "".join(i for i, t in zip(initials, tokens, strict=True) if t.is_content)
    return letters.lower() in without or (len(letters) > 2 and letters.lower() in with_small)


def _are_variants(first: str, second: str) -> bool:
    """Match a place with its adjective, and a name with its clipping, such as "Postgres"."""
    shorter, longer = sorted((_root(first), _root(second)), key=len)
    is_clipping = len(shorter) > _SHORTEST_CLIPPING and longer.startswith(shorter)
    return shorter == longer or is_clipping or second in _ALIASES.get(first, ())


def _root(key: str) -> str:
    root = _ADJECTIVE.sub("", key)
    return root if len(root) > 3 else key


def _initials(name: Tokens) -> str:
    return "".join(token.key[0] for token in name if token.is_content)
