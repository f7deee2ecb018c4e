"""The state that an agent's hooks share in one step, and its changes as data for a checkpoint."""

import json
from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any, cast

from langchain_core.messages import BaseMessage, message_to_dict, messages_from_dict
from langgraph.channels import BaseChannel, BinaryOperatorAggregate, UntrackedValue
from langgraph.graph.message import add_messages

from ....state.content import printable

STRUCTURED = "structured_response"


class HookState:
    """Hooks work on a copy. A turn's changes are saved, so that a resume runs none of it again."""

    def __init__(
        self, channels: Mapping[str, BaseChannel[Any, Any, Any]], vars: Mapping[str, Any]
    ) -> None:
        self._channels = channels
        # Messages are kept as text, since an argument can be a number too long for a checkpoint.
        self._messages: dict[str, str] = {}
        self._saved = {key: value for key, value in vars.items() if key in channels}
        self._unsaved: dict[str, Any] = {}

    @property
    def messages(self) -> list[BaseMessage]:
        return messages_from_dict([*map(json.loads, self._messages.values())])

    @property
    def fields(self) -> dict[str, Any]:
        return deepcopy(self._saved) | self._unsaved

    def copy_for_hooks(self) -> dict[str, Any]:
        return self.fields | {"messages": self.messages}

    def put(self, messages: Iterable[BaseMessage]) -> None:
        """Add messages, each of which replaces any that has its id."""
        self._messages |= _by_id(messages)

    def update(self, live: dict[str, Any], update: Mapping[str, Any]) -> None:
        """Apply what a hook returned to the hooks' copy, with each key's reducer."""
        for key, value in update.items():
            channel = self._channels.get(key)
            if key == "messages":
                live[key] = add_messages(live[key], value)
            elif isinstance(channel, BinaryOperatorAggregate) and key in live:
                live[key] = channel.operator(live[key], value)
            else:
                live[key] = value

    def changes_in(self, live: Mapping[str, Any]) -> dict[str, Any]:
        now, before = _by_id(cast(Any, add_messages([], live["messages"]))), self._messages
        changed = {id: text for id, text in now.items() if before.get(id) != text}
        changes: dict[str, Any] = {"messages": changed, "fields": {}}
        if [*now] != [*(before | changed)]:
            changes["order"] = [*now]
        for key in live.keys() - {"messages", STRUCTURED}:
            is_data = isinstance(live[key], str | int | float | list | dict | None)
            if isinstance(self._channels.get(key), UntrackedValue) and not is_data:
                self._unsaved[key] = live[key]
            elif key not in self._saved or self._saved[key] != live[key]:
                changes["fields"][key] = live[key]
        return changes

    def apply(self, changes: Mapping[str, Any]) -> None:
        known = self._messages | changes["messages"]
        self._messages = {id: known[id] for id in changes.get("order", known)}
        self._saved |= changes["fields"]


def _by_id(messages: Iterable[BaseMessage]) -> dict[str, str]:
    return {
        str(message.id): json.dumps(printable(message_to_dict(message)), default=str)
        for message in messages
    }
