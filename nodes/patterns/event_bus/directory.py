"""Who is on an event bus, and whom each address reaches."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...builder import Member
from ...runtime.arguments import parse_keys
from .message import BUS, EVERYONE, TASK, USER, LoggedMessage


class Directory:
    def __init__(self, members: Sequence[Member], subscriptions: Any, result_from: Any) -> None:
        self.members = members
        self.names = [member.name for member in members]
        subscriptions = {} if subscriptions is None else subscriptions
        if not isinstance(subscriptions, Mapping):
            raise TypeError(f"subscriptions must be {{name: [topics]}}, not {subscriptions!r}.")
        for name in [*subscriptions, *([] if result_from is None else [result_from])]:
            if name not in self.names:
                raise ValueError(f"{name!r} is no member's name. They are {', '.join(self.names)}.")
        self.result_from: str | None = result_from

        self.subscribers: dict[str, list[str]] = {}
        for name in self.names:
            for topic in parse_keys("A subscription", subscriptions.get(name, ())):
                self.subscribers.setdefault(topic, []).append(name)
        self.subscribers.setdefault(TASK, self.names[:1])
        self.subscribers[EVERYONE] = self.names
        addresses = [USER, BUS, *self.subscribers, *self.names]
        if clash := next((one for one in addresses if addresses.count(one) > 1), None):
            raise ValueError(
                f"{clash!r} would be two addresses. Members and topics need names of their own, "
                f"and {USER}, {BUS}, {TASK} and {EVERYONE} are taken."
            )

    def receivers(self, message: LoggedMessage) -> list[str]:
        """Return the members that a message reaches. A publisher does not hear its own topic."""
        if (topic := message["topic"]) is None:
            return [name for name in self.names if name == message["to"]]
        return [name for name in self.subscribers.get(topic, ()) if name != message["sender"]]

    def addresses_for(self, sender: str) -> list[str]:
        topics = [t for t, names in self.subscribers.items() if t != TASK and names != [sender]]
        user = [USER] if self.result_from in (None, sender) else []
        return [*user, *topics, *(name for name in self.names if name != sender)]
