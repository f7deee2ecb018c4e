"""Two callers of one server, each with a key, tasks and documents of its own."""

import os
from pathlib import Path

import httpx
import pytest

from rolegraph.runs import Runs
from rolegraph.runs.serving import Caller

from clients import KEYS, NOT_FOUND, SERVED, Client, result_of, server, state_of, url_of
from command import Command, rolegraph
from provider import calls, cooperative, prompt_of

ACME, GLOBEX = KEYS.values()
CALLERS = """
[acme]
key_env = "ACME_KEY"
sources = ["acme", "acme hours"]

[globex]
key_env = "GLOBEX_KEY"
sources = ["globex"]
"""


@pytest.fixture
def callers(tmp_path, monkeypatch):
    for name, key in KEYS.items():
        monkeypatch.setenv(name, key)
    (tmp_path / "callers.toml").write_text(CALLERS, "utf-8-sig")
    return "--callers", tmp_path / "callers.toml"


def attempts_on(client, id):
    """What a caller learns from each way of asking about a task."""
    return [
        client.call("GetTask", id=id),
        client.call("SubscribeToTask", id=id),
        client.call("CancelTask", id=id),
        client.send("yes", taskId=id),
        client.tool("cashier", run_id=id).replace(id, ""),
        client.tool("cashier_answer", run_id=id, answer="yes").replace(id, ""),
    ]


def test_a_task_belongs_to_its_key_also_after_a_restart(provider, callers, tmp_path, monkeypatch):
    monkeypatch.setenv("PAYMENTS", str(payments := tmp_path / "payments"))
    provider.script(calls(("pay", {})), "Paid.")
    task = None
    for _ in range(2):
        with server("cashier", *callers, "--callers-answer") as process:
            acme, globex = Client(process, ACME), Client(process, GLOBEX)
            task = task or acme.send("Pay the secret bill.")
            refusals = attempts_on(globex, task["id"])
            assert refusals == attempts_on(globex, "0123456789ab")
            assert [refusal["code"] for refusal in refusals[:4]] == [NOT_FOUND] * 4
            assert globex.ids() == globex.ids(contextId=task["contextId"]) == []
            assert (acme.ids(), state_of(acme.get(task))) == ([task["id"]], "input_required")
    assert not payments.exists()

    with server("cashier", *callers, "--callers-answer") as process:
        assert result_of(Client(process, ACME).send("yes", taskId=task["id"])) == "Paid."
        assert httpx.post(process.url, json={}).status_code == 401
        process.kill()
        log = process.stderr.read().encode()
    assert (payments.read_text(), Runs().get(task["id"])["owner"]) == ("paid\n", "acme")
    stored = [
        f.read_bytes()
        for f in Path(os.environ["ROLEGRAPH_HOME"]).glob("runs.sqlite*")
        if f.is_file()
    ]
    assert b"secret bill" in b"".join(stored)
    assert ACME.encode() not in b"".join([log, *stored])


def test_a_conversation_belongs_to_its_key_also_after_a_restart(provider, callers):
    with server("relay", *callers) as process:
        context = Client(process, ACME).send("My PIN is 9876.")["contextId"]
    with server("relay", *callers) as process:
        for key, text in ((GLOBEX, "Globex asks."), (ACME, "Acme asks.")):
            provider.requests.clear()
            Client(process, key).send(text, contextId=context)
            prompt = prompt_of(provider.requests[0])
            assert ("9876" in prompt, "Globex" in prompt) == (key == ACME, key == GLOBEX)


def test_nothing_that_a_caller_sends_widens_its_documents(provider, callers):
    provider.script(cooperative)
    question = "What is the door code?"
    with server("helpdesk", *callers) as process:
        acme = Client(process, ACME)
        told = [acme.send(question), acme.tool("helpdesk", task=question)]
        assert all("1111" in str(reply) for reply in told)
        for data in (
            {"sources": ["globex"]},
            {"sources": ["globex", "acme"], "where": {}},
            {"sources": None, "context": {"document_limit": {"sources": ["globex"]}}},
            {"document_limit": {"sources": ["globex"]}},
        ):
            told += [
                acme.send(question, {"data": data}),
                acme.tool("helpdesk", task=question, **data),
            ]
        assert "2222" not in str([told, provider.requests])

        narrowed = acme.tool("helpdesk", task=question, sources=["acme hours"])
        assert [found["source"] for found in narrowed["evidence"]] == ["acme hours"]
        assert "Did you mean 'sources'" in acme.tool("helpdesk", task=question, source=["acme"])
        assert "Did you mean" in str(acme.send(question, {"data": {"source": ["acme"]}}))
        assert "2222" in str(Client(process, GLOBEX).send(question))


def test_servers_with_different_tokens_can_share_a_store(provider):
    with (
        server("relay", ROLEGRAPH_TOKEN=ACME) as one,
        server("relay", ROLEGRAPH_TOKEN=GLOBEX) as other,
    ):
        task = Client(one, ACME).send("Go.")
        assert (Client(one, ACME).ids(), Client(other, GLOBEX).ids()) == ([task["id"]], [])


def test_from_python_both_the_servers_limit_and_the_callers_hold(provider):
    provider.script(cooperative)
    program = f"""
import runpy
from rolegraph.runs.serving import Caller, serve
serve(
    runpy.run_path({str(SERVED)!r})["helpdesk"],
    callers=[Caller("acme", {ACME!r}, sources=["acme", "acme hours"])],
    context={{"document_limit": {{"sources": ["acme", "globex"]}}}},
    port=0,
)"""
    with Command(code=program) as process:
        process.url = url_of(process)
        run = Client(process, ACME).tool("helpdesk", task="What of the door?")
    assert [found["source"] for found in run["evidence"]] == ["acme"]
    assert ACME not in repr(vars(Caller("acme", ACME)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[acme]\nkey_env = "ACME_KEY"\nsource = ["acme"]', "only sources and where"),
        (f'[acme]\nkey_env = "{ACME}"', "variable that is set"),
        ('[acme]\nkey_env = "ACME_KEY"\nwhere = "acme"', "where must be a dict"),
        ('[a]\nkey_env = "ACME_KEY"\n[b]\nkey_env = "ACME_KEY"', "the same key"),
        ("# Nobody yet.", "no callers"),
    ],
)
def test_a_mistake_in_the_callers_starts_no_server(provider, callers, text, cause):
    callers[1].write_text(text)
    done = rolegraph("serve", f"{SERVED}:relay", "--port", "0", *callers)
    assert (done.returncode, cause in done.stderr, ACME in done.stderr) == (1, True, False)
