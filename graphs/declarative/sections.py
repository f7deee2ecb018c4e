"""The top level of a file: its named declarations, and its team."""

from collections.abc import Iterator
from typing import NamedTuple

from .cures import require_keys
from .document import Value
from .forms import SECTIONS, Section
from .kinds import KINDS
from .mistakes import Mistake, cure_for_key

ANCHORS = "x-"
"""A top-level key that starts with this is not read, so it can hold anchors."""


class Entry(NamedTuple):
    section: Section
    value: Value


def entries_of(document: Value) -> tuple[dict[str, Entry], Value | None]:
    if not isinstance(document.content, dict):
        raise Mistake(
            document.line, "The file must be a mapping, with keys such as agents and team."
        )
    top = {key: one for key, one in document.content.items() if not key.startswith(ANCHORS)}
    for key, value in top.items():
        if key not in SECTIONS and key != "team" and (cure := _misplaced(key, value)):
            raise Mistake(value.key_line, f"The file has no key {key!r}. {cure}")
    require_keys(top, [*SECTIONS, "team"], "The file")
    entries: dict[str, Entry] = {}
    for title in filter(SECTIONS.__contains__, top):
        for name, value in _named_in(title, top[title]):
            if name in entries:
                first = entries[name].value.key_line
                problem = f"{name} is declared on line {first} already. Rename one of them."
                raise Mistake(value.key_line, problem)
            entries[name] = Entry(SECTIONS[title], value)
    return entries, top.get("team")


def _misplaced(key: str, value: Value) -> str | None:
    keys = value.content.keys() if isinstance(value.content, dict) else set()
    if "role" in keys:
        return f"Indent it under `agents:`. {cure_for_key('role', ())}"
    if "instructions" in keys and key not in KINDS:
        return "Indent it under `agents:`."
    if key in KINDS and key not in ("library", "tool"):
        return "Indent it under `team:`."
    if key in ("name", "description", "instructions"):
        return "It goes in an agent or a pattern, under `team:`."
    return None


def _named_in(title: str, section: Value) -> Iterator[tuple[str, Value]]:
    if isinstance(section.content, dict):
        yield from section.content.items()
    elif not section.is_null:
        for value in section.content if isinstance(section.content, list) else [section]:
            name = value.content.get("name") if isinstance(value.content, dict) else None
            if title != "agents" or name is None or not isinstance(name.content, str):
                cure = "Start each entry with its name, a plain colon and a space, and no dash."
                raise Mistake(value.line, f"{title} takes a mapping of names. {cure}")
            yield name.content, value
