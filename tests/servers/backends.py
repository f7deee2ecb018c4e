"""Starts PostgreSQL, Temporal and workers on loopback, for the tests and the benchmark."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from glob import glob
from pathlib import Path

import psycopg


def program(name):
    # Debian keeps the server's programs off the PATH.
    found = shutil.which(name) or max(glob(f"/usr/lib/postgresql/*/bin/{name}"), default=None)
    assert found, f"{name} is not on the PATH. See docs/guides/temporal.md."
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def running(command, is_ready, **options):
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options
    ) as server:
        try:
            for _ in range(600):
                assert server.poll() is None, f"{command[0]} did not start."
                if is_ready():
                    break
                time.sleep(0.1)
            yield
        finally:
            server.send_signal(2)


@contextmanager
def postgres():
    """Its URL."""
    with tempfile.TemporaryDirectory() as folder:
        # It refuses to run as root.
        user = {"user": "nobody", "cwd": folder} if os.geteuid() == 0 else {}
        if user:
            shutil.chown(folder, "nobody")
        data, port = f"{folder}/data", free_port()
        initdb = [
            program("initdb"),
            "-D",
            data,
            "-U",
            "test",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
        ]
        subprocess.run(initdb, check=True, capture_output=True, **user)
        url = f"postgresql://test@127.0.0.1:{port}/postgres"

        def is_ready():
            try:
                return psycopg.connect(url).close() is None
            except psycopg.OperationalError:
                return False

        with running(
            [program("postgres"), "-D", data, "-h", "127.0.0.1", "-p", str(port), "-k", folder],
            is_ready,
            **user,
        ):
            yield url


@contextmanager
def temporal():
    """Its address."""
    port, cli = free_port(), program("temporal")
    environment = os.environ | {"TEMPORAL_VERSION_CHECK_DISABLED": "1"}
    asking = [
        cli,
        "operator",
        "namespace",
        "describe",
        "-n",
        "default",
        "--address",
        f"127.0.0.1:{port}",
    ]
    command = [cli, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", str(port)]
    with running(
        command, lambda: not subprocess.run(asking, capture_output=True).returncode, env=environment
    ):
        yield f"127.0.0.1:{port}"


@contextmanager
def worker(*words):
    """Its process, once it is taking runs."""
    command = [Path(sys.executable).with_name("rolegraph"), "worker", *words]
    with tempfile.NamedTemporaryFile("a") as log, subprocess.Popen(command, stderr=log) as process:
        try:
            while "Taking runs" not in (said := Path(log.name).read_text()):
                assert process.poll() is None, said
                time.sleep(0.05)
            yield process
        finally:
            process.kill()
