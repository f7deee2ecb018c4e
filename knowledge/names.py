"""Find the names and quotations in a sentence that its sources do not hold."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from .sources import Source, marks
from .terms import CJK_CHARACTER, stem
from .wording import Token, Wording

# Capitalised words by which a writer refers to a document or a role, and names nobody.
_COMMON = """
    source document file text passage article section chapter page slide sheet table figure step
    note policy handbook manual guide report terms faq pdf appendix summary overview wikipedia
    company mr mrs ms dr prof sir st jr sr inc ltd ok id am pm ad bc ce bce tv see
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
_OPENS = re.compile(r"[:;|!?\"“‘—–•→>]| - ")
_LABEL = re.compile(r"[^:：|]{1,60}[:：](?!\d)|\*\*[^*]{1,60}(?:\*\* ?[-–—(]|\.\*\*)|\|[^|]{1,60}")
_QUOTATION = re.compile(
    r'(?<![\da-zA-Z])"([^"]{1,600})"|“([^“”]{1,600})”|「([^「」]{1,600})」|《([^《》]{1,200})》'
)
_DOCUMENT_TITLE = re.compile("(?:政策|手册|指南|须知|说明|规则|条款|常见问题)》")
_OMISSION = re.compile(r"\.\.\.|…|\[[^\[\]]{0,40}\]")
_LONGEST_ABBREVIATION = 3
_SENTENCES_TO_A_CLAIM = 3
_MOST_UNSAID = 0.4
_FEW_WORDS = 3
_TITLE_CASE = 0.75
_NEAR_SPELLING = 0.85
_MOSTLY_CHINESE = 0.2


def is_capitalised(token: Token) -> bool:
    return token.is_content and token.written[0].isupper() and token.key not in _COMMON_KEYS


def opens(wording: Wording, at: int) -> bool:
    """Whether any word would have a capital here."""
    gap = wording.tokens[at].gap
    if gap.rstrip("* ")[-1:].isalpha():  # after an article
        return False
    follows_stop = at > 0 and "." in gap and len(wording.keys[at - 1]) > _LONGEST_ABBREVIATION
    return at == 0 or follows_stop or bool(_OPENS.search(gap))


def find_names(wording: Wording) -> Iterator[range]:
    """Each run of words whose capitals neither their place nor a label in title case explains."""
    label = _LABEL.match(wording.text)
    start = len(Wording.of(label[0]).tokens) + 1 if label else 0
    run = range(0)
    for at, token in enumerate(wording.tokens[start:], start):
        if not is_capitalised(token) or opens(wording, at) or len(token.key) < 2:
            continue
        is_joined = at == run.stop and token.gap in (" ", "-")
        if run and (is_joined or wording.keys[run.stop : at] == ["of"]):
            run = range(run.start, at + 1)
            continue
        if run:
            yield run
        run = range(at, at + 1)
    if run:
        yield run


def unknown_name(claim: Wording, cited: Sequence[Source], sources: Sequence[Source]) -> str | None:
    if claim.text.isupper() or _is_translated(claim, cited):
        return None
    # A passage may say "he" of someone whom its document names elsewhere.
    files = {source.file for source in cited if source.file}
    related = [source for source in sources if source in cited or source.file in files]
    for span in find_names(claim):
        if _is_borne_out(claim, span, related):
            continue
        name = claim.tokens[span.start : span.stop]
        written = "".join(token.gap + token.written for token in name).removeprefix(name[0].gap)
        reason = f"The name {written} is not in {marks(cited)}"
        if holders := [source for source in sources if _phrase(name) in source.phrase]:
            return f"{reason}: correct it, or cite {marks(holders)} if that is what it rests on."
        return f"{reason}: use the source's name, or remove it."
    return None


def _is_borne_out(claim: Wording, span: range, sources: Sequence[Source]) -> bool:
    name = claim.tokens[span.start : span.stop]
    if any(_phrase(name) in source.phrase for source in sources):
        return True
    words = [token for token in name if token.is_content]
    # It may leave out a middle name.
    shortened = re.compile(rf" {re.escape(name[0].key)} \S+{re.escape(_phrase(name[1:]))}")
    if len(words) > 1 and any(shortened.search(source.phrase) for source in sources):
        return True
    held = [word for word in words if any(_holds(source, word, words) for source in sources)]
    first = claim.tokens[span.start - 1]
    if name[0].gap == " " and is_capitalised(first):  # it begins with the sentence's first word
        held += [first] if any(first.key in source.vocabulary for source in sources) else []
    elif len(words) == 1:
        return bool(held)
    if not held:
        return False
    # Ordinary words in title case, such as "the Refund Window", name nobody.
    if not any(word.key in source.capitalised for word in held for source in sources):
        return True
    if any(word not in held for word in words) and _has_namesake(claim, held, sources):
        return False
    # A name may be fuller or shorter than the source's, if the source says the rest.
    return _is_mostly_said(claim, sources)


