"""A planner's requests to search one document, open a part of it, or see its outline."""

import re
from typing import Any, Literal, get_args

from typing_extensions import TypedDict

from ...knowledge import Passage
from ...knowledge.search.view import LibraryView
from ..builder import TEXT

MOST_LOOKUPS = 6
_MOST_PAGES = 3

Action = Literal["search", "section", "page", "outline"]


class Lookup(TypedDict):
    document: str
    action: Action
    target: str
    """The keywords, the heading or the page's number. For an outline, it is what to look for."""


_FIELDS = {"document": TEXT, "action": {**TEXT, "enum": [*get_args(Action)]}, "target": TEXT}
LOOKUPS_SCHEMA = {
    "type": "array",
    "items": {"type": "object", "properties": _FIELDS, "required": [*_FIELDS]},
    "maxItems": MOST_LOOKUPS,
}


def parse_lookups(given: Any) -> list[Lookup]:
    if not isinstance(given, list) or not all(map(_is_lookup, given)):
        raise ValueError(
            'Each of lookups is {"document", "action", "target"}, where action is '
            '"search", "section", "page" or "outline".'
        )
    return [
        Lookup(document=one["document"], action=one["action"], target=str(one.get("target") or ""))
        for one in given[:MOST_LOOKUPS]
    ]


def describe(lookup: Lookup) -> str:
    """Write a lookup as it is shown in `plan`, such as "terms.pdf: page 3"."""
    action = "" if lookup["action"] == "search" else lookup["action"]
    return " ".join(f"{lookup['document']}: {action} {lookup['target']}".split())


def look_up(lookup: Lookup, view: LibraryView, k: int) -> list[Passage]:
    """A section that is not there is searched for, since a planner may have guessed its name."""
    library, target = view.library, lookup["target"]
    sources = view.sources_named(lookup["document"])
    if not sources:
        return []
    if lookup["action"] == "page":
        pages = _pages(target)
        return [passage for page in pages for passage in library.read(sources[0], page=page)]
    opened = library.read(sources[0], section=target) if lookup["action"] == "section" else []
    return opened or library.search(target, k, sources=sources, whole=True)


def _is_lookup(given: Any) -> bool:
    is_aimed = isinstance(given, dict) and isinstance(given.get("document"), str)
    return is_aimed and given.get("action") in get_args(Action)


def _pages(target: str) -> list[int]:
    spans = re.findall(r"(\d{1,6})(?:\s*[-–]\s*(\d{1,6}))?", target)[:_MOST_PAGES]
    pages = [range(int(first), int(last or first) + 1)[:_MOST_PAGES] for first, last in spans]
    return [page for span in pages for page in span][:_MOST_PAGES]
