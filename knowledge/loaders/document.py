"""The text of a document, divided into parts that a citation can name."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Part:
    """A page, a slide, a sheet or a whole file, as Markdown or plain text."""

    text: str
    name: str = ""  # A citation shows this name, such as "page 3". A whole file has none.
    unit: Literal["line", "row", "heading"] | None = None  # Passages are located by this unit.
    # The file's own line or row numbers, if they differ from those of `text`.
    numbers: Sequence[int] = ()  # These are the file's line numbers, if `text` has different ones.
    heading: str = ""


@dataclass(frozen=True)
class Contents:
    parts: Sequence[Part]
    warning: str = ""  # This tells the user what could not be read, such as scanned pages.


class UnreadableError(Exception):
    """No text can be read from a file. The message is the reason shown to the user."""


class ReaderError(UnreadableError):
    """A user's reader failed. The cause may pass, so the file is tried again next time."""


def describe_error(error: Exception) -> str:
    return " ".join(str(error).split())[:200]


def plain_part(text: str) -> Part:
    return Part(with_plain_line_ends(text), unit="line")


def with_plain_line_ends(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
