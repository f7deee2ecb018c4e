"""The JSON Schema of a team's file, made from the same forms that `load` checks against."""

from types import NoneType
from typing import Any

from ...nodes import TeamGraph
from .descriptions import describe_key, describe_kind
from .forms import MEMBER, SECTIONS, Form, Section, forms_of, required_keys
from .kinds import KINDS, Kind
from .sections import ANCHORS

Schema = dict[str, Any]

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}
_NAME = {"type": "string", "description": "A declared name, or an import path: tools.py:name."}
_USE = {
    "description": "An object, where a bare name or import path would be taken for text.",
    "properties": {"use": _NAME},
    "required": ["use"],
    "additionalProperties": False,
}
_CALL = {
    "description": "What a Python class or function returns when it is called.",
    "properties": {
        "call": {"type": "string", "pattern": "[:.]", "description": "Its import path."},
        "args": {"description": "Its positional arguments."},
        "with": {"type": "object", "description": "Its keyword arguments."},
    },
    "required": ["call"],
    "additionalProperties": False,
}


def team_schema() -> dict[str, Any]:
    """Return the JSON Schema of the files that `load` reads, for editors."""
    writer = _Writer()
    sections = {title: writer.section(title, section) for title, section in SECTIONS.items()}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A rolegraph team",
        "type": "object",
        "properties": sections | {"team": _described(writer.form(MEMBER), "What the file runs.")},
        "patternProperties": {f"^{ANCHORS}": {"description": "Not read. It can hold anchors."}},
        "additionalProperties": False,
        "definitions": dict(sorted(writer.definitions.items())),
    }


class _Writer:
    """Each choice is made with `if`, so that an editor reports the one mistake and stays quick."""

    def __init__(self) -> None:
        self.definitions: dict[str, Schema] = {"use": _USE, "call": _CALL}

    def section(self, title: str, section: Section) -> Schema:
        kind = section.usual_kind
        entry = self.form(section.form)
        if kind is not None:
            key = kind.first_key(is_named=True)
            first = self.form(forms_of(kind)[key])
            first = first if key in required_keys(kind) else _either("null", {}, first)
            mapping = self._objects(section.form, is_named=True)
            entry = _either("object", mapping, first)
        elif section.gives_names:
            entry = _either("object", self._objects(section.form, is_named=True), _NAME)
        schema = {"type": ["object", "null"], "additionalProperties": entry}
        if title == "agents":
            schema |= {"type": ["object", "array", "null"], "items": self._keys(KINDS["agent"])}
        return {"description": section.about} | schema

    def form(self, form: Form) -> Schema:
        if form.is_data:
            return {}
        if form.choices:
            return {"enum": sorted(form.choices, key=str)}
        if form.wraps_one:
            assert form.item is not None
            item = self.form(form.item)
            return _either("array", {"items": item}, _either("null", {}, item))
        types = [name for scalar, name in _TYPES.items() if scalar in form.scalars]
        if (form.classes or form.is_path) and "string" not in types:
            types.append("string")
        schema: Schema = {}
        if form.item:
            types.append("array")
            schema["items"] = self.form(form.item)
        if form.entry or form.classes:
            types.append("object")
            mapping = self._objects(form) if form.classes else None
            if form.entry:
                entries = {"additionalProperties": self.form(form.entry)}
                mapping = {"anyOf": [entries, mapping]} if mapping else entries
            schema |= {"if": {"type": "object"}, "then": mapping}
        return {"type": types[0] if len(types) == 1 else types} | schema

    def _objects(self, form: Form, *, is_named: bool = False) -> Schema:
        """Return the schema of a mapping that stands for an object."""
        extras = [key for key in form.kinds if key not in MEMBER.kinds]
        whole = "member" if "pipeline" in form.kinds else "object"
        name = "_or_".join([whole, *(extras if whole == "member" else form.kinds)])
        name = f"named_{name}" if is_named else name
        if name not in self.definitions:
            self.definitions[name] = {}
            usual = form.usual_kind or next(iter(form.kinds.values()), None)
            choices = {key: self._kind(kind, is_named) for key, kind in form.kinds.items()}
            choices |= {"use": _reference("use"), "call": _reference("call")}
            has_kind = {"anyOf": [{"required": [key]} for key in choices]}
            self.definitions[name] = {
                # These are listed so that an editor offers them.
                "properties": {k: {"description": describe_kind(v)} for k, v in form.kinds.items()}
                | {"use": {}, "call": {}},
                "dependencies": choices,
                "if": has_kind,
                "else": self._keys(usual, is_named) if usual else {"required": ["call"]},
            }
        return _reference(name)

    def _kind(self, kind: Kind, is_named: bool) -> Schema:
        """The kind's key holds a mapping of the arguments, or the first with the rest beside it."""
        is_named = is_named and "name" in kind.parameters and kind.product is not TeamGraph
        name = f"named_{kind.key}" if is_named else kind.key
        if name not in self.definitions:
            self.definitions[name] = {}
            first, keys = kind.first_key(is_named=is_named), self._keys(kind, is_named)
            at = f"{keys['$ref']}/properties"
            beside = {key: {"$ref": f"{at}/{key}"} for key in kind.parameters}
            self.definitions[name] = {
                "if": {"properties": {kind.key: {"type": "object"}}},
                "then": {"properties": {kind.key: keys}, "additionalProperties": False},
                "else": {
                    "properties": beside | {kind.key: _either("null", {}, beside[first])},
                    "required": [key for key in _required(kind, is_named) if key != first],
                    "additionalProperties": False,
                    "if": {"properties": {kind.key: {"type": "null"}}},
                    "then": {"required": _required(kind, is_named)},
                },
            }
        return _reference(name)

    def _keys(self, kind: Kind, is_named: bool = False) -> Schema:
        is_named = is_named and "name" in required_keys(kind)
        name = f"named_{kind.key}_keys" if is_named else f"{kind.key}_keys"
        if name not in self.definitions:
            self.definitions[name] = {}
            self.definitions[name] = {
                "description": describe_kind(kind),
                "type": "object",
                "properties": {key: self._key(kind, key) for key in kind.parameters},
                "required": _required(kind, is_named),
                "additionalProperties": False,
            }
        return _reference(name)

    def _key(self, kind: Kind, key: str) -> Schema:
        schema = _described(self.form(forms_of(kind)[key]), describe_key(kind, key))
        default = kind.parameters[key].default
        return schema | ({"default": default} if isinstance(default, str | int | float) else {})


def _required(kind: Kind, is_named: bool) -> list[str]:
    return [key for key in required_keys(kind) if not (is_named and key == "name")]


def _either(type: str, then: Schema, otherwise: Schema) -> Schema:
    return {"if": {"type": type}, "then": then, "else": otherwise}


def _described(schema: Schema, description: str) -> Schema:
    return ({"description": description} if description else {}) | schema


def _reference(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}
