"""Checks a whole file against the forms, and plans its members. It runs no code."""

import re
from dataclasses import replace
from pathlib import Path
from types import NoneType
from typing import Any, NamedTuple

from ...nodes import TeamGraph
from ...nodes.runtime.run import MOST_NESTED
from .cures import (
    likeliest_kind,
    nested_too_soon,
    out_of_place,
    require_keys,
    unknown_kind,
    unknown_name,
)
from .document import Value
from .forms import DATA, MEMBER, Form, forms_of, required_keys
from .imports import IMPORT_PATH
from .kinds import KINDS, Kind
from .mistakes import Mistake, meant_key, suggestion
from .plan import Called, Declared, Imported, Part, Text
from .scalars import NO_FIT, as_scalar, misfit
from .sections import Entry, entries_of

MOST_DECLARED = 2_000

# The environment fills only text that says where to connect, so that no key gets into a prompt.
_CONNECTING = ("mcp_server", "remote_agent", "call")
_PROSE = ("name", "description")
_MODELS = ("model", "fallback_models")
_SECRET = r"((api|access|secret)[_-]?key|token|secret|password|authorization)"
_FILE_NAME = re.compile(r"\S{1,200}\.(md|txt|j2|jinja2?)")
_SINGLE_BRACES = re.compile(r"(?<![{$\w/])\{(\w+)\}(?!\})")


class Place(NamedTuple):
    """The kind and the key that a value stands under."""

    kind: str
    key: str


