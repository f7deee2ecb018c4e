"""Read files in another process, which can crash or be killed without harm to the user's program.

`multiprocessing` will not do. Its spawn runs the user's script again, its fork is unsafe beside
threads, and a daemonic process may use neither.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Collection, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Thread, Timer

from ..loaders.files import File
from .messages import GREETING, Ended, Inbox

# The package's `__init__` is not run, because it imports much that reading has no use for.
_PROGRAM = """
import sys
sys.path[:] = sys.argv[1:]
from importlib.util import find_spec, module_from_spec
sys.modules["rolegraph.knowledge"] = module_from_spec(find_spec("rolegraph.knowledge"))
from rolegraph.knowledge.search.worker_main import main
main()
"""
_IDLE_SECONDS = 5


class ProcessWorker:
    """Sends `inbox` one message for each file, in order, with heartbeats between them."""

    def __init__(self, inbox: Inbox) -> None:
        if not sys.executable or getattr(sys, "frozen", False):
            raise OSError("this program has no Python interpreter to start")
        self.inbox = inbox
        self.has_started = False
        self._imports = _import_settings()
        launched: Future[subprocess.Popen[bytes]] = Future()
        Thread(target=self._run, args=(launched,), name="rolegraph-worker", daemon=True).start()
        self._process = launched.result()

    def configure(self, users_suffixes: Collection[str]) -> None:
        self._send({"environment": dict(os.environ), "users_suffixes": list(users_suffixes)})

    def read(self, files: Sequence[File]) -> None:
        self._send([replace(f, path=str(Path(f.path).absolute()), format=None) for f in files])

    def is_reusable(self) -> bool:
        return self._process.poll() is None and self._imports == _import_settings()

    def stop(self) -> None:
        if self._process.returncode is None and hasattr(os, "killpg"):
            with suppress(OSError):  # This also ends the programs that a reader has started.
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        assert self._process.stdin is not None
        with suppress(OSError):
            self._process.stdin.close()

    def _send(self, request: object) -> None:
        assert self._process.stdin is not None
        with suppress(OSError):  # If the process has died, `_run` reports that.
            self._process.stdin.write(pickle.dumps(request))
            self._process.stdin.flush()

    def _run(self, launched: Future[subprocess.Popen[bytes]]) -> None:
        """Linux kills the process when the thread that launched it ends, so this one does both."""
        try:
            process = _launch()
        except Exception as error:
            launched.set_exception(error)
            return
        launched.set_result(process)
        assert process.stdout is not None
        with process.stdout as stream, suppress(EOFError, OSError, pickle.UnpicklingError):
            self.has_started = any(line.endswith(GREETING) for line in stream)
            while True:
                message = pickle.load(stream)
                self.inbox.put((self, message))
        self.inbox.put((self, Ended(_describe_exit(process.wait()))))


def _launch() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM, *_import_path()],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=None if os.environ.get("ROLEGRAPH_DEBUG") else subprocess.DEVNULL,
        start_new_session=True,  # Ctrl-C is for the parent, which may choose to carry on.
    )


def _import_path() -> list[str]:
    return [entry for entry in sys.path if isinstance(entry, str)]


def _import_settings() -> object:
    """Return what a process takes from its parent only as it starts."""
    variables = {name: value for name, value in os.environ.items() if name.startswith("PYTHON")}
    with suppress(OSError):  # The working folder may have been deleted.
        variables["PWD"] = os.getcwd()
    return _import_path(), variables


def _describe_exit(code: int) -> str:
    if code >= 0:
        return f"ended with exit code {code}"
    if -code == signal.SIGKILL:
        return "was killed, probably for lack of memory"
    return f"was ended by a signal ({signal.strsignal(-code)})"


# Starting a process takes far longer than reading a small file, so an idle one is kept briefly.
_idle: dict[ProcessWorker, Timer] = {}


def take_worker(inbox: Inbox) -> ProcessWorker:
    """Return an idle worker or a new one. Raise `OSError` if no process can be started."""
    for worker in list(_idle):
        if _claim(worker):
            if worker.is_reusable():
                worker.inbox = inbox
                return worker
            worker.stop()
    return ProcessWorker(inbox)


def keep_briefly(worker: ProcessWorker) -> None:
    timer = _idle[worker] = Timer(_IDLE_SECONDS, _stop_if_idle, [worker])
    timer.daemon = True
    timer.start()


def _claim(worker: ProcessWorker) -> bool:
    if timer := _idle.pop(worker, None):
        timer.cancel()
    return timer is not None


def _stop_if_idle(worker: ProcessWorker) -> None:
    if _claim(worker):
        worker.stop()


@atexit.register
def _stop_idle_workers() -> None:
    for worker in list(_idle):
        _stop_if_idle(worker)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)
