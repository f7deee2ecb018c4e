"""Stops a sync request from another thread, so that the server stops generating and billing."""

import socket
from contextlib import suppress
from contextvars import ContextVar
from typing import Any


class Hangup:
    """Holds the socket of one request, once the reply's headers have come."""

    def __init__(self) -> None:
        self.socket: socket.socket | None = None
        self.requested = False

    def request(self) -> None:
        self.requested = True
        if self.socket:
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_RDWR)


current_hangup: ContextVar[Hangup | None] = ContextVar("rolegraph_hangup", default=None)


def note_socket(response: Any) -> None:
    """An HTTP client's response hook, which gives the socket to this thread's `Hangup`."""
    if (hangup := current_hangup.get()) and (stream := response.extensions.get("network_stream")):
        hangup.socket = stream.get_extra_info("socket")
        # The caller may have gone before the headers came.
        if hangup.requested:
            hangup.request()
