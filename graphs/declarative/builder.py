"""Carries out a plan: imports code, fills in the environment, and calls the factories."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import Parameter, isclass
from pathlib import Path
from typing import Any

from ...nodes import MCPServer
from .document import Value
from .imports import described, import_object, place_in_users_code
from .mistakes import Mistake, suggestion
from .plan import Called, Declared, Imported, Part, Text

_VARIABLE = re.compile(r"\$\$(?=\{)|\$\{(\w+)(?::-([^}]*))?\}")
_SHORTEST_KEY = 8


class Builder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._built: dict[Any, Any] = {}
        self._filled: dict[str, str] = {}

    def build(self, plan: Any) -> Any:
        match plan:
            case list():
                return [*map(self.build, plan)]
            case dict():
                return dict(zip(plan, map(self.build, plan.values()), strict=True))
            case Text():
                return self._text(plan)
            case Declared() | Imported() | Called() | Part():
                if plan not in self._built:
                    self._built[plan] = self._object(plan)
                return self._built[plan]
        return plan

    def _object(self, plan: Declared | Imported | Called | Part) -> Any:
        match plan:
            case Declared():
                return self._declared(plan, self.build(plan.arguments))
            case Imported():
                with self._blaming(plan.line):
                    found = import_object(plan.path, self._folder)
                if not (plan.wants_instance and isclass(found)):
                    return found
                cure = "To give it arguments, put `call:` before it, and them under `with:`."
                with self._blaming(plan.line, f"{plan.path} is a class. {cure} "):
                    return found()
            case Called():
                function, args, keywords = self.build(
                    [plan.function, plan.arguments, plan.keywords]
                )
                with self._blaming(plan.line):
                    return function(*args, **keywords)
            case Part():
                return _part_of(self.build(plan.whole), plan)

    def _declared(self, plan: Declared, keywords: dict[str, Any]) -> Any:
        ordered = []
        with self._blaming(plan.line, f"In the {plan.kind.key}: ", plan.written):
            for key, parameter in plan.kind.parameters.items():
                if parameter.kind is Parameter.VAR_POSITIONAL:
                    ordered += keywords.pop(key, ())
                elif parameter.default is Parameter.empty:
                    ordered.append(keywords.pop(key, None))
            return plan.kind.factory(*ordered, **keywords)

    def _text(self, plan: Text) -> str:
        def filled(found: re.Match[str]) -> str:
            name, default = found.groups()
            if name is None:
                return "$"
            if value := os.environ.get(name):
                self._filled[value] = f"${{{name}}}"
            elif default is None:
                raise Mistake(plan.line, f"The environment variable {name} is not set. Set it.")
            return value or default

        text = _VARIABLE.sub(filled, plan.text)
        if not (plan.is_path or plan.may_be_path):
            return text
        # Links are not followed, since a virtual environment's Python is one.
        path = os.path.abspath(self._folder / os.path.expanduser(text.replace("\\", "/")))
        looks_like_one = text == "." or bool(re.search(r"[/\\]", text)) or os.path.isfile(path)
        return path if plan.is_path or (looks_like_one and os.path.exists(path)) else text

    @contextmanager
    def _blaming(
        self, line: int, lead_in: str = "", written: dict[str, Value] | None = None
    ) -> Iterator[None]:
        try:
            yield
        except RecursionError:
            raise
        except Exception as error:
            is_plain = isinstance(error, ImportError | OSError | TypeError | ValueError)
            said = f"{error}{place_in_users_code(error)}" if is_plain else described(error)
            blanked = said
            for value in sorted(self._filled, key=len, reverse=True):
                if len(value) >= _SHORTEST_KEY:
                    blanked = blanked.replace(value, self._filled[value])
            mistake = Mistake(_line_of(said, written or {}) or line, lead_in + blanked)
            raise mistake from (error if blanked == said else None)


def _part_of(whole: Any, plan: Part) -> Any:
    tools = [tool.name for tool in whole] if isinstance(whole, MCPServer) else []
    methods = [name for name in dir(whole) if not name.startswith("_")]
    if plan.name in tools:
        return whole[plan.name]
    if plan.name in methods:
        return getattr(whole, plan.name)
    cure = suggestion(plan.name, tools or methods, "It has")
    raise Mistake(plan.line, f"The {type(whole).__name__} has no {plan.name!r}. {cure}")


def _line_of(message: str, written: dict[str, Value]) -> int | None:
    """Find the argument that a factory's error is about, by its key or by a word that it quotes."""
    keys = [key for key in written if key != "name" and re.search(rf"\b{key}\b", message)]
    about = [written[key] for key in sorted(keys, key=message.index)]
    quoted = re.findall(r"'([^']+)'", message)[:1]
    lines = [line for one in about or written.values() for line in _lines_with(quoted, one)]
    return max(lines, default=about[0].key_line if about else None)


def _lines_with(words: list[str], value: Value) -> Iterator[int]:
    unseen = [value]
    while unseen:
        content = (value := unseen.pop()).content
        if isinstance(content, dict):
            yield from (one.key_line for key, one in content.items() if key in words)
            unseen += content.values()
        elif isinstance(content, list):
            unseen += content
        elif content in words:
            yield value.line
