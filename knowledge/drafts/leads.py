"""Search for the passages that a reviewer needs, to judge all that a claim says."""

import re
from collections.abc import Mapping, Sequence

from ..search.library import Library
from ..search.passages import Passage
from .assertions import find_assertions, without_own_marks
from .shelf import Shelf
from .vocabulary import terms_of

_PART_END = re.compile(r"[,;:] |[，；：]| (?:and|but|because|after|since|while|as) ")
_FOR_A_QUERY, _FOR_A_PART, _MOST_PARTS = 2, 1, 4


def find_leads(
    draft: str, library: Library, queries: Mapping[int, Sequence[str]]
) -> dict[int, list[Passage]]:
    """Both mappings are keyed by a claim's offset. With no queries, its own words are sought."""
    shelf, leads = Shelf(library, draft), dict[int, list[Passage]]()
    for claim in find_assertions(without_own_marks(draft)):
        if (start := claim.sentence.start) not in queries:
            continue
        text = claim.wording.plain
        searches = [(query, _FOR_A_QUERY) for query in queries[start] or [text]]
        parts = [part for part in _PART_END.split(text) if terms_of(part)]
        if not queries[start] and len(parts) > 1:
            searches += [(part, _FOR_A_PART) for part in parts[:_MOST_PARTS]]
        sources = shelf.sources_for(" ".join([*queries[start], text]), claim.setting)
        found = (one for query, count in searches for one in shelf.search(query, count, sources))
        leads[start] = [*dict.fromkeys(found)]
    return leads
