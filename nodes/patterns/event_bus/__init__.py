"""The messages, addresses and delivery of `event_bus`."""

from .bus import Bus, Delivery
from .directory import Directory
from .message import TASK, LoggedMessage, Message, validate_timeout
from .outbox import Outbox

__all__ = [
    "TASK",
    "Bus",
    "Delivery",
    "Directory",
    "LoggedMessage",
    "Message",
    "Outbox",
    "validate_timeout",
]
