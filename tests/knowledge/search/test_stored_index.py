import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from rolegraph.knowledge import Library

OPEN = """
import os, sys
from rolegraph.knowledge import Library

def progress(work, done, total):
    if str(done) in sys.argv[2:]:
        print("paused", flush=True)
        sys.stdin.read()

print(len(Library(sys.argv[1], progress=progress).search("note", k=10_000)))
assert "langgraph" not in sys.modules
"""


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "docs").mkdir()
    return tmp_path / "docs"


def fill(folder, count):
    for number in range(count):
        (folder / f"{number}.md").write_text(f"A note on item{number}.")


def opened(folder):
    """The library, and how many files it read."""
    totals = [0]
    return Library(folder, progress=lambda work, done, total: totals.append(total)), totals[-1]


def start(*arguments):
    command = [sys.executable, "-c", OPEN, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_only_changed_files_are_read_and_an_open_library_keeps_its_view(docs):
    fill(docs, 40)
    before, read = opened(docs)
    assert (read, opened(docs)[1]) == (40, 0)
    was = (docs / "1.md").stat()
    (docs / "1.md").write_text("A note on pears.")
    os.utime(docs / "1.md", ns=(was.st_atime_ns, was.st_mtime_ns))
    (docs / "2.md").unlink()
    after, read = opened(docs)
    assert (read, len(after.documents())) == (1, 39)
    assert [found.text for found in after.search("pears item1 item2")] == ["A note on pears."]
    assert [len(before.search("item1 item2")), len(before.documents())] == [2, 40]


def test_after_any_changes_the_index_holds_what_a_new_one_would(docs):
    rng = random.Random(0)
    (docs / "kept.md").write_text("A note.")
    for step in range(25):
        for _ in range(3):
            path = docs / f"{rng.randrange(12)}.md"
            path.write_text(rng.choice(["", f"A note {step}.", "# A\n\nnote\n\n# B\n\nnote"]))
            if rng.random() < 0.2:
                path.unlink()
        kept, new = Library(docs), Library(docs, keep_index=False)
        assert (kept.documents(), kept.skipped) == (new.documents(), new.skipped)
        places = [sorted((p.source, p.text) for p in one.search("note", 99)) for one in (kept, new)]
        assert places[0] == places[1]


def test_sources_are_named_as_each_caller_wrote_them(docs, monkeypatch):
    fill(docs, 1)
    assert Library(docs).search("note")[0].source == str(docs / "0.md")
    monkeypatch.chdir(docs)
    library, read = opened(".")
    assert (library.search("note")[0].source, read) == ("0.md", 0)


def test_a_killed_run_loses_only_its_last_files(docs):
    fill(docs, 600)
    with start(docs, 550) as process:
        assert process.stdout.readline() == "paused\n"
        process.kill()
    (docs / "100.md").unlink()
    library, read = opened(docs)
    assert (read, len(library.search("note", k=10_000))) == (100, 599)


def test_processes_that_index_at_once_all_get_each_passage_once(docs):
    fill(docs, 600)
    processes = [start(docs) for _ in range(3)]
    assert [process.communicate(timeout=120)[0] for process in processes] == ["600\n"] * 3
    assert [process.returncode for process in processes] == [0] * 3
    assert opened(docs)[1] == 0


def test_an_interrupted_run_lets_the_next_one_in(docs):
    def interrupt(work, done, total):
        if done == 2:
            raise KeyboardInterrupt

    fill(docs, 3)
    with pytest.raises(KeyboardInterrupt):
        Library(docs, progress=interrupt)
    assert len(Library(docs).search("note")) == 3


@pytest.mark.parametrize("pattern", ["manifest.json", "meta.json", "*.store", "*.term"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("[1")])
def test_a_damaged_index_is_built_again(docs, pattern, damage):
    fill(docs, 3)
    Library(docs)
    (path,) = Path(os.environ["ROLEGRAPH_HOME"]).rglob(pattern)
    damage(path)
    assert len(Library(docs).search("note")) == 3


def test_a_home_that_cannot_be_written_names_the_cure(docs, monkeypatch):
    fill(docs, 1)
    monkeypatch.setenv("ROLEGRAPH_HOME", str(docs / "0.md"))
    with pytest.raises(OSError, match="set ROLEGRAPH_HOME"):
        Library(docs)
    assert len(Library(docs, keep_index=False).search("note")) == 1