def _has_namesake(claim: Wording, held: list[Token], sources: Sequence[Source]) -> bool:
    """Whether the claim has "John Brown" where the sources know only "John Smith"."""
    sentences = [sentence for source in sources for sentence in source.sentences]
    keys = {word.key for word in held}
    for word in held:
        at = claim.places[word]
        for step in (-1, 1):
            ours = _neighbour(claim, at, step)
            places = ((s, n) for s in sentences for n, key in enumerate(s.keys) if key == word.key)
            theirs = {_neighbour(sentence, n, step) for sentence, n in places}
            is_one_other = len(theirs) == 1 and theirs.isdisjoint([None, *claim.vocabulary])
            if ours and ours not in keys and is_one_other:
                return True
    return False


def _neighbour(wording: Wording, at: int, step: int) -> str | None:
    """The next word of the same name, to the left or the right."""
    at += step * (2 if wording.keys[at + step : at + step + 1] == ["of"] else 1)
    if not 0 <= at < len(wording.tokens) or wording.tokens[at + (step < 0)].gap != " ":
        return None
    return wording.keys[at] if is_capitalised(wording.tokens[at]) else None


def _is_mostly_said(claim: Wording, sources: Sequence[Source]) -> bool:
    """Whether a few sentences hold most of the claim's words between them."""
    unsaid = claim.content
    shared = [s.content & unsaid for source in sources for s in source.sentences]
    for _ in range(_SENTENCES_TO_A_CLAIM):
        unsaid = min((unsaid - words for words in shared), key=len, default=unsaid)
    return len(unsaid) <= max(_MOST_UNSAID * len(claim.content), _FEW_WORDS)


def _phrase(name: Sequence[Token]) -> str:
    return f" {' '.join(token.key for token in name)} "


def unknown_quotation(claim: Wording, cited: Sequence[Source]) -> str | None:
    for found in _QUOTATION.finditer(claim.text):
        quoted = found[found.lastindex or 0]
        if _DOCUMENT_TITLE.search(found[0]):
            continue
        for part in map(Wording.of, _OMISSION.split(quoted)):
            is_held = any(part.phrase in source.phrase for source in cited)
            # A title of several words is checked as a name, which may be given in part.
            words = [token for token in part.tokens if token.is_content]
            capitals = sum(word.written[0].isupper() for word in words)
            is_title = capitals > 1 and capitals >= _TITLE_CASE * len(words)
            if words and not is_title and not is_held and not _is_translated(part, cited):
                return (
                    f"The quotation {found[0]} is not in {marks(cited)}: "
                    "copy the source's words exactly, or drop the quotation marks."
                )
    return None


def are_one_name(ours: Sequence[Token], theirs: Sequence[Token]) -> bool:
    """Whether two spellings may name one thing, as "EU" and "European Union" do."""
    roots = {_root(token.key) for token in theirs}
    return (
        any(_root(t.key) in roots or t.key in _initials(theirs) for t in ours if len(t.key) > 1)
        or any(token.key in _initials(ours) for token in theirs if len(token.key) > 1)
        or any(other.key in _ALIASES.get(token.key, ()) for token in ours for other in theirs)
    )


def _holds(source: Source, word: Token, name: list[Token]) -> bool:
    known = source.vocabulary
    if word.key in known or not known.isdisjoint(_ALIASES.get(word.key, ())):
        return True
    if len(name) > 1 and stem(_initials(name)) in known:
        return True
    if word.written.rstrip("s'").isupper():
        letters = word.written.rstrip("s'").replace(".", "").lower()
        return letters in source.initials
    alike = [key for key in known if key[:2] == word.key[:2]]
    is_derived = _root(word.key) in map(_root, alike)
    return is_derived or bool(get_close_matches(word.key, alike, 1, _NEAR_SPELLING))


def _initials(name: Sequence[Token]) -> str:
    return "".join(token.key[0] for token in name if token.is_content)


def _root(key: str) -> str:
    """The same for a place and its adjective."""
    root = _ADJECTIVE.sub("", key)
    return root if len(root) > 3 else key


def _is_translated(wording: Wording, cited: Sequence[Source]) -> bool:
    """Whether it is in another language than a source, so that its words cannot be looked up."""
    is_chinese = CJK_CHARACTER.search(wording.text) is not None
    for source in cited:
        share = len(CJK_CHARACTER.findall(source.text[:2000])) / len(source.text[:2000] or " ")
        is_foreign = share == 0 if is_chinese else share > _MOSTLY_CHINESE
        if is_foreign:
            return True
    return False
