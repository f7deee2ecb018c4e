"""Asks an arbiter to choose among conflicting values for one entry of the board."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ....models import Section, Shape
from ....state import Outcome
from ...builder import NULL, TEXT, Member, Scope
from ...runtime.schemas import is_blank, reject_unparsed_json, wrapper_shape

_ASK = Section.rule(
    "How to rule",
    "Members wrote different values to one entry of a shared board. Name in keep the member whose "
    "value should stand. If merged may be filled in and no one value is right, give null for keep "
    "and write the right value in merged.",
)


async def arbitrate(
    arbiter: Member, key: str, values: Mapping[str, Any], shape: Shape | None, scope: Scope
) -> Outcome:
    """Return an outcome whose result is the chosen value, in the form of `shape` if given."""
    shown = [Section.of(f"Entry {key}, as {name} wrote it", v) for name, v in values.items()]
    given = {"key": key, "values": dict(values)}
    brief = scope.brief.plus(*shown, _ASK, input=given, shape=_ruling_shape(values, shape))
    outcome = await scope.ask(arbiter, brief)
    return {**outcome, "result": outcome["result"] and outcome["result"]["merged"]}


def _ruling_shape(values: Mapping[str, Any], inner: Shape | None) -> Shape:
    def ruling(given: Any) -> dict[str, Any]:
        reject_unparsed_json(given, "keep")
        value = given
        if isinstance(given, dict) and "keep" in given and {*given} <= {"reason", "keep", "merged"}:
            kept = given["keep"]
            if kept not in [None, *values]:
                raise ValueError(f"keep must be one of: {', '.join(values)}.")
            value = given.get("merged") if kept is None else values[kept]
        if is_blank(value):
            raise ValueError("It must keep one member's value, or give a merged one.")
        return {"keep": None, "merged": inner.read(value) if inner else value}

    def fields(merged: dict[str, Any]) -> dict[str, Any]:
        names = TEXT | {"enum": [*values]}
        # An agent would merge data of no known form into text, which its readers do not expect.
        if not inner and not all(isinstance(value, str) for value in values.values()):
            return {"reason": TEXT, "keep": names}
        return {
            "reason": TEXT,
            "keep": {"anyOf": [names, NULL]},
            "merged": {"anyOf": [NULL, merged]},
        }

    return replace(
        wrapper_shape("ruling", ruling, inner, fields),
        hint=f"Name whose value stands ({', '.join(values)}), or type the right value.",
        typed=lambda text: {"keep": text} if text in values else text,
    )
