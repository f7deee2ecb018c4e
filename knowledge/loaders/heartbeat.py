"""Let a reader say that it is still making progress, so that it is not taken to hang."""

from collections.abc import Callable
from contextvars import ContextVar

listener: ContextVar[Callable[[], object] | None] = ContextVar("listener", default=None)


def heartbeat() -> None:
    """Restart the clock of `Library(read_timeout=...)` for the file that is being read.

    A slow reader calls this after each step, such as a page. Anywhere else it does nothing.
    """
    if notify := listener.get():
        notify()
