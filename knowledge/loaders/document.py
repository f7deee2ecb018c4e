"""The text of a document, divided into parts that a citation can name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..text.layout import without_struck_text

LOCKED = "locked: it needs a password, so save a copy without one"
EMBEDDED_OBJECTS = "embedded objects: its old-style equations or other objects are not read"
_MOST_NAMED = 10


@dataclass(frozen=True)
class Part:
    """A page, a slide, a sheet or a whole file, as Markdown or plain text."""

    text: str
    name: str = ""  # A citation shows this name, such as "page 3". A whole file has none.
    unit: Literal["line", "row", "heading"] | None = None  # Passages are located by this unit.
    numbers: Sequence[int] = ()  # These are the file's line numbers, if `text` has different ones.
    heading: str = ""
    continues: bool = False  # The headings of the part before still hold, as on a PDF's next page.


@dataclass(frozen=True)
class Contents:
    parts: Sequence[Part]
    warning: str = ""  # This tells the user what could not be read, such as scanned pages.
    title: str = ""  # This is from the file's metadata.


class UnreadableError(Exception):
    """No text can be read from a file. The message is the reason shown to the user."""


class ReaderError(UnreadableError):
    """A user's reader failed. The cause may pass, so the file is tried again next time."""


def describe_error(error: Exception) -> str:
    return " ".join(str(error).split())[:200]


def list_some(places: Sequence[object]) -> str:
    """Name the first few pages or cells for a warning, and count the rest."""
    more = f" and {len(places) - _MOST_NAMED} more" if len(places) > _MOST_NAMED else ""
    return ", ".join(map(str, places[:_MOST_NAMED])) + more


def superscript(text: str) -> str:
    """Mark a raised number, so that 10 with a raised 3 is not read as 103."""
    return f"^{text}" if re.match(r"[-−+]?\d", text) else text


def as_paragraph(text: str) -> str:
    """Keep a line such as "# of seats: 4" from being taken for a heading or for code."""
    return re.sub(r"(?m)^(?=#+ |```|~~~)", r"\\", text)


def plain_part(text: str) -> Part:
    return Part(without_struck_text(with_plain_line_ends(text)), unit="line")


def with_plain_line_ends(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
