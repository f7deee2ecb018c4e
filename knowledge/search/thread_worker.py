"""Read files inside the user's program, which their own readers need and small text files allow."""

import ctypes
from collections.abc import Sequence
from contextvars import copy_context
from queue import SimpleQueue
from threading import Thread

from ..loaders.files import File
from ..loaders.heartbeat import listener
from .messages import Inbox, Message, heartbeat_sender
from .records import read_file


class _Abandoned(BaseException):
    """This is raised inside a reader that nobody is waiting for any more."""


class ThreadWorker:
    """Sends `inbox` one message for each file. It uses a thread only if there is a time limit."""

    has_started = True

    def __init__(self, inbox: Inbox, *, has_time_limit: bool) -> None:
        self._inbox = inbox
        self._files: SimpleQueue[File | None] = SimpleQueue()
        self._is_reading = False
        self._thread: Thread | None = None
        if has_time_limit:
            run = copy_context().run
            self._thread = Thread(target=run, args=[self._run], name="rolegraph-read", daemon=True)
            self._thread.start()

    def read(self, files: Sequence[File]) -> None:
        for file in files:
            if self._thread:
                self._files.put(file)
            else:
                self._send(read_file(file))

    def stop(self) -> None:
        self._files.put(None)
        if self._thread and self._is_reading:
            # A thread cannot be killed, but this ends it as soon as it runs any Python code.
            thread_id, error = ctypes.c_ulong(self._thread.ident or 0), ctypes.py_object(_Abandoned)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread_id, error)

    def _send(self, message: Message) -> None:
        self._inbox.put((self, message))

    def _run(self) -> None:
        listener.set(heartbeat_sender(self._send))
        try:
            while file := self._files.get():
                self._is_reading = True
                reading = read_file(file)
                self._is_reading = False
                self._send(reading)
        except BaseException as error:
            self._is_reading = False
            self._send(error)
