"""Files are read by worker processes, which may hang or crash without harm to the library."""

import multiprocessing
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from email.message import EmailMessage
from pathlib import Path

import pytest
from langchain_core.documents import Document

from rolegraph.knowledge import Library, heartbeat

from command import rolegraph

# Every Python that a test starts runs this. It makes a reader misbehave as its file's name says.
FAULTS = """
import os, re, signal, sys, time

print("Starting up.", end="", flush=True)
if os.environ.get("WORKERS_CANNOT_START"):
    os._exit(7)

def on_open(event, arguments):
    if event != "open" or not re.search(r"docs.[\\w-]+[.]\\w+$", str(arguments[0])):
        return
    name = os.path.basename(arguments[0]).partition(".")[0]
    with open(os.environ["READ_LOG"], "a") as log:
        log.write(f"{os.getpid()} {name}\\n")
    if os.environ.get("FAULTS_HAVE_PASSED"):
        return
    if name == "segfault":
        os.kill(os.getpid(), signal.SIGSEGV)
    if name == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    if name == "exits":
        os._exit(3)
    if name == "memory":
        raise MemoryError
    if name == "hangs":
        re.match("(a+)+b", "a" * 99)  # This never lets go of the GIL.
    if name == "noisy":
        print("Python noise", sys.stdin.read())
        os.write(1, b"C noise")
    if name == "slow":
        from rolegraph.knowledge.loaders.heartbeat import heartbeat
        for _ in range(50):
            time.sleep(0.1)
            heartbeat()

sys.addaudithook(on_open)
"""
# Like most users' programs, this has no `if __name__ == "__main__"`.
SCRIPT = """
import sys
from rolegraph.knowledge import Library
print("Read", len(Library(sys.argv[1]).documents()))
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="It uses /proc or CPU affinity.")


@pytest.fixture
def docs(tmp_path, monkeypatch):
    for name in ("docs", "site"):
        (tmp_path / name).mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text(FAULTS)
    (tmp_path / "log").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    monkeypatch.setenv("READ_LOG", str(tmp_path / "log"))
    (tmp_path / "docs" / "note.md").write_text("A note on refunds.")
    return tmp_path / "docs"


def add_pages(docs, *names):
    for name in names:
        (docs / f"{name}.html").write_text(f"<p>A page about {name}.</p>")


def reads(docs):
    """The process and the name of each file that was opened outside this process."""
    lines = (docs.parent / "log").read_text().splitlines()
    return [(int(line.split()[0]), line.split()[1]) for line in lines]


def reasons(library):
    return {Path(skip["source"]).stem: skip["reason"] for skip in library.skipped}


def eventually(condition):
    for _ in range(1200):
        if found := condition():
            return found
        time.sleep(0.05)
    return None


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def test_a_file_that_crashes_its_reader_is_skipped_and_the_rest_are_read(docs):
    add_pages(docs, "a-long-name", "segfault", "killed", "exits", "memory", "z")
    library = Library(docs)
    assert reasons(library) == {
        "segfault": f"crashed: its reader was ended by a signal ({signal.strsignal(11)})",
        "killed": "crashed: its reader was killed, probably for lack of memory",
        "exits": "crashed: its reader ended with exit code 3",
        "memory": "crashed: its reader ran out of memory",
    }
    assert [Path(d["source"]).stem for d in library.documents()] == ["a-long-name", "note", "z"]


def test_a_hang_is_skipped_but_a_slow_reader_that_shows_progress_is_not(docs, monkeypatch):
    add_pages(docs, "hangs", "slow")
    library = Library(docs, read_timeout=4)
    assert reasons(library) == {"hangs": "timed out: its reader made no progress for 4 seconds"}
    assert library.search("slow")
    monkeypatch.setenv("FAULTS_HAVE_PASSED", "1")
    assert reasons(Library(docs, read_timeout=4)) == reasons(library)
    assert Library(docs, read_timeout=60).search("hangs")


def test_a_crash_is_tried_again_after_ever_longer_waits_or_a_change(docs, monkeypatch):
    def attempts_after(hours):
        monkeypatch.setattr(time, "time", lambda: began + hours * 3600)
        assert [*reasons(Library(docs))] == ["exits"]
        return len(reads(docs))

    began = time.time()
    add_pages(docs, "exits")
    assert [attempts_after(hours) for hours in (0, 0.9, 1.1, 5, 5.2)] == [1, 1, 2, 2, 3]
    monkeypatch.setenv("FAULTS_HAVE_PASSED", "1")
    (docs / "exits.html").write_text("<p>Mended.</p>")
    assert Library(docs).search("mended")


def test_small_text_files_and_an_index_that_is_up_to_date_need_no_worker(docs, monkeypatch, caplog):
    add_pages(docs, "page")
    Library(docs)
    assert {name for _, name in reads(docs)} == {"page"}
    monkeypatch.setenv("WORKERS_CANNOT_START", "1")
    monkeypatch.setenv("PYTHONUTF8", "1")  # An idle worker has other settings, so it is not used.
    (docs / "more.txt").write_text("More on refunds.")
    assert (len(Library(docs).documents()), caplog.text) == (3, "")


def test_files_are_read_here_if_no_process_can_start(docs, monkeypatch, caplog):
    add_pages(docs, "page")
    monkeypatch.setenv("WORKERS_CANNOT_START", "1")
    assert Library(docs, keep_index=False).search("page")
    assert "No process could be started to read files (it ended with exit code 7)" in caplog.text
    monkeypatch.setattr(sys, "executable", str(docs / "no-python"))
    assert Library(docs, keep_index=False).search("page")


@on_linux
def test_the_number_of_cores_changes_neither_results_nor_progress(docs):
    def read():
        steps = []
        library = Library(docs, keep_index=False, progress=lambda *step: steps.append(step))
        return library.documents(), library.search("parcel", k=30), steps

    for number in range(80):
        padding = "\n\n" + f"Item{number} is in stock and ships soon. " * (700 + number)
        (docs / f"{number:02}.md").write_text(f"# A\n\nThe parcel is late.\n\n# B{padding}")
    cores = os.sched_getaffinity(0)
    documents, found, steps = on_all = read()
    assert [Path(passage.source).stem for passage in found] == [f"{n:02}" for n in range(30)]
    assert (len(documents), steps) == (81, [("reading", done, 81) for done in range(82)])
    workers = {pid for pid, _ in reads(docs)}
    assert len(workers) <= len(cores)
    assert not any(map(is_running, workers))
    os.sched_setaffinity(0, {min(cores)})
    try:
        assert read() == on_all
    finally:
        os.sched_setaffinity(0, cores)


def test_a_script_runs_once_and_no_parser_writes_to_its_output(docs, tmp_path):
    add_pages(docs, "noisy", "page")
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, tmp_path / "script.py", docs], capture_output=True)
    assert (done.stdout, done.stderr) == (b"Starting up.Read 3\n", b"")


def expect_one_crash(docs):
    assert [*reasons(Library(docs, keep_index=False))] == ["exits"]


def test_workers_start_from_threads_and_from_daemonic_processes(docs):
    add_pages(docs, "exits", "page")
    process = multiprocessing.get_context("spawn").Process(
        target=expect_one_crash, args=[docs], daemon=True
    )
    process.start()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(expect_one_crash, [docs] * 3))
    process.join()
    assert process.exitcode == 0


@on_linux
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_hung_worker_does_not_outlive_its_parent(docs, stop):
    add_pages(docs, "hangs")
    script = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n{SCRIPT}"
    with subprocess.Popen([sys.executable, "-c", script, docs]) as parent:
        (worker,) = eventually(lambda: [pid for pid, name in reads(docs) if name == "hangs"])
        parent.send_signal(stop)
    assert worker != parent.pid
    assert eventually(lambda: not is_running(worker))


def test_a_users_reader_that_never_ends_is_skipped_and_stopped(docs):
    stopped = threading.Event()

    def read(path):
        try:
            while path.stem == "endless":
                pass
        except BaseException:
            stopped.set()
            raise
        for _ in range(15):
            time.sleep(0.1)
            heartbeat() if path.stem == "beats" else (yield Document("The disk is full."))
        yield Document("The end.")

    for name in ("endless", "beats", "yields"):
        (docs / f"{name}.log").write_text(name)
    library = Library(docs, readers={".log": read}, read_timeout=1)
    assert [(name, why[:9]) for name, why in reasons(library).items()] == [("endless", "timed out")]
    assert len(library.documents()) == 3
    assert stopped.wait(60)


def test_without_a_limit_a_users_reader_runs_in_the_calling_thread(docs):
    (docs / "a.log").write_text("-")
    with closing(sqlite3.connect(":memory:")) as database:
        readers = {".log": lambda path: database.execute("SELECT 'A full disk.'").fetchone()[0]}
        assert Library(docs, readers=readers, read_timeout=None).search("disk")


def test_an_attachment_whose_reader_failed_is_tried_again(docs):
    def read(path):
        return (docs.parent / "service").read_text()

    def opened():
        totals = [0]
        library = Library(docs, readers={".log": read}, progress=lambda *p: totals.append(p[2]))
        return totals[-1], len(library.partly_read), len(library.search("disk"))

    message = EmailMessage()
    message.set_content("See the log.")
    message.add_attachment("-", filename="server.log")
    (docs / "mail.eml").write_bytes(bytes(message))
    assert opened() == (2, 1, 0)
    (docs.parent / "service").write_text("The disk is full.")
    assert [opened(), opened()] == [(1, 0, 1), (0, 0, 1)]


@pytest.mark.parametrize("limit", [0, -1, float("nan"), "5", True])
def test_an_impossible_time_limit_is_refused(docs, limit):
    with pytest.raises((TypeError, ValueError), match="read_timeout"):
        Library(docs, read_timeout=limit)


def test_commands_take_the_time_limit_from_the_environment(tmp_path, request):
    done = rolegraph("ask", "Refunds?", tmp_path, ROLEGRAPH_READ_TIMEOUT="soon")
    assert "ROLEGRAPH_READ_TIMEOUT must be a number of seconds" in done.stderr
    docs = request.getfixturevalue("docs")
    add_pages(docs, "hangs")
    done = rolegraph("ask", "Refunds?", docs, ROLEGRAPH_READ_TIMEOUT="1")
    assert "hangs.html: timed out: its reader made no progress for 1 seconds" in done.stderr
    assert "A note on refunds." in done.stdout
