import asyncio
import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from langgraph.graph import START, StateGraph

from rolegraph.graphs import group_chat, parallel, pipeline, review_loop
from rolegraph.models import ModelError
from rolegraph.nodes import Agent, Person
from rolegraph.runs import Runs, StoreError
from rolegraph.state import TeamState

import paused_teams
from crashing import TEAMS, asker
from members import members
from provider import refuses

GO = {"task": "Go."}


@pytest.fixture(params=["sync", "async"])
def runs(request):
    runs = Runs()
    if request.param == "async":
        runs.start = lambda *args, **kwargs: asyncio.run(runs.astart(*args, **kwargs))
        runs.resume = lambda *args, **kwargs: asyncio.run(runs.aresume(*args, **kwargs))
    return runs


def test_a_run_of_a_named_target_resumes_by_its_id_alone(provider, runs):
    provider.script("One.", refuses(402, "Pay."), "Two.")
    with pytest.raises(ModelError):
        runs.start(f"{TEAMS}:signed", GO, id="job")
    assert (runs.get("job")["status"], runs.get("job")["usage"]["calls"]) == ("stopped", 2)
    assert runs.resume("job")["status"] == "waiting"
    run = runs.resume("job", "yes")
    assert (run["result"], run["run_id"], len(provider.requests)) == ("Two.", "job", 3)
    assert runs.resume("job") == run
    with pytest.raises(ValueError, match="not waiting"):
        runs.resume("job", "yes")


def test_two_questions_are_answered_one_by_one(runs):
    team = parallel(Person("a"), Person("b"))
    id = runs.start(team, GO)["run_id"]
    with pytest.raises(ValueError, match="team="):
        runs.resume(id, "One.")
    assert len(runs.resume(id, "One.", team=team)["__interrupt__"]) == 1
    assert sorted(runs.resume(id, "Two.", team=team)["result"].values()) == ["One.", "Two."]


def test_an_id_is_taken_only_by_a_run_that_began(runs):
    with pytest.raises(ValueError, match="no model"):
        runs.start(Agent("a", "Write."), GO, id="job")
    runs.start(len, GO, id="job")
    for id, cause in (("job", "already"), ("../job", "letters")):
        with pytest.raises(ValueError, match=cause):
            runs.start(len, GO, id=id)
    with pytest.raises(ValueError, match="no run"):
        runs.resume("other")


def test_pruning_spares_recent_and_unfinished_runs():
    runs = Runs()
    runs.start(len, GO, id="ended")
    runs.start(Person(), GO, id="waits")
    assert (runs.prune(), runs.prune(0)) == ([], ["ended"])
    assert [run["id"] for run in runs.all()] == runs.prune(0, unfinished=True) == ["waits"]


def talker(text):
    return f"{len(text)} " + "word " * 200


def chat(turns):
    return group_chat(talker, lambda text: talker(text), max_turns=turns)


def revisions(turns):
    drafts = iter(range(turns + 1))
    return review_loop(
        lambda _: f"{next(drafts)} " + "word " * 200, lambda _: False, max_rounds=turns
    )


@pytest.mark.parametrize("team", [chat, revisions])
def test_ten_times_the_turns_is_at_most_twelve_times_the_bytes(tmp_path, team):
    def stored(turns):
        path = tmp_path / f"{turns}.sqlite"
        Runs(path).start(pipeline(team(turns)), GO)
        return len(sqlite3.connect(path).serialize())

    assert stored(200) <= 12 * stored(20)


@pytest.fixture
def released(tmp_path):
    """A store written by release 0.1, which every later one must open. Never regenerate it."""
    path = tmp_path / "released.sqlite"
    path.write_bytes(gzip.decompress(Path(__file__).with_name("format_1.sqlite.gz").read_bytes()))
    return path


