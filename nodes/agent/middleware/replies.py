"""Shows hooks a model's reply as an `AIMessage`, and reads the agent's answer back from one."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from pydantic_core import to_jsonable_python

from ....models import Fault, Shape
from ....models.usage.budget import Spend
from ....state import as_text
from ....state.content import printable, storable
from ...builder import Handoff, Refusal
from ..actions import Actions
from ..turn import calls_in

_AS_GIVEN = "rolegraph_as_given"


@dataclass(frozen=True)
class Replies:
    """The text is the answer, its JSON, or the reason for a handoff or a refusal."""

    actions: Actions
    shape: Shape | None
    parse: Callable[[Any], Any] | None
    """Turns an answer into an instance of the agent's `output` class, if it has one."""

    def message_for(self, turn: dict[str, Any], id: str) -> AIMessage:
        message = calls_in(turn) if "calls" in turn else self.saying(turn["value"])
        spent = Spend(*turn["spent"])
        message.id, message.usage_metadata = (
            id,
            {
                "input_tokens": spent.input_tokens,
                "output_tokens": spent.output_tokens,
                "total_tokens": spent.tokens,
            },
        )
        return message

    def saying(self, value: Any) -> AIMessage:
        given = self.actions.resolve(value)
        reason = given.reason if isinstance(given, Handoff) else None
        text = given.message if isinstance(given, Refusal) else reason
        text = as_text(given) if text is None else text
        return AIMessage(text, response_metadata={_AS_GIVEN: [text, value]})

    def structured_in(self, turn: dict[str, Any]) -> Any:
        given = self.actions.resolve(turn["value"]) if "value" in turn else None
        return None if isinstance(given, Handoff | Refusal | None) else self._instance(given)

    def _instance(self, data: Any) -> Any:
        with suppress(ValueError):
            return self.parse and self.parse(json.loads(data) if isinstance(data, str) else data)
        return None

    def value_in(self, last: BaseMessage | None, structured: Any) -> Any:
        """`structured` is a hook's own structured response. What hooks changed is checked again."""
        if structured is not None:
            return self.value_of(self._read(to_jsonable_python(structured, by_alias=False)))
        if not isinstance(last, AIMessage):
            raise Fault("empty_reply", "A hook ended the step with no reply.")
        text = printable(str(last.text))
        was, value = last.response_metadata.get(_AS_GIVEN, (None, None))
        if text == was:
            return value
        if self.actions and value and "result" not in value:
            return value | {"message" if "code" in value else "reason": text}
        if not text.strip():
            raise Fault("empty_reply", "A hook left the reply empty.")
        return self.value_of(self._read(text.strip()))

    def value_of(self, answer: Any) -> Any:
        """Return an answer in the form that `Actions.resolve` takes."""
        return {"result": answer} if self.actions else answer

    def _read(self, given: Any) -> Any:
        # Hooks are shown a result under its fields' own names, where a model writes their aliases.
        if (instance := self._instance(given)) is not None:
            return storable(instance.model_dump(mode="json"))
        return storable(self.shape.read(given) if self.shape else given)


def without_raw_reply(message: BaseMessage) -> BaseMessage:
    """What the model gave must not be stored beside what the hooks made of it."""
    kept = {key: value for key, value in message.response_metadata.items() if key != _AS_GIVEN}
    return message.model_copy(update={"response_metadata": kept})
