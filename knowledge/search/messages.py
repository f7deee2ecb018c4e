"""What the workers that read files tell the code that gives them their work."""

from collections.abc import Callable
from enum import Enum, auto
from queue import SimpleQueue
from time import monotonic
from typing import NamedTuple

from .records import Reading

# Python may print as it starts, so a process's messages begin only after this line.
GREETING = b"rolegraph is ready to read\n"
_SECONDS_BETWEEN_HEARTBEATS = 0.05


class Signal(Enum):
    HEARTBEAT = auto()
    NEEDS_USERS_READER = auto()  # An email has an attachment that only the user's program can read.


class Ended(NamedTuple):
    """A worker's process has ended. `how` completes a sentence that begins with "its reader"."""

    how: str


Message = Reading | Signal | Ended | BaseException
Inbox = SimpleQueue[tuple[object, Message]]
"""Each message comes with the worker that sent it."""


def heartbeat_sender(send: Callable[[Message], object]) -> Callable[[], None]:
    """Return a listener that passes on only a few heartbeats a second, however many it gets."""
    due = monotonic() + _SECONDS_BETWEEN_HEARTBEATS

    def on_heartbeat() -> None:
        nonlocal due
        if (now := monotonic()) >= due:
            due = now + _SECONDS_BETWEEN_HEARTBEATS
            send(Signal.HEARTBEAT)

    return on_heartbeat
