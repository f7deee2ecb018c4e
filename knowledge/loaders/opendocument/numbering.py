"""Count the automatic numbers of an OpenDocument's lists and headings, in reading order."""

import re
from dataclasses import dataclass, field
from typing import Any

from ..list_numbers import format_list_number
from .package import STYLE, TEXT

# A format is named by its first number.
_STYLES = {"": "none", "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_STYLES |= {"一": "chinese", "壹": "chineseLegal", "甲": "ideographTraditional"}
_STYLES |= {"①": "decimalEnclosedCircle", "0": "decimalZero"}
_PATTERN = "{urn:org:documentfoundation:names:experimental:office:xmlns:loext:1.0}num-list-format"


@dataclass
class Counter:
    """The last number at each depth of a list, which later lists may continue."""

    numbers: dict[int, int] = field(default_factory=dict)

    def next_label(self, style: Any, depth: int, restart: str | None) -> str | None:
        """Return the next item's number as it is shown, or None if it has a bullet."""
        found = [] if style is None else style.iterfind(f"*[@{TEXT}level]")
        levels = {int(level.get(f"{TEXT}level")): level for level in found}
        starts = {at: int(level.get(f"{TEXT}start-value", 1)) for at, level in levels.items()}
        following = self.numbers.get(depth, starts.get(depth, 1) - 1) + 1
        self.numbers = {at: n for at, n in (starts | self.numbers).items() if at < depth}
        self.numbers[depth] = int(restart) if restart else following
        level = levels.get(depth)
        if level is None or level.tag.endswith(("-bullet", "-image")):
            return None

        def number(at: int) -> str:
            name = levels[at].get(f"{STYLE}num-format", "") if at in levels else ""
            return format_list_number(self.numbers.get(at, 1), _STYLES.get(name[:1], "decimal"))

        if pattern := level.get(_PATTERN):
            return re.sub(r"%(\d+)%", lambda found: number(int(found[1])), pattern)
        first = depth - int(level.get(f"{TEXT}display-levels", 1)) + 1
        numbers = ".".join(
            filter(None, (number(at) for at in sorted(levels) if first <= at <= depth))
        )
        return level.get(f"{STYLE}num-prefix", "") + numbers + level.get(f"{STYLE}num-suffix", "")
