"""Recognise tables of contents and indexes, which name every topic and explain none."""

import re
from collections.abc import Sequence, Set

from .terms import fold, reading_length

_TITLE = re.compile(
    r"(?:(?:back|return) to )?(?:(?:table of )?contents|(?:alphabetical |subject )?index)"
    r"|list of (?:tables|figures|examples)|目 ?录|索 ?引|(?:表格|插图)清单",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"note|tip|warning|caution|important|注意|提示|警告|小心", re.IGNORECASE)
_ASKED_FOR = re.compile(r"table of contents|\bcontents page|目录页", re.IGNORECASE)
_PAGES = re.compile(r"(?<=[\s,|])((?:[A-Z]-)?\d{1,4}|[ivx]{1,5})(?:(?:, ?|[-–] ?)\d{1,4})*[ |]*$")
_NUMBERING = re.compile(r"^[\W\d]*(?:(?:item|part|note|chapter|section|第) ?\w{1,4}\b)?[\W\d]*")
_SUBSECTION = re.compile(r"[| ]*\d+\.\d+ ?[^\W\d]")
_FEWEST_ENTRIES, _LONGEST_ENTRY, _MOST = 4, 200, 0.6


def is_navigation_title(text: str) -> bool:
    return _TITLE.fullmatch(text.strip()) is not None


def is_aside_title(text: str) -> bool:
    """A box headed "Tip" is no section: the section around it goes on after it."""
    return _ASIDE.fullmatch(text.strip()) is not None


def asks_for_navigation(query: str) -> bool:
    return is_navigation_title(query) or _ASKED_FOR.search(query) is not None


def entry_key(line: str) -> str:
    """Reduce a heading and its entry in the contents to the same letters."""
    return re.sub(r"[\W\d_]", "", _NUMBERING.sub("", fold(line)))


def is_navigation(lines: Sequence[str], titles: Sequence[str], headings: Set[str]) -> bool:
    """Judge some lines by the `titles` above them and the `entry_key`s of the document's headings.

    A title alone proves nothing: many PDFs have a link to their contents on every page.
    """
    is_titled = any(map(is_navigation_title, [*titles, *lines[:1]]))
    if len(lines) < (1 if is_titled else _FEWEST_ENTRIES):
        return False
    short = [line for line in lines if reading_length(line) <= _LONGEST_ENTRY]
    entries = [line for line in short if not line.endswith((".", "。", ":", "："))]
    if len(entries) < len(lines) * _MOST:
        return False
    pages = [found[1] for found in map(_PAGES.search, entries) if found]
    has_pages = len(pages) >= len(lines) * _MOST and not any(map(_has_amounts, entries))
    named = sum(entry_key(line) in headings for line in entries)
    # Rows with figures are often labelled with the names of sections, too.
    is_plain = not any(line.startswith("|") for line in entries)
    if named >= max(len(lines) * _MOST, _FEWEST_ENTRIES) and (
        has_pages or (is_plain and is_titled)
    ):
        return True
    is_numbered = all(map(_SUBSECTION.match, lines))
    if not is_titled or (len(lines) < _FEWEST_ENTRIES and not is_numbered):
        return False
    numbers = [int(page) for page in pages if page.isdigit()]
    is_contents = has_pages and numbers == sorted(numbers)
    is_index = (
        is_plain and sum("," in line or "，" in line for line in entries) >= len(lines) * _MOST
    )
    return is_contents or is_index


def _has_amounts(line: str) -> bool:
    """A cell before the row's words has the section's number, and no amount."""
    words = re.search(r"[^\W\d]", line)
    return (
        len(re.findall(r"\| [$(]*\d[\d,.]*[)%]* (?=\|)", line[words.end() if words else 1 :])) > 1
    )
