"""Read a draft from a file of any format, and remember where each part of it was."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from pathlib import Path

from ..loaders.document import Part, UnreadableError
from ..loaders.plain_text import read_text
from ..loaders.registry import EMPTY, find_format, formats_with
from ..text.layout import find_blocks

_ENDS_MID_SENTENCE = re.compile(r"[a-z\d,，、]$")


@dataclass(frozen=True)
class Draft:
    text: str
    warning: str  # This says what could not be read.
    _parts: list[tuple[int, Part]]  # Each is with its offset in the text.

    def location_of(self, offset: int) -> str:
        """Name the place of a character in the file, as `line 4` or `page 2`."""
        start, part = self._parts[bisect_right(self._parts, offset, key=lambda p: p[0]) - 1]
        before = self.text[start:offset]
        if part.unit == "heading":
            place = f"paragraph {sum(b.kind != 'heading' for b in find_blocks(f'{before}x'))}"
        elif part.unit:
            line = before.count("\n")
            place = f"{part.unit} {part.numbers[line] if part.numbers[line:] else line + 1}"
        else:
            place = ""
        return ", ".join(filter(None, [part.name, place]))


def read_draft(path: Path, name: str) -> Draft:
    """Raise `ValueError`, which calls the file `name`, if it gives no text."""
    try:
        known = find_format(formats_with({}), path.suffix or ".txt", path.stat().st_size)
        contents = known.read(path) if path.suffix else read_text(path)
    except UnreadableError as error:
        raise ValueError(f"The draft {name} cannot be read ({error}).") from None
    text, parts = "", list[tuple[int, Part]]()
    for part in contents.parts:
        # A sentence may run on from one page to the next.
        runs_on = part.continues and _ENDS_MID_SENTENCE.search(text) and part.text[:1].islower()
        text += "" if not text else "\n" if runs_on else "\n\n"
        parts.append((len(text), part))
        text += part.text.rstrip()
    if not text.strip():
        raise ValueError(f"The draft {name} cannot be read ({EMPTY}).")
    return Draft(text, contents.warning, parts)