class Planner:
    def __init__(self, document: Value, folder: Path) -> None:
        self.doubts: set[tuple[int, str]] = set()
        self._folder = folder
        self._entries, self._team = entries_of(document)
        self._planned: dict[str, tuple[Any, int]] = {}
        self._waiting: list[str] = []
        self._depth = self._count = 0

    def plan(self, name: str | None) -> Any:
        """Check everything, and return the plan of the file's team or of one named member."""
        for declared, entry in self._entries.items():
            self._count = 0
            self._named(declared, entry.value.key_line)
        self._count = 0
        team = self._team and self._value(self._team, MEMBER, Place("", "team"))
        members = [key for key, one in self._entries.items() if one.section.gives_names]
        if name is None and team is None:
            example = members[-1] if members else "{pipeline: [writer, editor]}"
            raise Mistake(1, f"The file has no team. Say what it runs, as in `team: {example}`.")
        if name is None:
            return team
        if name not in self._entries:
            cure = suggestion(name, members, "Its names are")
            raise Mistake(0, f"The file declares no {name!r}. {cure}")
        found = self._planned[name][0]
        if _is_team(found) and "name" not in found.written:
            # Like a Python variable, the key does not rename the outermost team.
            return replace(
                found, arguments={k: v for k, v in found.arguments.items() if k != "name"}
            )
        return found

    def _named(self, name: str, line: int) -> Any:
        if name in self._waiting:
            circle = " → ".join([*self._waiting[self._waiting.index(name) :], name])
            raise Mistake(line, f"{name} would contain itself: {circle}. Break the circle.")
        if name in self._planned:
            self._add_to_count(self._planned[name][1], line)
        else:
            self._waiting.append(name)
            before = self._count
            self._planned[name] = self._entry(name, self._entries[name]), self._count - before
            self._waiting.pop()
        return self._planned[name][0]

    def _entry(self, name: str, entry: Entry) -> Any:
        section, value = entry
        keys = value.content if isinstance(value.content, dict) else {}
        place, given_name = Place("", name), name if section.gives_names else None
        if section.usual_kind and not (_kind_key(keys) or keys.keys() & {"use", "call"}):
            return self._declared(section.usual_kind, value, {}, given_name)
        if keys and "use" not in keys:
            return self._mapping(value, section.form, place, given_name)
        return self._value(value, section.form, place)

    def _value(self, value: Value, form: Form, place: Place) -> Any:
        content = value.content
        if isinstance(content, dict) and "use" in content and (form.classes or form.is_data):
            require_keys(content, ["use"], "A use")
            if not isinstance(name := content["use"].content, str):
                raise Mistake(value.line, "use takes one name or import path.")
            return self._reference(name, value.line, form if form.classes else DATA, place)
        if isinstance(content, list) or (form.wraps_one and not value.is_null):
            return self._list(value, form, place)
        if isinstance(content, dict):
            return self._mapping(value, form, place)
        scalar = as_scalar(value, form)
        if isinstance(scalar, str):
            return self._text(value, form, place)
        if scalar is not NO_FIT:
            return scalar
        if value.is_null or not form.classes or (form.scalars - {bool, NoneType}):
            raise misfit(value, form, place.key)
        return self._reference(content, value.line, form, place)

    def _list(self, value: Value, form: Form, place: Place) -> Any:
        item = DATA if form.is_data else form.item
        if item is None:
            raise misfit(value, form, place.key)
        items = value.content if isinstance(value.content, list) else [value]
        if "library" in item.kinds and items and all(self._is_path(one.content) for one in items):
            return self._declared(KINDS["library"], value, {})
        planned = []
        for one in items:
            planned.append(self._value(one, item, place))
        return planned

    def _mapping(self, value: Value, form: Form, place: Place, name: str | None = None) -> Any:
        keys = value.content
        assert isinstance(keys, dict)
        if "call" in keys and (form.classes or form.is_data):
            return self._called(keys)
        if form.kinds and (key := _kind_key(keys)):
            if key not in form.kinds:
                raise Mistake(keys[key].key_line, out_of_place(key, place.key))
            beside = {other: one for other, one in keys.items() if other != key}
            return self._declared(KINDS[key], keys[key], beside, name)
        usual = form.usual_kind
        if usual and keys.keys() >= {*required_keys(usual)}:
            return self._declared(usual, value, {}, name)
        if entry := DATA if form.is_data else form.entry:
            return {
                key: self._value(one, entry, place._replace(key=key) if _connects(place) else place)
                for key, one in keys.items()
            }
        if usual and likeliest_kind(keys, form) is usual and keys.keys() != {"name", "description"}:
            return self._declared(usual, value, {}, name)
        raise (
            unknown_kind(keys, form, self._entries)
            if usual and keys
            else misfit(value, form, place.key)
        )

    def _declared(
        self, kind: Kind, value: Value, beside: dict[str, Value], name: str | None = None
    ) -> Declared:
        line, forms = value.key_line, forms_of(kind)
        name = name if "name" in forms else None
        written = _arguments(kind, value, beside, is_named=name is not None)
        arguments: dict[str, Any] = {"name": name} if name else {}
        if missing := [key for key in required_keys(kind) if key not in {*written, *arguments}]:
            if (called := written.get("name")) and str(called.content) in self._entries:
                raise Mistake(line, f"To use {called.content}, write its name alone.")
            needed = [f"`{key}:`" for key in required_keys(kind) if key not in arguments]
            cure = f"Indent {' and '.join(needed)} under it."
            raise Mistake(line, f"{_titled(kind, name)} has no {missing[0]}. {cure}")
        self._add_to_count(1, line)
        self._depth += kind.product is TeamGraph
        if self._depth > MOST_NESTED:
            raise Mistake(line, f"Teams can be nested at most {MOST_NESTED} deep.")
        for key, one in written.items():
            if not (one.is_null and (forms[key].wraps_one or NoneType in forms[key].scalars)):
                arguments[key] = self._value(one, forms[key], Place(kind.key, key))
        self._depth -= kind.product is TeamGraph
        return Declared(line, kind, arguments, written)

    def _called(self, keys: dict[str, Value]) -> Called:
        for key in keys.keys() - {"call", "args", "with"}:
            raise Mistake(keys[key].key_line, f"Put {key}, like any keyword of a call, under with.")
        path, line = keys["call"].content, keys["call"].line
        if not isinstance(path, str):
            raise Mistake(line, "call takes an import path, such as package.module:Class.")
        function = self._reference(path, line, DATA, Place("call", "call"))
        self._add_to_count(1, line)
        arguments, keywords = (
            self._value(keys[key], form, Place("call", key)) if key in keys else empty
            for key, form, empty in [("args", Form(item=DATA), []), ("with", Form(entry=DATA), {})]
        )
        return Called(line, function, arguments, keywords)

    def _text(self, value: Value, form: Form, place: Place) -> Any:
        text = str(value.content)
        if value.is_cut:
            self.doubts.add((value.line, "The text ends at the #. To keep the rest, quote it."))
        if place.key == "instructions" and (braced := _SINGLE_BRACES.search(text)):
            doubt = f"{braced[0]} is not filled in. A variable is written {{{braced[0]}}}."
            self.doubts.add((value.line, doubt))
        if place.key == "instructions" and _FILE_NAME.fullmatch(text):
            self.doubts.add((value.line, f"{text} is not read. Write the instructions here."))
        if _connects(place) and _holds_a_key(place.key, text):
            cure = 'Write "${NAME}" in its place, and set NAME in the environment.'
            raise Mistake(value.line, f"No key, token or password is written in the file. {cure}")
        may_be_path = place.key == "sources" or (
            place.kind == "mcp_server" and place.key in ("command_or_url", "args")
        )
        if form.is_path or may_be_path or _connects(place) or place.key in _MODELS:
            return Text(value.line, text, form.is_path and not may_be_path, may_be_path)
        if IMPORT_PATH.fullmatch(text) and form.classes and ".py:" in text:
            return Imported(value.line, text, wants_instance=True)
        return text

    def _reference(self, text: str, line: int, form: Form, place: Place) -> Any:
        whole, _, part = text.partition(".")
        if text in self._entries:
            found = self._named(text, line)
            if isinstance(found, Declared) and not (form.is_data or found.kind.key in form.kinds):
                problem = out_of_place(found.kind.key, place.key)
                raise Mistake(line, f"{text} does not fit, since {problem}")
            return found
        if IMPORT_PATH.fullmatch(text):
            return Imported(line, text, not form.is_data and type not in form.classes)
        if "library" in form.kinds and self._is_path(text):
            return self._declared(KINDS["library"], Value(line, text, True, line), {})
        if whole in self._entries and part not in ("", "py", "yaml", "yml"):
            return Part(line, self._named(whole, line), part)
        raise Mistake(line, unknown_name(text, place.key, form, self._entries))

    def _is_path(self, text: Any) -> bool:
        """Where a library is expected, a word that is no name or import path is its folder."""
        if not isinstance(text, str) or text in self._entries or IMPORT_PATH.fullmatch(text):
            return False
        return bool(re.search(r"[/\\.$]", text)) or (self._folder / text[:200]).exists()

    def _add_to_count(self, count: int, line: int) -> None:
        self._count += count
        if self._count > MOST_DECLARED:
            raise Mistake(line, f"The team has over {MOST_DECLARED:,} parts, counting each use.")


