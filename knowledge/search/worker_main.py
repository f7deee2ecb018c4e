"""The program that a `ProcessWorker` runs. It reads the files that it is sent, one at a time."""

import ctypes
import os
import pickle
import signal
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any, BinaryIO, NoReturn

from ..loaders.files import File
from ..loaders.heartbeat import listener
from ..loaders.registry import Formats, formats_with
from .messages import GREETING, Message, Signal, heartbeat_sender
from .records import read_file

_PR_SET_PDEATHSIG = 1


class _UsersReaderNeeded(BaseException):
    """This is no `Exception`, so that it passes through the handlers of a reader's errors."""


def main() -> NoReturn:
    incoming, outgoing = _take_over_pipes()
    _defer_to_parent()
    requests: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_receive, args=(incoming, requests), daemon=True).start()
    sending = Lock()  # A reader may send heartbeats from threads of its own.

    def send(message: Message) -> None:
        data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        with sending:
            outgoing.write(data)
            outgoing.flush()

    outgoing.write(GREETING)
    send(Signal.HEARTBEAT)
    listener.set(heartbeat_sender(send))
    formats: Formats = {}
    while True:
        match requests.get():
            case {"environment": environment, "users_suffixes": suffixes}:
                os.environ.clear()
                os.environ.update(environment)
                formats = formats_with(dict.fromkeys(suffixes, _ask_for_users_reader))
            case files:
                for file in files:
                    send(_read(file, formats))


def _take_over_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the pipes off standard input and output, where a parser could disturb them."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return incoming, outgoing


def _defer_to_parent() -> None:
    """Have Linux kill this process when its parent dies, and before it when memory runs out."""
    if sys.platform == "linux":
        # `_receive` would not notice the parent's death while a parser hangs holding the GIL.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")


def _receive(incoming: BinaryIO, requests: SimpleQueue[Any]) -> NoReturn:
    try:
        while True:
            requests.put(pickle.load(incoming))
    finally:
        os._exit(0)  # The pipe has closed, so the parent is gone.


def _ask_for_users_reader(path: Path) -> NoReturn:
    raise _UsersReaderNeeded


def _read(file: File, formats: Formats) -> Message:
    try:
        return read_file(replace(file, format=formats[os.path.splitext(file.path)[1].lower()]))
    except _UsersReaderNeeded:
        return Signal.NEEDS_USERS_READER
    except ImportError as error:
        return ImportError(str(error), name=error.name)
