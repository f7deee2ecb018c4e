"""What an agent can do in place of answering: hand the conversation on, or decline."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...models import Fault, Section, Shape
from ...state import as_text
from ..builder import NULL, TEXT, Handoff, Refusal
from ..runtime.results import no_such_target

NO_ACTION = "none"
TRANSFER = "transfer_to_"
_DECLINES = {
    "needs_info": "you lack information. Say which",
    "out_of_scope": "the task is not yours. Say whose it is",
    "low_confidence": "you could only guess. Say why",
}
_ENVELOPE_KEY = re.compile(r'"(handoff_to|declined)"\s*:|\A\s*(```(json)?\s*)?(\{|null\s*\Z)')


@dataclass(frozen=True)
class Actions:
    """An agent's handoffs and refusals. They are JSON fields, as many local models ignore tools."""

    handoffs: Mapping[str, str]
    colleagues: Sequence[str]
    may_decline: bool

    def __bool__(self) -> bool:
        return bool(self.handoffs) or self.may_decline

    @property
    def _action_fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        if self.may_decline:
            fields["declined"] = TEXT | {"enum": [NO_ACTION, *_DECLINES]}
        if targets := [*self.handoffs] or self.colleagues:
            fields["handoff_to"] = TEXT | {"enum": [NO_ACTION, *targets]}
        return fields

    @property
    def rule(self) -> Section:
        lines: list[str] = []
        if self.handoffs:
            lines.append(
                "To pass the conversation on, set handoff_to, or call its tool if you have one. "
                "Give your reason as message. Only your colleague sees that, so add anything that "
                "the user should be told. You can pass it to:"
            )
            lines += [
                f"- {name}: {when}".removesuffix(": ") for name, when in self.handoffs.items()
            ]
        if self.may_decline:
            lines.append("To decline, set declined, and explain in message:")
            lines += [f"- {code}: {meaning}." for code, meaning in _DECLINES.items()]
        unused = " and ".join(self._action_fields)
        lines.append(
            f'To answer yourself, set {unused} to "{NO_ACTION}", with your answer as message.'
        )
        return Section.rule("How to pass or decline", "\n".join(lines))

    def around(self, inner: Shape | None) -> Shape:
        """Return the shape of a reply that is an action or an answer of the `inner` shape."""
        fields = self._action_fields | {"message": TEXT}
        shared = {}
        if inner:
            result = {key: value for key, value in inner.schema.items() if key != "$defs"}
            fields["result"] = {"anyOf": [result, NULL]}
            shared = {"$defs": inner.schema["$defs"]} if "$defs" in inner.schema else {}
        schema = {"type": "object", "properties": fields, "required": [*fields], **shared}
        corrected = inner.corrected if inner else True
        return Shape("answer", schema, lambda given: self._read(given, inner), corrected=corrected)

    @cached_property
    def _by_tool_name(self) -> dict[str, str]:
        # A name of digits alone could be taken for another member's number.
        plain = re.compile(r"(?!\d+\Z)[A-Za-z0-9_-]{1,50}")
        return {
            f"{TRANSFER}{name if plain.fullmatch(name) else at}": name
            for at, name in enumerate(self.handoffs, 1)
        }

    def as_tools(self) -> list[dict[str, Any]]:
        """Return the handoffs as tools, for an agent that has other tools too."""
        parameters = {"type": "object", "properties": {"reason": TEXT}, "required": ["reason"]}
        described = [
            {
                "name": tool,
                "description": f"Pass to {to}. {self.handoffs[to]}",
                "parameters": parameters,
            }
            for tool, to in self._by_tool_name.items()
        ]
        return [{"type": "function", "function": function} for function in described]

    def handoff_in(self, call: Mapping[str, Any]) -> Handoff | None:
        to = self._by_tool_name.get(call["name"])
        return Handoff(to, str(call["args"].get("reason", ""))) if to else None

    def _read(self, given: Any, inner: Shape | None) -> dict[str, Any]:
        """Parse a reply to plain data, which can be checkpointed before `resolve` is called."""
        if isinstance(given, str) and _ENVELOPE_KEY.search(given):
            raise ValueError("It must be a JSON object with the fields that were asked for.")
        if not (isinstance(given, dict) and {"handoff_to", "declined", "message"} & given.keys()):
            given = {"result": given} if inner else {"message": as_text(given or "")}
        to, code = (given.get(key) or NO_ACTION for key in ("handoff_to", "declined"))
        message = given.get("message") or ""
        if not all(isinstance(value, str) for value in (to, code, message)):
            raise ValueError("handoff_to, declined and message must be text.")
        if to in self.handoffs:
            return {"to": to, "reason": message}
        if to != NO_ACTION and self.handoffs:
            raise ValueError(no_such_target(to, self.handoffs))
        if code != NO_ACTION or to != NO_ACTION:
            code = "out_of_scope" if code == NO_ACTION else code
            if code not in _DECLINES:
                raise ValueError(f"declined must be one of {NO_ACTION}, {', '.join(_DECLINES)}.")
            return {"code": code, "message": message or code, "to": None if to == NO_ACTION else to}
        if not inner and message.strip() in ("", NO_ACTION):
            otherwise = f", or set handoff_to to one of {', '.join(self.handoffs)}"
            raise ValueError(f"Write your answer in message{otherwise * bool(self.handoffs)}.")
        try:
            return {"result": inner.read(given.get("result")) if inner else message.strip()}
        except Fault as fault:
            raise ValueError(fault.message) from None

    def resolve(self, value: Any) -> Any:
        """Turn a reply's value into the agent's answer, a `Handoff` or a `Refusal`."""
        if not self:
            return value
        if "result" in value:
            return value["result"]
        return Refusal(**value) if "code" in value else Handoff(**value)
