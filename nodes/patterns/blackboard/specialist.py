"""A member of a blackboard, with the entries that it needs and those that it writes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

from ....models import Section, Shape
from ....state import Outcome
from ...builder import NULL, TEXT, Brief, Member, MemberLike
from ...runtime.arguments import parse_keys
from ...runtime.schemas import is_blank, wrapper_shape

TASK = "task"
"""The entry that every board starts with."""


@dataclass(frozen=True)
class Specialist:
    """A member of a `blackboard`. It runs when its `needs` are there, and when an input changes.

    `reads` are inputs that it does not wait for. If `writes` is one key, by default the member's
    name, the result is that entry. If it is a list, the result is a dict with any of those keys.
    """

    member: MemberLike
    _: KW_ONLY
    needs: str | Sequence[str] = ()
    reads: str | Sequence[str] = ()
    writes: str | Sequence[str] | None = None


@dataclass(frozen=True)
class BoundSpecialist:
    """A `Specialist` whose member has been enrolled, and whose keys have been checked."""

    member: Member
    needs: tuple[str, ...]
    inputs: tuple[str, ...]
    writes: tuple[str, ...]
    gives_dict: bool

    @classmethod
    def of(cls, specialist: Specialist, member: Member) -> Self:
        given = member.name if specialist.writes is None else specialist.writes
        needs, writes = parse_keys("needs", specialist.needs), parse_keys("writes", given)
        if not writes or TASK in writes:
            raise ValueError(f"{member.name!r} must write at least one entry, and not {TASK!r}.")
        inputs = tuple(dict.fromkeys([*needs, *parse_keys("reads", specialist.reads)]))
        return cls(member, needs, inputs, writes, not isinstance(given, str))

    def inputs_in(self, entries: Mapping[str, Any]) -> dict[str, Any]:
        return {key: entries[key] for key in self.inputs if key in entries}

    def brief(self, asked: Brief, entries: Mapping[str, Any], shapes: Mapping[str, Shape]) -> Brief:
        """Make the specialist's brief. `shapes` has the form of each entry that must be data."""
        inputs = self.inputs_in({**entries, TASK: asked.input})
        shown = [Section.of(f"Entry {key}", value) for key, value in inputs.items() if key != TASK]
        keys = ", ".join(self.writes)
        if self.gives_dict:
            rule = f"You may write these entries: {keys}. Give null for any that you leave alone."
            shape = _entries_shape(self.writes, shapes)
        else:
            rule, shape = f"Your reply is the entry {keys}.", shapes.get(self.writes[0])
        part = Section.rule("Your part", f"Your team works on a shared board. {rule}")
        return asked.plus(*shown, part, input=inputs if self.inputs else asked.input, shape=shape)

    def written_in(self, outcome: Outcome) -> dict[str, Any]:
        if (result := outcome["result"]) is None:
            return {}
        return result if self.gives_dict else {self.writes[0]: result}


def check_reachable(specialists: Sequence[BoundSpecialist], goal: Iterable[str]) -> None:
    """Every key that is named must be one that some run could write."""
    reachable = {TASK}
    for _ in specialists:
        reachable |= {key for s in specialists if reachable.issuperset(s.needs) for key in s.writes}
    written = {TASK, *(key for specialist in specialists for key in specialist.writes)}
    for specialist in specialists:
        if unknown := [key for key in specialist.inputs if key not in written]:
            raise ValueError(
                f"{specialist.member.name!r} asks for {unknown[0]!r}, which nobody writes."
            )
    if stuck := [
        specialist.member.name
        for specialist in specialists
        if not reachable.issuperset(specialist.needs)
    ]:
        raise ValueError(
            f"{', '.join(stuck)} could never start, since their needs form a cycle. "
            "Move an entry that need not be waited for from needs to reads."
        )
    if unknown := [key for key in goal if key not in written - {TASK}]:
        raise ValueError(f"The goal is {unknown[0]!r}, which nobody writes.")


def _entries_shape(keys: Sequence[str], shapes: Mapping[str, Shape]) -> Shape:
    def entries(given: Any) -> dict[str, Any]:
        given = {} if is_blank(given) else given
        if not isinstance(given, dict) or not given.keys() <= {*keys}:
            raise ValueError(f"It must be an object whose keys are among: {', '.join(keys)}.")
        filled = {key: value for key, value in given.items() if not is_blank(value)}
        return {key: shapes[key].read(v) if key in shapes else v for key, v in filled.items()}

    inner = next((shapes[key] for key in keys if key in shapes), None)

    def fields(schema: dict[str, Any]) -> dict[str, Any]:
        return {key: {"anyOf": [schema if key in shapes else TEXT, NULL]} for key in keys}

    return replace(wrapper_shape("entries", entries, inner, fields), optional=True)
