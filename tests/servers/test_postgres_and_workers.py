"""Against real PostgreSQL and Temporal servers. `make test-servers` runs these."""

import asyncio
import json
import signal
import time
from collections import Counter
from uuid import uuid4

import psycopg
import pytest

from rolegraph.knowledge.search.limits import limited_to
from rolegraph.runs import Queue, Runs

import backends
import mutual_tls
from command import rolegraph
from crashing import NESTED, TEAMS, asker, begin, check_kill_and_resume, stall_once_at
from odd_results import check_odd_results_are_stored
from provider import prompt_of, refuses
from serving.clients import NOT_FOUND, SERVED, Client, server

GO = {"task": "Go."}


@pytest.fixture(scope="module")
def postgres():
    with backends.postgres() as url:
        yield url


@pytest.fixture(scope="module")
def temporal():
    with backends.temporal() as address:
        yield address


@pytest.fixture
def store(postgres, monkeypatch, no_outside_settings):
    name = f"test_{uuid4().hex}"
    with psycopg.connect(postgres, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    monkeypatch.setenv("ROLEGRAPH_STORE", url := postgres.removesuffix("postgres") + name)
    return url


@pytest.fixture
def queue(store, temporal, monkeypatch):
    monkeypatch.setenv("TEMPORAL_ADDRESS", temporal)
    return Queue(Runs(), name=uuid4().hex)


def worker(queue, *names, words=()):
    return backends.worker(*(f"{TEAMS}:{name}" for name in names), "--queue", queue.name, *words)


def waited(queue, id):
    return asyncio.run(asyncio.wait_for(queue.wait(id), 90))


@pytest.mark.parametrize("member", ["first", "left", "after", "last"])
def test_a_killed_run_resumes_from_postgres(provider, store, member):
    check_kill_and_resume(provider, member)


def test_bytes_nuls_and_lone_surrogates_from_tools(provider, store):
    check_odd_results_are_stored(provider, Runs())


def test_a_run_that_is_going_is_neither_resumed_nor_pruned(provider, store):
    with begin(provider, "first") as process:
        with pytest.raises(ValueError, match="still going"):
            Runs().resume("job")
        assert Runs().prune(0, unfinished=True) == []
        process.kill()
    assert Runs().start(f"{TEAMS}:signed", GO, id="other")["status"] == "waiting"
    assert Runs().resume("other", "yes")["status"] == "success"
    assert sorted(Runs().prune(0, unfinished=True)) == ["job", "other"]


def test_a_dead_workers_run_moves_and_keeps_its_finished_steps(provider, queue):
    reached = stall_once_at(provider, "join")
    with worker(queue, "nested") as first:
        id = asyncio.run(queue.submit(f"{TEAMS}:nested", GO))
        assert reached.wait(60)
        with worker(queue, "nested"):
            first.kill()
            run = waited(queue, id)
    assert (run["status"], run["output"]["result"]) == ("success", "From last.")
    assert Counter(map(asker, provider.requests)) == Counter([*NESTED, "join"])


def test_a_worker_that_stalls_and_wakes_cannot_damage_the_run(provider, queue, store):
    def reply(request):
        if asker(request) == "join" and not stalled:
            stalled.append(True)
            first.send_signal(signal.SIGSTOP)
            return "Stale."
        return f"From {asker(request)}."

    def everything_stored():
        with psycopg.connect(store) as database:
            tables = ("rolegraph_runs", "checkpoints", "checkpoint_writes", "checkpoint_blobs")
            return [
                sorted(map(str, database.execute(f"SELECT * FROM {t}").fetchall())) for t in tables
            ]

    stalled = []
    provider.script(reply)
    with worker(queue, "nested") as first:
        id = asyncio.run(queue.submit(f"{TEAMS}:nested", GO))
        while not stalled:
            assert first.poll() is None
            time.sleep(0.05)
        with worker(queue, "nested"):
            assert waited(queue, id)["status"] == "success"
        before = everything_stored()
        first.send_signal(signal.SIGCONT)
        # It is well enough to do a new run, by which time it has heard the stale reply.
        other = asyncio.run(queue.submit(f"{TEAMS}:nested", GO, id="other"))
        assert waited(queue, other)["status"] == "success"
    Runs().delete(other)
    assert everything_stored() == before
    assert Counter(map(asker, provider.requests)) == Counter([*NESTED, *NESTED, "join"])


def test_a_waiting_run_holds_no_worker_and_a_worker_runs_only_its_targets(provider, queue):
    with worker(queue, "signed", words=["--max-runs", "1"]):
        foreign = asyncio.run(queue.submit(f"{TEAMS}:writer", GO))
        ids = [asyncio.run(queue.submit(f"{TEAMS}:signed", GO)) for _ in range(2)]
        assert [waited(queue, id)["status"] for id in ids] == ["waiting"] * 2
        done = rolegraph("resume", ids[0], "--answer", "yes", "--json")
        assert (json.loads(done.stdout)["status"], len(provider.requests)) == ("success", 4)
        assert Runs().get(foreign)["status"] == "queued"
        assert "still going" in rolegraph("resume", foreign).stderr


def test_a_file_of_tasks_and_a_run_that_stops_on_a_model_error(provider, queue, tmp_path):
    tasks = tmp_path / "tasks.jsonl"
    words = [
        "submit",
        f"{TEAMS}:writer",
        "--file",
        tasks,
        "--queue",
        queue.name,
        "--id",
        "batch",
        "--wait",
    ]
    tasks.write_text('{"task": "One."}\n{"task": ""}\n')
    assert "line 2" in rolegraph(*words).stderr
    assert Runs().all() == []

    tasks.write_text('{"task": "One."}\r\n\r\n"二。"\r\n', "utf-8-sig")
    provider.script(
        lambda r: refuses(402, "Pay.") if "二" in r["messages"][-1]["content"] else "Done."
    )
    with worker(queue, "writer"):
        done = rolegraph(*words)
        assert [line.split()[:2] for line in done.stdout.splitlines()] == [
            ["batch-1", "success"],
            ["batch-3", "stopped"],
        ]
        assert "Pay." in done.stdout
        provider.script("Done.")
        assert (done.returncode, rolegraph("resume", "batch-3").stdout) == (1, "Done.\n")


def test_the_caller_sees_why_a_run_failed_on_a_worker(queue):
    with backends.worker(f"{SERVED}:broken", "--queue", queue.name):
        id = asyncio.run(queue.submit(f"{SERVED}:broken", GO))
        assert waited(queue, id)["error"] == "The ledger has no column for that."
        assert "The ledger has no column" in rolegraph("resume", id).stderr


def test_a_submitted_run_keeps_its_limit_on_documents(provider, queue):
    provider.script("The door code is 1111. [1]", {"approved": True})
    target, asked = f"{SERVED}:helpdesk", {"task": "What is the door code?"}
    limit = {"document_limit": {"sources": ["acme"]}}
    ids = [asyncio.run(queue.submit(target, asked, context=limit))]
    with limited_to(sources=["acme"]):
        ids.append(asyncio.run(queue.submit(target, asked)))
    with backends.worker(target, "--queue", queue.name):
        assert "stopped" not in [waited(queue, id)["status"] for id in ids]
    sent = " ".join(map(prompt_of, provider.requests))
    assert ("1111" in sent, "2222" in sent) == (True, False)


def test_workers_and_callers_reach_temporal_over_mutual_tls(
    provider, store, temporal, tmp_path, monkeypatch
):
    def submit():
        return rolegraph("submit", f"{TEAMS}:writer", "Go.", "--queue", tmp_path.name, "--wait")

    def use_certificate(name):
        monkeypatch.setenv("TEMPORAL_TLS_CLIENT_CERT_PATH", str(tmp_path / f"{name}.pem"))
        monkeypatch.setenv("TEMPORAL_TLS_CLIENT_KEY_PATH", str(tmp_path / f"{name}.key"))

    with mutual_tls.in_front_of(temporal, tmp_path) as address:
        monkeypatch.setenv("TEMPORAL_ADDRESS", address)
        monkeypatch.setenv("TEMPORAL_TLS_SERVER_CA_CERT_PATH", str(tmp_path / "ca.pem"))
        monkeypatch.setenv("TEMPORAL_TLS_SERVER_NAME", mutual_tls.SERVER_NAME)
        assert "TEMPORAL_TLS" in submit().stderr
        use_certificate("unsigned")
        assert "unsigned.pem" in submit().stderr
        mutual_tls.write_certificate(tmp_path, "unsigned")
        assert "TEMPORAL_TLS" in submit().stderr
        assert Runs().all() == []

        use_certificate("client")
        with backends.worker(f"{TEAMS}:writer", "--queue", tmp_path.name):
            id, status = submit().stdout.split()
    assert status == "success"
    assert "PRIVATE KEY" not in str(Runs().get(id))


def test_two_servers_on_postgres_share_a_callers_tasks_and_conversations(provider, store):
    with server("relay") as one, server("relay") as other:
        task = Client(one).send("My PIN is 9876.")
        Client(other).send("What is it?", contextId=task["contextId"])
        assert "9876" in prompt_of(provider.requests[-1])
        assert Client(other).get(task) == task
        assert len(Client(one).ids(contextId=task["contextId"])) == 2
        assert Client(one).call("GetTask", id="\0")["code"] == NOT_FOUND