def test_runs_stored_by_a_release_open_and_resume(provider, released):
    runs = Runs(released)
    assert {r["id"]: r["status"] for r in runs.all()} == {
        "ended": "success",
        "waits": "waiting",
        "broke": "stopped",
    }
    assert runs.get("ended")["output"]["result"] == [2, 3]
    run = runs.resume("waits", "yes", team=f"{TEAMS}:signed")
    assert (run["result"], members(run)) == ("From writer.", ["first", "writer", "editor"])
    run = runs.resume("broke", team=f"{TEAMS}:nested")
    assert (run["status"], run["usage"]["calls"]) == ("success", 7)
    assert [(asker(r), r["model"]) for r in provider.requests] == [
        ("join", "stored"),
        ("last", "stored"),
    ]


def test_a_store_of_format_1_is_migrated_whole_and_takes_threads(released):
    def rows():
        with closing(sqlite3.connect(released)) as database:
            return [*database.execute("SELECT * FROM rolegraph_runs WHERE format = 1")]

    before = rows()
    # A migration that was killed has added only some of the columns.
    with closing(sqlite3.connect(released)) as database:
        database.execute("ALTER TABLE rolegraph_runs ADD COLUMN owner TEXT")
    runs = Runs(released)
    runs.start(len, GO, id="new", thread="chat", owner="a")
    assert (len(before), [row[: len(before[0])] for row in rows()]) == (3, before)
    assert [run["id"] for run in runs.all(owner="a")] == ["new"]
    assert (runs.get("waits")["thread"], runs.cancel("waits")) == (None, True)


def test_reading_finished_runs_neither_makes_a_store_nor_migrates_one(released, tmp_path):
    before = released.read_bytes()
    assert Runs(released).finished(len) == []
    with pytest.raises(StoreError):
        Runs(tmp_path / "absent" / "runs.sqlite").finished(len)
    assert (released.read_bytes(), [*tmp_path.iterdir()]) == (before, [released])
    for task in ("One.", "Three."):
        Runs(released).start(len, {"task": task})
    assert [run["output"]["result"] for run in Runs(released).finished(len)] == [6, 4]


def test_a_later_format_is_refused(released):
    with sqlite3.connect(released) as database:
        database.execute("UPDATE rolegraph_runs SET format = 99")
    with pytest.raises(ValueError, match="later release"):
        Runs(released).resume("waits")


def test_a_store_that_cannot_be_used_is_named_without_its_password(tmp_path):
    (tmp_path / "notes.txt").write_text("Not a database. " * 100)
    with pytest.raises(OSError, match=r"notes\.txt"):
        Runs(tmp_path / "notes.txt").all()
    with pytest.raises(ValueError, match="postgresql://") as raised:
        Runs("mysql://me:secret@host/db")
    assert "secret" not in str(raised.value)


def test_a_run_that_stopped_has_a_page_of_its_finished_steps(released):
    page = Runs(released).view("broke").html()
    assert page.count('<details class="step">') == 4
    assert all(part in page for part in ("From after.", "No credit."))


@pytest.mark.filterwarnings("ignore:`durability`")
def test_members_that_opt_out_of_checkpoints(runs):
    mine = StateGraph(TeamState).add_node("work", lambda _: {"result": "Mine."})
    mine = mine.add_edge(START, "work").compile(checkpointer=False)
    assert runs.start(pipeline(mine, pipeline(len, checkpointer=False)), GO)["result"] == 5


@pytest.mark.parametrize("name", paused_teams.TEAMS)
def test_a_run_that_the_first_release_paused_resumes_and_repeats_nothing(name, tmp_path):
    stored = Path(__file__).with_name("paused_by_0_1_0.sqlite.gz").read_bytes()
    (tmp_path / "runs.sqlite").write_bytes(gzip.decompress(stored))
    team = paused_teams.TEAMS[name]
    runs = Runs(tmp_path / "runs.sqlite")
    runs.start(team, paused_teams.INPUT, id="new")
    expected = runs.resume("new", "yes", team=team)
    paused_teams.done.clear()
    run = runs.resume(name, "yes", team=team)
    assert (run["status"], run["result"]) == ("success", expected["result"])
    # In the first release, a report's sections were planned even if their passages were known.
    planned = ["planner"] * (name == "report")
    assert sorted(members(run)) == sorted(members(expected) + planned)
    assert paused_teams.done == (["pay"] if name == "agent" else [])
