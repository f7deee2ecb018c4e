"""Summarise without a model, by quoting from each part of the evidence under its heading."""

from collections.abc import Sequence
from itertools import chain, groupby, zip_longest
from pathlib import PurePath

from ..search.library import Library
from ..search.sections import heading_path, joined_headings, section_number, without_numbering
from ..search.view import LibraryView
from ..text.citations import defuse_citations, without_citations
from ..text.questions import find_keywords
from ..text.terms import index_terms, reading_length
from ..verify.claims import check_claims
from .quotations import Quotation, quotations_of
from .relevance import Evidence, headings_above
from .summary import merit
from .summary_requests import documents_to_summarise, section_of_request

_SECTION_LENGTH, _SUMMARY_LENGTH = 2400, 4500
_POINT, _POINTS_OF_A_SUMMARY, _POINTS_OF_A_SECTION = 300, 16, 8

_Quoted = tuple[int, Quotation]  # The number is that of its passage.


def quote_digest(question: str, evidence: Evidence, library: Library | None) -> str | None:
    """Return a digest if the question asks for a summary or for a report's section."""
    topic, heading = section_of_request(question) or (question, None)
    sources = [s for s in {p["source"] for p in evidence} if library and s in library._index.keys]
    if not (library and sources):
        return None
    view = LibraryView(library, sources)
    is_summary = bool(documents_to_summarise(topic, view))
    if not is_summary and heading is None:
        return None
    evidence = [{**passage, "headings": headings_above(passage, library)} for passage in evidence]
    if is_summary:
        quoted = _from_start_to_end(evidence, is_section=heading is not None)
    else:
        words = view.focus(topic).topic_of(topic)
        quoted = _on_topic(evidence, set(find_keywords(words).wanted_terms))
    return "\n\n".join(_under_headings(quoted, evidence, heading or "")) or None


def _from_start_to_end(evidence: Evidence, *, is_section: bool) -> list[_Quoted]:
    """Quote all of a short text, or else one point from each stretch of the evidence."""
    numbered = list(enumerate(evidence, 1))
    room = _SECTION_LENGTH if is_section else _SUMMARY_LENGTH
    if sum(reading_length(passage["text"]) for passage in evidence) <= room:
        return [(n, one) for n, p in numbered for one in quotations_of(p, n, set(), room)]
    most = _POINTS_OF_A_SECTION if is_section else _POINTS_OF_A_SUMMARY
    merits = {n: merit(p["text"], heading_path(p["headings"])) for n, p in numbered}
    points: list[_Quoted] = []
    for _, stretch in groupby(numbered, lambda pair: (pair[0] - 1) * most // len(numbered)):
        best_first = sorted(stretch, key=lambda pair: merits[pair[0]], reverse=True)
        each = ([(n, one) for one in quotations_of(p, n, set(), _POINT)] for n, p in best_first)
        points += sorted(next(filter(None, each), []), key=lambda pair: not pair[1].is_prose)[:1]
    return points


def _on_topic(evidence: Evidence, topic: set[str]) -> list[_Quoted]:
    """Read on from the start of each subsection in turn, until the section is long enough."""
    turns: dict[tuple[str, ...], list[list[_Quoted]]] = {}
    for number, passage in enumerate(evidence, 1):
        path = passage["headings"]
        found = [*quotations_of(passage, number, topic)]
        is_named = not topic.isdisjoint(index_terms(" ".join(path)))
        own = turns.setdefault(heading_path(path), [[]])
        for one in found if is_named else [one for one in found if one.is_on_topic] or found:
            # A line that only opens a subsection is not worth its heading.
            own += [[]] if _length(own[-1]) >= _POINT else []
            own[-1].append((number, one))
    chosen: list[_Quoted] = []
    for turn in filter(None, chain.from_iterable(zip_longest(*turns.values()))):
        chosen += turn if _length(chosen) < _SECTION_LENGTH else []
    return sorted(chosen, key=lambda pair: pair[0])


def _length(quoted: Sequence[_Quoted]) -> int:
    """A table is taken in at a glance, so it leaves room for what is said about it."""
    return sum(min(reading_length(one.text), _SECTION_LENGTH // 2) for _, one in quoted)


def _under_headings(quoted: Sequence[_Quoted], evidence: Evidence, above: str) -> list[str]:
    passages = [evidence[number - 1] for number, _ in quoted]
    has_many = len({passage["source"] for passage in passages}) > 1
    everywhere = set.intersection(*(set(p["headings"]) for p in passages)) if passages else set()

    def heading_of(pair: _Quoted) -> str:
        passage = evidence[pair[0] - 1]
        *parents, last = heading_path(passage["headings"]) or [""]
        if last.rstrip(" .:：") in above and not has_many:
            return ""
        # A heading such as "Options" needs the one above it, which a numbered one does not.
        is_told = section_number(last) or not parents or parents[-1] in (*everywhere, above)
        names = [last] if is_told else [parents[-1], last]
        heading = joined_headings(map(without_numbering, names)) or PurePath(passage["source"]).stem
        return " ".join(defuse_citations(heading).split())

    parts: list[str] = []
    said = ""
    for heading, pairs in groupby(quoted, heading_of):
        run, paragraphs = list(pairs), list[str]()
        for _, one in run:
            # A table's passage repeats the sentence above it, which may have been quoted.
            first, _, rest = one.text.partition("\n\n")
            is_repeated = "\n|" in rest and without_citations(first) in said
            paragraphs.append(rest if is_repeated else one.text)
            said = one.text
        body = "\n\n".join(paragraphs)
        cited = {number for number, _ in run}
        sources = [passage if n in cited else "" for n, passage in enumerate(evidence, 1)]
        # A figure in a heading is a claim, which the passages under it may not bear out.
        claims = check_claims(f"### {heading}\n\n{body}", sources) if heading else []
        is_sound = claims and all(claim["verdict"] == "supported" for claim in claims)
        parts.append(f"### {heading}\n\n{body}" if is_sound else "---\n\n" * bool(parts) + body)
    return parts
