"""Join stretches of formatted text into the plain text that the page shows."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from .document import superscript
from .symbols import as_drawn

# A smaller rise than this, in half points, only lines text up with its neighbours.
LEAST_RISE = 4


class Run(NamedTuple):
    text: str
    is_struck: bool = False
    is_raised: bool = False
    font: str | None = None


def shown_text(runs: Iterable[Run]) -> str:
    """Join raised runs before marking them, since an editor may divide an exponent anywhere."""
    pieces: list[str] = []
    for is_raised, alike in groupby((run for run in runs if run.text), lambda run: run.is_raised):
        # The space keeps the figures on either side of struck text apart.
        text = "".join(" " if run.is_struck else as_drawn(run.text, run.font) for run in alike)
        pieces.append(superscript(text) if is_raised else text)
    return "".join(pieces)
