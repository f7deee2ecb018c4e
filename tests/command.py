"""Runs the `rolegraph` command as a real process.

Importing LangGraph takes seconds, so processes are forked from a server that has done it once.
`installed` starts the installed script instead, for what depends on how Python starts.
"""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        "rolegraph.cli",
        "rolegraph.advice",
        "rolegraph.models.providers.connections",
        "genai_prices",
        "rolegraph.runs.serving.server",
    ]
)


def _main(code, words, cwd, environment, streams):
    # A shell that starts the tests in the background has them ignore Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.freeze()
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd)
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
    sys.stdin = os.fdopen(0, encoding="utf-8")
    sys.stdout, sys.stderr = (os.fdopen(n, "w", 1, "utf-8") for n in (1, 2))
    sys.argv = ["rolegraph", *words]
    exec(code, {})


class Command:
    """A running command, with the part of `subprocess.Popen` that the tests use."""

    def __init__(self, *words, cwd=None, stdin=None, code=None, **environment):
        (read, self._stdin), (out, stdout), (err, stderr) = os.pipe(), os.pipe(), os.pipe()
        if stdin is not None:
            os.dup2(stdin, read)
        streams = [Connection(number) for number in (read, stdout, stderr)]
        code = code or "from rolegraph.cli import main; main()"
        given = (code, [*map(str, words)], cwd or os.getcwd(), os.environ | environment, streams)
        self._process = _FORKS.Process(target=_main, args=given)
        self._process.start()
        for stream in streams:
            stream.close()
        self.stdout, self.stderr = (os.fdopen(n, encoding="utf-8") for n in (out, err))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.stdout.close()
        self.stderr.close()

    def kill(self):
        self._process.kill()
        self._process.join()

    def send_signal(self, number):
        os.kill(self._process.pid, number)

    def finish(self, input=""):
        with ThreadPoolExecutor() as pool:
            printed = [pool.submit(stream.read) for stream in (self.stdout, self.stderr)]
            with os.fdopen(self._stdin, "w", encoding="utf-8") as stdin:
                stdin.write(input)
            self._process.join(120)
            self.kill()
        return subprocess.CompletedProcess(
            [], self._process.exitcode, *(p.result() for p in printed)
        )


def rolegraph(*words, input="", **options):
    with Command(*words, **options) as command:
        return command.finish(input)


def installed(*words, cwd=None, **environment):
    command = [BIN / "rolegraph", *map(str, words)]
    options = {"capture_output": True, "encoding": "utf-8", "timeout": 120}
    return subprocess.run(command, cwd=cwd, env=os.environ | environment, check=False, **options)
