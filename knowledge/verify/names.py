"""Find the names in a claim that neither its sources nor the question hold."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from ..text.terms import stem
from ..text.wording import Token, Wording
from .findings import Finding, suspected
from .periods import amounts_in
from .sources import Source, marks, same_documents

# Capitalised words by which a writer refers to a document or a role, and names nobody.
_COMMON = """
    source document file text passage article section chapter page slide sheet table figure step
    note policy handbook manual guide report terms faq pdf appendix summary overview wikipedia
    company mr mrs ms dr prof sir st jr sr inc ltd ok id am pm ad bc ce bce tv see fiscal year
"""
_COMMON_KEYS = frozenset(map(stem, _COMMON.split()))
# Names of one country that share no stem.
_SAME_COUNTRY = """
    us usa america american states, uk britain british kingdom england english, france french,
    netherlands dutch holland, spain spanish, wales welsh, ireland irish, scotland scottish scots,
    denmark danish, poland polish, finland finnish, switzerland swiss, greece greek, norway
    norwegian, china chinese, ussr soviet, thailand thai, philippines filipino
"""
_COUNTRIES = [frozenset(map(stem, names.split())) for names in _SAME_COUNTRY.split(",")]
_ALIASES = {key: country for country in _COUNTRIES for key in country}
_ADJECTIVE = re.compile(r"(?:i?an|is[mt]|ese|ish|ic|i?a|[eoyi])$")
_OPENS = re.compile(r"[:;|!?\"“‘—–•→>=/*+]| - ")
_LABEL = re.compile(
    r"[^:：|=]{1,60}(?:[:：](?!\d)|=)|\*\*[^*]{1,60}(?:\*\* ?[-–—(]|\.\*\*)|\|[^|]{1,60}"
)
# Any word has a capital at the start of a sentence. These show that it is an owner or an actor.
_ACTS = re.compile(
    r"(?:'s\b|,? (?:Inc|Corp|Ltd|Co)\b| (?:had|reported|posted|earned|spent|generated|recorded"
    r"|booked|sold|paid|employs|employed|acquired|announced|said|says)\b)"
)
# With no dictionary, an ending is the sign that a sentence's first word is an ordinary one.
_ORDINARY_ENDING = re.compile(r"(?:[^'suaio]s|ing|ed|ly|ion|ment|ness|ity|[ae]nce|ship|ive|ful)$")
_LONGEST_ABBREVIATION = 3
_SHORTEST_CLIPPING = 4
_NEAR_SPELLING = 0.85


def unknown_names(
    claim: Wording, cited: Sequence[Source], sources: Sequence[Source], question: Source
) -> Iterator[Finding]:
    if claim.text.isupper() or any(source.is_foreign_to(claim.text) for source in cited):
        return
    related = same_documents(cited, sources)
    others = [source for source in sources if source not in related]
    for name in _find_names(claim):
        # An abbreviation is often the writer's own for what the source spells another way, as
        # "IV" for "intravenous". It matters by itself only where it may own a figure.
        is_shorthand = all(is_abbreviation(word, claim) for word in name) and not amounts_in(claim)
        if is_shorthand or _is_held(name, claim, related):
            continue
        holders = [source for source in others if _phrase(name) in source.phrase]
        # A name in the question is given, unless it titles another document than the figure's.
        is_borrowed = claim.numbers and any(_phrase(name) in s.labels.phrase for s in holders)
        if _is_held(name, claim, [question]) and not is_borrowed:
            continue
        written = claim.plain[name[0].start : name[-1].end].removesuffix("'s")
        cure = f": cite {marks(holders)} if that is what it rests on" if holders else ""
        yield suspected(f"The name {written} is not in {marks(cited)}{cure}.")


def is_spelt_otherwise(word: Token, claim: Wording, sources: Sequence[Source]) -> bool:
    """Whether the sources have a capitalised word in another form, as "EU" or "Italian"."""
    return is_capitalised(word) and _is_held([word], claim, sources)


def is_capitalised(token: Token) -> bool:
    return token.is_content and token.written[0].isupper() and token.key not in _COMMON_KEYS


def is_ordinary(token: Token) -> bool:
    return _ORDINARY_ENDING.search(token.written) is not None


def opens(wording: Wording, at: int) -> bool:
    """Whether any word would have a capital here."""
    gap = wording.tokens[at].gap
    if gap.rstrip("* ")[-1:].isalpha():  # after an article
        return False
    follows_stop = at > 0 and "." in gap and len(wording.keys[at - 1]) > _LONGEST_ABBREVIATION
    return at == 0 or follows_stop or bool(_OPENS.search(gap.replace("**", "")))


def are_one_name(ours: Sequence[Token], theirs: Sequence[Token]) -> bool:
    """Whether two spellings may name one thing, as "EU" and "European Union" do."""
    return (
        any(_are_forms(one.key, other.key) for one in ours for other in theirs)
        or any(token.key in _initials(theirs) for token in ours if len(token.key) > 1)
        or any(token.key in _initials(ours) for token in theirs if len(token.key) > 1)
    )


def _find_names(wording: Wording) -> Iterator[list[Token]]:
    """Each run of words whose capitals neither their place nor a label in title case explains."""
    label = _LABEL.match(wording.plain)
    run: list[Token] = []
    for at, token in enumerate(wording.tokens):
        if (label and token.start < label.end()) or not is_capitalised(token) or len(token.key) < 2:
            continue
        if opens(wording, at) and not _acts(wording, token):
            continue
        if run and wording.plain[run[-1].end : token.start] not in (" ", "-", " of "):
            yield run
            run = []
        run.append(token)
    if run:
        yield run


def _acts(wording: Wording, token: Token) -> bool:
    end = token.start + len(token.written.removesuffix("'s"))
    return _ACTS.match(wording.plain, end) is not None and not is_ordinary(token)


def _is_held(name: list[Token], claim: Wording, sources: Sequence[Source]) -> bool:
    """A name may be fuller or shorter than the source's, but not another that shares a word."""
    if any(_is_spelt_out(word, claim) for word in name):
        return True
    own = name
    before = claim.tokens[claim.places[name[0]] - 1]
    if is_capitalised(before) and claim.plain[before.end : name[0].start] == " ":
        name = [before, *name]  # The first word of the sentence may be part of it.
    held = [word for word in name if any(_holds(source, word, name) for source in sources)]
    if all(word in held or any(_holds(s, word, own) for s in sources) for word in own):
        return True
    return bool(held) and not any(_has_namesake(name, word, held, sources) for word in held)


