import os
import subprocess
import sys
from functools import partial

import pytest
from langchain_core.documents import Document

from rolegraph.knowledge import Library

SCRIPT = """
import logging, re, sys
from rolegraph.knowledge import Library

log, NOISE = logging.getLogger("mine"), re.compile("DEBUG")

def clean(line):
    return line.{case}() if line not in {{"a", "b", "c"}} and not NOISE.match(line) else ""

def read_log(path):
    log.debug("reading")
    return "".join(clean(line) for line in path.read_text().splitlines())

totals = [0]
library = Library(sys.argv[1], readers={{"log": read_log}}, progress=lambda *p: totals.append(p[2]))
print(totals[-1], library.search("disk")[0].text)
"""


@pytest.fixture
def docs(tmp_path):
    folder = tmp_path / "docs"
    folder.mkdir()
    (folder / "note.md").write_text("A note on refunds.")
    (folder / "Server.LOG").write_text("The disk is full.")
    return folder


def read_log(path):
    return path.read_text()


def with_prefix(path, prefix):
    return f"{prefix} {path.read_text()}"


def prefixing(prefix):
    return lambda path: with_prefix(path, prefix)


class Prefixer:
    def __init__(self, prefix):
        self.prefix = prefix

    def __call__(self, path):
        return with_prefix(path, self.prefix)


def opened(folder, **readers):
    """The library, and how many files it read."""
    totals = [0]
    library = Library(folder, readers=readers, progress=lambda *work: totals.append(work[2]))
    return library, totals[-1]


@pytest.mark.parametrize("suffix", [".log", "log", ".LOG"])
def test_a_reader_adds_a_format_and_its_text_is_cited_by_line(docs, suffix):
    library = Library(docs, readers={suffix: read_log})
    (found,) = library.search("disk")
    assert (found.source, found.location) == (str(docs / "Server.LOG"), "line 1")
    assert (len(library.documents()), library.skipped) == (2, [])


@pytest.mark.parametrize(
    ("metadata", "locations"),
    [
        ([{"page": 0}, {"page": 1}], ["page 1", "page 2"]),
        ([{"page": 1}, {"page": 2}], ["page 1", "page 2"]),
        ([{"page": 0, "page_label": "iv"}, {"page": 1, "title": "T"}], ["page iv", "page 2"]),
        ([{"location": "00:12", "page": 3}, {"title": "Disks"}], ["00:12", 'heading "Disks"']),
        ([{}, {}], ["section 1", "section 2"]),
        ([{"source": "elsewhere"}], ["line 1"]),
    ],
)
def test_documents_are_cited_by_their_metadata(docs, metadata, locations):
    def read(path):
        return (Document("The disk is full.", metadata=fields) for fields in metadata)

    found = Library(docs, readers={".log": read}).search("disk")
    assert sorted(passage.location for passage in found) == sorted(locations)
    assert {passage.source for passage in found} == {str(docs / "Server.LOG")}


def fails_midway(path):
    yield Document("The disk is full.")
    raise ImportError("no parser")


@pytest.mark.parametrize(
    ("reader", "cause"),
    [
        (lambda path: 1 / 0, "reader failed: ZeroDivisionError: division by zero"),
        (fails_midway, "ImportError: no parser"),
        (lambda path: None, "must return text or a list of Documents, not None"),
        (lambda path: path.read_bytes(), "not b'The disk"),
        (lambda path: ["disk"], "not ['disk']"),
        (lambda path: "disk \ud800", "UnicodeEncodeError"),
        (lambda path: [], "empty"),
    ],
)
def test_a_faulty_reader_skips_only_its_file(docs, reader, cause):
    library = Library(docs, readers={".log": reader})
    (skipped,) = library.skipped
    assert skipped["source"] == str(docs / "Server.LOG")
    assert cause in skipped["reason"]
    assert (len(library.search("refunds")), library.search("disk")) == (1, [])


def test_a_file_whose_reader_failed_is_tried_again(docs):
    def read(path):
        return (path.parent.parent / "service").read_text()

    assert opened(docs, log=read)[0].skipped
    (docs.parent / "service").write_text("The disk is full.")
    assert opened(docs, log=read)[0].search("disk")


def test_the_size_limit_applies(docs):
    os.truncate(docs / "Server.LOG", 20_000_001)
    assert "too large" in opened(docs, log=read_log)[0].skipped[0]["reason"]


@pytest.mark.parametrize(
    "make",
    [
        prefixing,
        lambda prefix: partial(with_prefix, prefix=prefix),
        Prefixer,
        lambda prefix: Prefixer(prefix).__call__,
    ],
)
def test_files_are_read_again_only_when_their_reader_changes(docs, make):
    assert [opened(docs, log=make("old"))[1] for _ in range(2)] == [2, 0]
    library, read = opened(docs, log=make("new"))
    assert (read, library.search("disk")[0].text) == (1, "new The disk is full.")


def test_a_new_process_notices_an_edit_to_the_readers_helper(docs):
    def run(case):
        command = [sys.executable, "-c", SCRIPT.format(case=case), str(docs)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    assert [run("lower"), run("lower"), run("upper")] == [
        "2 the disk is full.",
        "0 the disk is full.",
        "1 THE DISK IS FULL.",
    ]


def test_what_a_reader_gave_is_not_served_without_it(docs):
    library, _ = opened(docs, log=read_log, md=lambda path: "Overridden.")
    assert [len(library.search(word)) for word in ("disk", "overridden", "refunds")] == [1, 1, 0]
    library, _ = opened(docs)
    assert [len(library.search(word)) for word in ("disk", "overridden", "refunds")] == [0, 0, 1]
    assert "unsupported format" in library.skipped[0]["reason"]


@pytest.mark.parametrize(
    ("readers", "error"),
    [
        (read_log, TypeError),
        ({".log": "read_log"}, TypeError),
        ({"": read_log}, ValueError),
        ({"*.log": read_log}, ValueError),
        ({".tar.gz": read_log}, ValueError),
    ],
)
def test_bad_readers_are_refused(docs, readers, error):
    with pytest.raises(error, match="suffix"):
        Library(docs, readers=readers)
