"""A checked file, as the steps that build it. Lists, dicts and scalars stand for themselves."""

from dataclasses import dataclass
from typing import Any

from .document import Value
from .kinds import Kind


@dataclass(eq=False)
class Declared:
    """A call of a kind's factory. It is made once, however often its name is used."""

    line: int
    kind: Kind
    arguments: dict[str, Any]
    written: dict[str, Value]


@dataclass(eq=False)
class Imported:
    line: int
    path: str
    wants_instance: bool


@dataclass(eq=False)
class Called:
    line: int
    function: Any
    arguments: list[Any]
    keywords: dict[str, Any]


@dataclass(eq=False)
class Part:
    """One tool of an MCP server, or one method of an object, as in `handbook.search`."""

    line: int
    whole: Any
    name: str


@dataclass(eq=False)
class Text:
    """Text in which the environment fills each `${NAME}`."""

    line: int
    text: str
    is_path: bool = False
    may_be_path: bool = False
