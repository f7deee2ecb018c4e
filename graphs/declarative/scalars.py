"""Reads a scalar as the type that its place asks for, and describes a place for a message."""

import re
from types import NoneType
from typing import Any

from .document import Value
from .forms import Form
from .mistakes import Mistake, suggestion

_TRUTHS = {"true": True, "false": False}
_SWITCHES = _TRUTHS | {"yes": True, "no": False, "on": True, "off": False}
_NUMBER = re.compile(r"[-+]?(\d[\d_]{0,40}(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?", re.ASCII)
_NAMES = {str: "text", int: "a whole number", float: "a number", bool: "true or false"}
NO_FIT = object()


def as_scalar(value: Value, form: Form) -> Any:
    """Return `NO_FIT` if the place takes no such scalar."""
    text = str(value.content)
    if value.is_null:
        return None if NoneType in form.scalars or form.is_data else NO_FIT
    plain = NO_FIT if value.is_quoted else _unquoted(text, form)
    found = text if plain is NO_FIT and form.takes_text else plain
    if form.choices and found not in form.choices:
        cure = suggestion(text, sorted(map(str, form.choices)), "The choices are")
        raise Mistake(value.line, f"{text!r} is not one of the choices. {cure}")
    return found


def _unquoted(text: str, form: Form) -> Any:
    truths = _SWITCHES if bool in form.scalars else _TRUTHS if form.is_data else {}
    if text.lower() in truths:
        return truths[text.lower()]
    if not _NUMBER.fullmatch(text):
        return NO_FIT
    digits = text.replace("_", "")
    number = int(digits) if digits.lstrip("+-").isdigit() else float(digits)
    if form.is_data:
        # A leading zero marks a code, such as a postcode.
        return NO_FIT if re.match(r"0\d", text) or "_" in text else number
    if float in form.scalars:
        return number
    return int(number) if int in form.scalars and number % 1 == 0 else NO_FIT


def misfit(value: Value, form: Form, key: str) -> Mistake:
    if value.is_null:
        return Mistake(value.key_line, f"{key} is empty. Give it {_wanted(form)}.")
    given, cure = {list: "a list", dict: "a mapping"}.get(type(value.content), "text"), ""
    if isinstance(value.content, str):
        if _NUMBER.fullmatch(value.content):
            given = value.content
        if value.is_quoted and _unquoted(value.content, form) is not NO_FIT:
            given, cure = "text", " Remove the quotes."
    elif isinstance(value.content, dict) and form.classes and " " not in "".join(value.content):
        cure = " For an object, write `use: file.py:name`, or `call: module:Class` and `with:`."
        cure = " Define the class in Python." if type in form.classes else cure
    elif isinstance(value.content, list) and "pipeline" in form.kinds:
        cure = " To run several, put them under a pattern, as in `pipeline: [writer, editor]`."
    elif key == "command_or_url":
        cure = " Give the command alone, and its arguments under args."
    elif form.takes_text:
        cure = " If that is text, put it in quotes, or on the lines after a |."
    elif form.item and isinstance(value.content, dict):
        cure = " Start each item with a dash."
    return Mistake(value.key_line, f"{key} takes {_wanted(form)}, not {given}.{cure}")


def _wanted(form: Form) -> str:
    wanted = ["a path"] if form.is_path else [n for t, n in _NAMES.items() if t in form.scalars]
    if "agent" in form.kinds:
        wanted.append("one library or retriever" if "library" in form.kinds else "one member")
    elif form.classes and not form.takes_text:
        wanted.append("an import path such as tools.py:name")
    wanted += ["a list"] * bool(form.item) + ["a mapping"] * bool(form.entry)
    return " or ".join(wanted)
