"""The messages of an event bus: as a member writes one, and as the log keeps it."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, get_args

from typing_extensions import TypedDict

from ....state import IssueCode
from ...builder import require_number
from ...runtime.schemas import is_blank

Kind = Literal["response", "request", "broadcast", "error"]
KINDS: tuple[Kind, ...] = get_args(Kind)
ANSWERS = ("response", "error")

USER = "user"
"""The address that sends the task and receives the result."""
BUS = "bus"
"""The sender of errors about messages that could not be delivered."""
TASK = "task"
"""The topic that the task is published on."""
EVERYONE = "everyone"
"""The topic that every member has."""

_A_YEAR = 365 * 24 * 3_600


@dataclass(frozen=True)
class Message:
    """What a member of an event bus returns, alone or in a list, to write `to` one or to a `topic`.

    With no address it answers the request in hand. The highest `priority` is handled first, and
    `timeout` is the seconds that each receiver has for handling it.
    """

    content: Any
    _: KW_ONLY
    to: str | None = None
    topic: str | None = None
    kind: Kind | None = None
    reply_to: int | None = None
    priority: int = 0
    timeout: float | None = None

    def __post_init__(self) -> None:
        if is_blank(self.content):
            raise ValueError("A message needs some content.")
        if not isinstance(self.to, str | None) or not isinstance(self.topic, str | None):
            raise TypeError("A message's to and topic must be names.")
        if self.to and self.topic:
            raise ValueError("A message goes to a member or to a topic, not both.")
        if self.kind not in (None, *KINDS):
            raise ValueError(f"kind must be one of {', '.join(KINDS)}, not {self.kind!r}.")
        if type(self.priority) is not int or type(self.reply_to) not in (int, type(None)):
            raise TypeError("A message's priority and reply_to must be whole numbers.")
        validate_timeout(self.timeout)


class LoggedMessage(TypedDict):
    """A message in the log."""

    id: int
    sender: str
    to: str | None
    topic: str | None
    kind: Kind
    content: Any
    reply_to: int | None
    priority: int
    timeout: float | None
    code: IssueCode | None
    """For a message of the kind `error`, this is its issue code."""


def validate_timeout(seconds: Any) -> float | None:
    if seconds is not None and require_number("timeout", seconds, 0, _A_YEAR) == 0:
        raise ValueError("timeout must be more than 0 seconds.")
    return seconds
