import json
import os
import shutil
import time
from pathlib import Path

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding

from rolegraph.knowledge import Library
from rolegraph.nodes import Agent

from command import rolegraph

EMBEDDINGS = DeterministicFakeEmbedding(size=8)


@pytest.fixture
def home():
    return Path(os.environ["ROLEGRAPH_HOME"])


@pytest.fixture
def indexed(tmp_path):
    def indexed(name, **options):
        if not (tmp_path / name).exists():
            (tmp_path / name).mkdir()
            (tmp_path / name / "note.md").write_text("A note on refunds.")
        return Library(tmp_path / name, **options)

    return indexed


def cache(*words):
    done = rolegraph("cache", *words, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def by_name():
    return {Path(index["paths"][0]).name: index for index in cache()["indexes"]}


def states():
    return {name: index["state"] for name, index in by_name().items()}


def as_first_released(index):
    """Lay an index out as the first release did, with no record of its paths."""
    folder = Path(index["folder"])
    old = folder.parent.with_name("v1") / folder.name
    old.parent.mkdir(exist_ok=True)
    folder.rename(old)
    (old / "paths.json").unlink()
    entries = json.loads((old / "manifest.json").read_text())
    entries = {str(Path(key).parent): fields[:4] for key, fields in entries.items()}
    (old / "manifest.json").write_text(json.dumps(entries))
    return old


def age(folder, days):
    for path in folder.iterdir():
        os.utime(path, (time.time() - days * 86400,) * 2)


def test_an_empty_home_is_shown_and_not_created(home):
    assert "Indexes: 0" in rolegraph("cache").stdout
    assert rolegraph("cache", "prune", "--all").stdout == "There is nothing to remove.\n"
    assert not home.exists()


def test_outdated_and_orphaned_indexes_are_shown_and_pruned(indexed, tmp_path):
    for name in ("kept", "old", "gone"):
        indexed(name, embeddings=EMBEDDINGS)
    as_first_released(by_name()["old"])
    shutil.rmtree(tmp_path / "gone")
    shown = cache()
    assert [(i["documents"], i["bytes"] > 0) for i in shown["indexes"]] == [(1, True)] * 3
    assert shown["embeddings"]["count"] == 3
    (line,) = [line for line in rolegraph("cache").stdout.splitlines() if " orphaned " in line]
    assert "1 document " in line and line.endswith(str(tmp_path / "gone"))
    assert rolegraph("cache", "prune", "--dry-run").stdout.count("Would remove the index") == 2
    assert states() == {"kept": "current", "old": "outdated", "gone": "orphaned"}
    assert len(cache("prune")["removed"]) == 2
    assert states() == {"kept": "current"}


def test_pruning_by_age_goes_by_the_last_use(indexed, home, provider):
    def ask(task):
        Agent("writer", "Write.").invoke({"task": task}, context={"cache": True})

    for name in ("used", "unused"):
        indexed(name)
        ask(name)
    for folder in [home / "replies", *(Path(index["folder"]) for index in by_name().values())]:
        age(folder, 10)
    indexed("used")
    ask("used")
    assert cache("prune", "--older-than", 11)["removed"] == []
    assert [r["kind"] for r in cache("prune", "--older-than", 9)["removed"]] == ["index", "replies"]
    ask("used")
    assert (states(), len(provider.requests)) == ({"used": "current"}, 2)


def test_pruning_all_leaves_runs_and_open_libraries_working(indexed, home, tmp_path):
    library = indexed("docs", embeddings=EMBEDDINGS)
    assert rolegraph("ask", "Refunds?", tmp_path / "docs").returncode == 0
    ours, others = ["models/small/weights", "replies/a-1.json"], ["indexes/v2/mine/a", "notes"]
    for name in [*ours, *others, "comparisons/a.jsonl"]:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("12345")
    assert cache()["models"] == cache()["replies"] == {"count": 1, "bytes": 5}
    assert [r["kind"] for r in cache("prune", "--all")["removed"]] == ["index", "replies", "model"]
    assert states() == {}
    assert not any((home / name).exists() for name in ours)
    assert all((home / name).exists() for name in [*others, "comparisons/a.jsonl"])
    assert len(json.loads(rolegraph("runs", "--json").stdout)) == 1
    assert library.search("refunds")[0].text == library.documents()[0]["text"]
    assert indexed("docs").search("refunds")


def test_an_index_that_is_being_written_is_kept(indexed):
    reports = {}

    def prune(work, done, total):
        if done == 0:
            reports[work] = [cache("prune", "--all", *more) for more in ([], ["--dry-run"])]

    assert indexed("docs", embeddings=EMBEDDINGS, progress=prune).search("refunds")
    for report in reports["reading"] + reports["embedding"]:
        assert (report["removed"], report["kept"][0]["reason"]) == ([], "it is being written")


def test_an_old_index_is_replaced_and_its_embeddings_are_not_made_again(indexed):
    for name in ("docs", "recent", "forgotten"):
        indexed(name, embeddings=EMBEDDINGS)
    old = {name: as_first_released(index) for name, index in by_name().items()}
    age(old["forgotten"], 31)
    work = set()
    library = indexed("docs", embeddings=EMBEDDINGS, progress=lambda kind, *_: work.add(kind))
    assert (len(library.search("refunds")), work) == (1, {"reading"})
    assert [name for name, folder in old.items() if folder.exists()] == ["recent"]


@pytest.mark.parametrize("words", ["--older-than -1", "--older-than 1 --all"])
def test_wrong_usage_removes_nothing(indexed, words):
    indexed("docs")
    assert rolegraph("cache", "prune", *words.split()).returncode == 2
    assert states() == {"docs": "current"}