def _has_namesake(
    name: list[Token], word: Token, held: list[Token], sources: Sequence[Source]
) -> bool:
    """Whether the claim has "John Brown" where the sources know only "John Smith"."""
    at = name.index(word)
    for step in (-1, 1):
        if 0 <= at + step < len(name) and name[at + step] not in held:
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
    """The next word of the same name, to the left or the right."""
    at += step
    if not 0 <= at < len(wording.tokens) or wording.tokens[at + (step < 0)].gap != " ":
        return None
    return wording.keys[at] if is_capitalised(wording.tokens[at]) else None


def _holds(source: Source, word: Token, name: list[Token]) -> bool:
    known = source.vocabulary
    if word.key in known or not known.isdisjoint(_ALIASES.get(word.key, ())):
        return True
    joined = stem("".join(token.form.removesuffix("'s") for token in name))  # as in a file's name
    if len(name) > 1 and not known.isdisjoint([stem(_initials(name)), joined]):
        return True
    if _abbreviates(word, source.tokens):
        return True
    alike = [key for key in known if key[:2] == word.key[:2]]
    is_form = any(_are_forms(word.key, key) for key in alike)
    return is_form or bool(get_close_matches(word.key, alike, 1, _NEAR_SPELLING))


def is_abbreviation(word: Token, claim: Wording) -> bool:
    has_digit = claim.plain[word.end : word.end + 1].isdigit()
    return has_digit or 2 * sum(map(str.isupper, word.written)) > len(word.written)


def _is_spelt_out(word: Token, claim: Wording) -> bool:
    """As in "days payable outstanding (DPO)", where the claim says what it means."""
    return _abbreviates(word, [token for token in claim.tokens if token is not word])


def _abbreviates(word: Token, tokens: Sequence[Token]) -> bool:
    """Whether its letters begin words in a row, with or without the small ones between them."""
    letters = word.written.removesuffix("'s").removesuffix("s").replace(".", "").replace("&", "")
    if not letters.isupper():
        return False
    # Two letters begin some pair of words in any text, so those words must be a name.
    initials = [
        "?" if len(letters) < 3 and t.is_content and t.written[0].islower() else t.key[0]
        for t in tokens
    ]
    with_small = "".join(initials)
    without = "".join(i for i, t in zip(initials, tokens, strict=True) if t.is_content)
    return letters.lower() in without or (len(letters) > 2 and letters.lower() in with_small)


def _are_forms(first: str, second: str) -> bool:
    """A place and its adjective, or a name and its clipping: "Postgres" for "PostgreSQL"."""
    shorter, longer = sorted((_root(first), _root(second)), key=len)
    is_clipping = len(shorter) > _SHORTEST_CLIPPING and longer.startswith(shorter)
    return shorter == longer or is_clipping or second in _ALIASES.get(first, ())


def _root(key: str) -> str:
    root = _ADJECTIVE.sub("", key)
    return root if len(root) > 3 else key


def _phrase(name: Sequence[Token]) -> str:
    return f" {' '.join(token.key for token in name)} "


def _initials(name: Sequence[Token]) -> str:
    return "".join(token.key[0] for token in name if token.is_content)
