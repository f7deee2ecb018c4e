"""Parse RTF into nested groups of control words and text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..document import UnreadableError

DEEPEST_GROUP = 200
_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?|\\'(?P<byte>[\da-fA-F]{2})"
    rb"|\\(?P<symbol>.)|(?P<brace>[{}])|(?P<text>[^\\{}\r\n\0]+)",
    re.DOTALL,
)


class Word(NamedTuple):
    name: str
    number: int | None = None


class Group(list["Group | Word | bytearray | str"]):
    """Text is bytes in the code page of its font, or a string where it was given in Unicode."""

    @property
    def name(self) -> str:
        """The first control word says what a group holds."""
        words = (item.name for item in self[:2] if isinstance(item, Word) and item.name != "*")
        return next(words, "")

    @property
    def settings(self) -> dict[str, int | None]:
        return {item.name: item.number for item in self if isinstance(item, Word)}

    @property
    def groups(self) -> list["Group"]:
        return [item for item in self if isinstance(item, Group)]

    def find(self, name: str) -> Iterator["Group"]:
        """Yield the outermost groups with this name, at any depth."""
        for group in self.groups:
            yield from [group] if group.name == name else group.find(name)


def parse(data: bytes) -> Group:
    open_groups = [Group()]
    # Each Unicode character is followed by so many others, for programs that know no Unicode.
    fallback_lengths, to_skip = [1], 0
    at = 0
    while token := _TOKEN.search(data, at):
        at, group = token.end(), open_groups[-1]
        if token["brace"] == b"{":
            if len(open_groups) > DEEPEST_GROUP:
                raise UnreadableError(f"broken: its groups are nested over {DEEPEST_GROUP} deep")
            group.append(inner := Group())
            open_groups.append(inner)
            fallback_lengths.append(fallback_lengths[-1])
            to_skip = 0
        elif token["brace"]:
            if len(open_groups) <= 2:
                return group
            open_groups.pop()
            fallback_lengths.pop()
            to_skip = 0
        elif text := _bytes_of(token):
            text, to_skip = text[to_skip:], max(0, to_skip - len(text))
            # The two bytes of a Chinese character may be written in different ways.
            if group and isinstance(last := group[-1], bytearray):
                last += text
            elif text:
                group.append(bytearray(text))
        else:
            name = (token["word"] or token["symbol"]).decode("latin-1")
            number, to_skip = int(token["number"]) if token["number"] else None, 0
            if name == "u" and number is not None:
                group.append(chr(number % 0x10000))
                to_skip = fallback_lengths[-1]
            elif name == "uc":
                fallback_lengths[-1] = max(0, number or 0)
            elif name == "bin":
                at += max(0, number or 0)
            else:
                group.append(Word(name, number))
    raise ValueError("it is cut short")


def _bytes_of(token: re.Match[bytes]) -> bytes | None:
    if token["byte"]:
        return bytes([int(token["byte"], 16)])
    return token["symbol"] if token["symbol"] in (b"\\", b"{", b"}") else token["text"]
