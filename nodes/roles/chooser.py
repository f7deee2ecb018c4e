"""Choosing one member by name, as a router or a moderator does."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...models import Section, Shape
from ..agent import Agent
from ..builder import Member

_BARE_NAME = re.compile(r"[\w-]{0,40}")


def default_chooser() -> Agent:
    return Agent("chooser", "You pass each task to the member who should handle it.")


def describe_members(title: str, members: Sequence[Member]) -> Section:
    lines = (f"- {m.name}: {m.description}".removesuffix(": ") for m in members)
    return Section.of(title, "\n".join(lines))


def member_choices(members: Sequence[Member]) -> Section:
    """List the members in the system message. After the task, a small model picks at random."""
    return replace(describe_members("Members", members), is_background=True)


def name_shape(members: Sequence[Member], otherwise: str, *, lenient: bool = False) -> Shape:
    """Return the shape of a member's name. With `lenient`, an unknown name means `otherwise`."""
    names = list(dict.fromkeys([*(member.name for member in members), otherwise]))
    by_spelling = {name.casefold(): name for name in names} | {name: name for name in names}

    def chosen(given: Any) -> str:
        if isinstance(given, dict) and len(given) == 1:
            [given] = given.values()
        name = given.get("member") if isinstance(given, dict) else given or ""
        if isinstance(name, str):
            bare = name.strip(" \n\"'`*.")
            for spelling in (name, bare, bare.casefold()):
                if spelling in by_spelling:
                    return by_spelling[spelling]
            if lenient and _BARE_NAME.fullmatch(bare):
                return otherwise
        raise ValueError(f"It must be one of: {', '.join(names)}.")

    shape = Shape.with_fields("choice", chosen, member={"type": "string", "enum": names})
    return replace(shape, optional=lenient, hint=f"Give one of: {', '.join(names)}.")