def _kind_key(written: dict[str, Value]) -> str | None:
    keys = [key for key in written if key in KINDS]
    if "instructions" in written:  # An agent's `tool` is a slip for `tools`, and not a kind.
        keys = [key for key in keys if "instructions" in KINDS[key].parameters]
    # `library` is a kind, and also a key of `research`.
    keys = [key for key in keys if not any(key in KINDS[k].parameters for k in keys if k != key)]
    if len(keys) > 1:
        cure = "To run both, list them in a pipeline, each after a dash."
        raise Mistake(written[keys[1]].key_line, f"{keys[1]} follows {keys[0]}. {cure}")
    return keys[0] if keys else None


def _arguments(
    kind: Kind, value: Value, beside: dict[str, Value], *, is_named: bool
) -> dict[str, Value]:
    """Return the keys of either spelling: a mapping, or the first argument with the rest beside."""
    first, written = kind.first_key(is_named=is_named), value.content
    if not isinstance(written, dict):
        if first in beside and not value.is_null:
            raise Mistake(beside[first].key_line, f"{first} is given after {kind.key} already.")
        written = beside if value.is_null else {first: value} | beside
    elif beside:
        key, one = next(iter(beside.items()))
        if key not in kind.parameters:
            require_keys(beside, kind.parameters, _titled(kind))
        raise Mistake(one.key_line, f"Indent {key} under {kind.key}, with its other keys.")
    for key, one in written.items():
        if key in KINDS and not meant_key(key, kind.parameters):
            raise Mistake(one.key_line, nested_too_soon(key, kind))
    require_keys(written, kind.parameters, _titled(kind))
    return written


def _titled(kind: Kind, name: str | None = None) -> str:
    return f"The {kind.key} {name}" if name else f"The {kind.key}"


def _holds_a_key(key: str, text: str) -> bool:
    """Look under a key such as `token`, and in a URL or a flag, for what is not a variable."""
    if re.search(rf"{_SECRET}$", key.lower()) and "${" not in text:
        return True
    return bool(re.search(rf"{_SECRET}=[^$]|://[^/:@]+:[^/$@]+@", text.lower()))


def _connects(place: Place) -> bool:
    return place.kind in _CONNECTING and place.key not in _PROSE


def _is_team(plan: Any) -> bool:
    return isinstance(plan, Declared) and plan.kind.product is TeamGraph
