"""A document as text, in parts that a citation can name."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Part:
    """A page, a slide, a sheet or a whole file, as Markdown or plain text."""

    text: str
    name: str = ""
    """Such as `page 3`. A whole file has none."""
    unit: Literal["line", "row", "heading"] | None = None
    """What tells one place in it from another."""
    numbers: Sequence[int] = ()
    """The file's own number for each line of `text`, where the two differ."""
    heading: str = ""


@dataclass(frozen=True)
class Document:
    source: str
    title: str
    parts: Sequence[Part]

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.parts if part.text)


@dataclass(frozen=True)
class Contents:
    """What a reader got from a file."""

    parts: Sequence[Part]
    gap: str = ""
    """What it had to leave out, and why."""


class UnreadableError(Exception):
    """A file gives no text. The message is the reason shown to the user."""


def plain_part(text: str) -> Part:
    return Part(with_plain_line_ends(text), unit="line")


def with_plain_line_ends(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
