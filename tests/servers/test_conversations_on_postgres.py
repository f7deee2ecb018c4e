"""Threads, owners and the example service, on PostgreSQL with its default 100 connections."""

from uuid import uuid4

import psycopg
import pytest

from rolegraph.nodes import Person
from rolegraph.runs import Runs, StoreError

import backends
import conversations
from busy_day import BusyDay
from conversations import ask
from example_service import Service

FORMAT_2_COLUMNS = ("owner", "thread", "ordinal", "earlier_checkpoint", "final_settings")


@pytest.fixture(scope="module")
def postgres():
    with backends.postgres() as url:
        yield url


@pytest.fixture
def runs(postgres):
    name = f"test_{uuid4().hex}"
    with psycopg.connect(postgres, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    return Runs(postgres.removesuffix("postgres") + name)


@pytest.mark.parametrize(
    "check",
    [
        conversations.owners_are_kept_apart,
        conversations.approvals_at_once_run_the_tool_once,
        conversations.a_cancelled_run_never_runs_its_tool,
        conversations.fifty_runs_go_at_once_among_many_reads,
    ],
)
def test_as_on_sqlite(provider, runs, check):
    check(provider, runs)


@pytest.mark.parametrize("how", ["asyncio", "anyio"])
def test_a_cancelled_caller(provider, runs, how):
    conversations.a_cancelled_caller_leaves_the_run_resumable(provider, runs, how, streams=True)


def test_memory_in_the_same_database(runs):
    conversations.memory_outlives_threads(runs)


def test_a_table_of_format_1_is_read_as_it_is_and_then_migrated(runs):
    with pytest.raises(StoreError):
        runs.finished(len)
    runs.start(len, ask("Go."))
    runs.start(Person(), ask("Sign."), id="waits")
    with psycopg.connect(runs.location) as database:
        database.execute("UPDATE rolegraph_runs SET format = 1")
        for column in FORMAT_2_COLUMNS:
            database.execute(f"ALTER TABLE rolegraph_runs DROP COLUMN {column}")
    # A process sets each URL up once, so this one is spelt another way.
    upgraded = Runs(f"{runs.location}?application_name=upgraded")
    assert [run["output"]["result"] for run in upgraded.finished(len)] == [3]
    assert upgraded.resume("waits", "Signed.", team=Person())["result"] == "Signed."
    upgraded.start(len, ask("Go."), thread="chat", owner="a")
    assert (len(upgraded.all()), len(upgraded.turns("chat", owner="a"))) == (3, 1)


def test_the_example_service_by_one_setting(provider, runs, tmp_path):
    with Service(tmp_path, ROLEGRAPH_STORE=runs.location) as service:
        print(BusyDay(provider, service).check())
    assert (len(runs.all()), [*tmp_path.rglob("*.sqlite")]) == (200, [])
