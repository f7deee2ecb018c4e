"""Join stretches of formatted text into the plain text that the page shows."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from .document import superscript


class Run(NamedTuple):
    text: str
    is_removed: bool = False  # It is struck through, hidden or deleted.
    is_raised: bool = False


def shown_text(runs: Iterable[Run]) -> str:
    """Join raised runs before marking them, since an editor may divide an exponent anywhere."""
    pieces: list[str] = []
    for is_raised, alike in groupby((run for run in runs if run.text), lambda run: run.is_raised):
        # The space keeps the figures on either side of removed text apart.
        text = "".join(" " if run.is_removed else run.text for run in alike)
        pieces.append(superscript(text) if is_raised else text)
    return "".join(pieces)
