"""`langgraph dev`, through the HTTP API that Studio uses."""

import json
import os
import shutil
import socket
import subprocess
import time

import httpx
import pytest
from langgraph_sdk import get_sync_client

from command import BIN, ROOT
from provider import Provider, calls, cooperative

QUESTION = {"task": "What is the refund policy?"}


@pytest.fixture(scope="module")
def models():
    server = Provider()
    yield server
    server.close()


@pytest.fixture(scope="module")
def studio(tmp_path_factory, models):
    # A copy, since the server keeps its threads beside its config.
    folder = tmp_path_factory.mktemp("studio")
    shutil.copy(ROOT / "langgraph.json", folder)
    shutil.copytree(ROOT / "examples", folder / "examples")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = {
        "PATH": os.environ["PATH"],
        "OPENAI_BASE_URL": models.url,
        "OPENAI_API_KEY": "key-of-the-server",
        "ROLEGRAPH_HOME": str(folder / "home"),
        "LANGGRAPH_CLI_NO_ANALYTICS": "1",
        "LANGGRAPH_NO_VERSION_CHECK": "true",
        "LANGSMITH_TRACING": "false",
    }
    command = [BIN / "langgraph", "dev", "--no-browser", "--no-reload", "--port", str(port)]
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    client = get_sync_client(url=f"http://127.0.0.1:{port}")
    try:
        for _ in range(600):
            assert server.poll() is None, (folder / "log").read_text()
            try:
                client.assistants.search()
                break
            except httpx.TransportError:
                time.sleep(0.2)
        yield client
    finally:
        server.terminate()
        server.wait(30)


def test_the_form_asks_for_the_input_alone_and_shows_the_settings(studio):
    [assistant] = studio.assistants.search(graph_id="research")
    schemas = studio.assistants.get_schemas(assistant["assistant_id"])
    assert set(schemas["input_schema"]["properties"]) == {
        "task",
        "messages",
        "vars",
        "sources",
        "where",
    }
    settings = set(schemas["context_schema"]["properties"])
    assert {"model", "max_cost", "call_timeout"} <= settings
    assert "deps" not in settings
    drawn = {node["id"] for node in studio.assistants.get_graph(assistant["assistant_id"])["nodes"]}
    assert {"planner", "retriever", "writer", "reviewer", "reviser"} <= drawn


def test_research_answers_twice_on_one_thread(studio):
    thread = studio.threads.create()["thread_id"]
    for _ in range(2):
        run = studio.runs.wait(thread, "research", input=QUESTION)
        assert (run["status"], len(run["trace"])) == ("success", 4)
        assert "7 days" in run["result"]
    assert studio.threads.get_state(thread)["values"]["result"] == run["result"]
    assert all(state["values"] is not None for state in studio.threads.get_history(thread))


def test_a_model_run_streams_and_gives_no_key_away(studio, models):
    draft = "Progress must be under 20%. [1]"
    models.script({"queries": ["refund"]}, draft, {"approved": True, "comment": ""})
    thread = studio.threads.create()["thread_id"]
    modes = ["values", "messages-tuple", "debug", "events"]
    context = {"model": "gpt-5-mini"}
    parts = list(
        studio.runs.stream(thread, "research", input=QUESTION, context=context, stream_mode=modes)
    )
    last = [part.data for part in parts if part.event == "values"][-1]
    assert (last["status"], last["result"], last["usage"]["calls"]) == ("success", draft, 3)
    tokens = [part.data for part in parts if part.event == "messages"]
    assert "".join(m["content"] for m, about in tokens if about["member"] == "writer") == draft
    assert "key-of-the-server" not in json.dumps(parts)


GRAPHS = json.loads((ROOT / "langgraph.json").read_text())["graphs"]


@pytest.mark.parametrize(
    "graph", [name for name in GRAPHS if name not in ("research", "support_desk")]
)
def test_every_graph_is_drawn_and_runs(studio, models, graph):
    models.script(cooperative)
    [assistant] = studio.assistants.search(graph_id=graph)
    assert studio.assistants.get_graph(assistant["assistant_id"], xray=True)["edges"]
    thread = studio.threads.create()["thread_id"]
    given = {"task": "Should we move to a four-day week?", "items": ["a", "b"]}
    run = studio.runs.wait(thread, graph, input=given, context={"model": "gpt-5-mini"})
    assert run["status"] in ("success", "partial")
    assert run["usage"]["calls"] == sum(step["calls"] for step in run["trace"]) > 0


def test_the_desk_is_a_chat_that_pauses_for_a_refund(studio, models):
    [assistant] = studio.assistants.search(graph_id="support_desk")
    schemas = studio.assistants.get_schemas(assistant["assistant_id"])
    assert set(schemas["input_schema"]["properties"]) == {"messages"}
    refund = calls(("pay_refund", {"order_id": 1002, "cents": 100}))
    models.script({"handoff_to": "refunds", "message": "Refund."}, refund, "Paid.", "Goodbye.")
    thread = studio.threads.create()["thread_id"]

    def send(**given):
        modes = ["values", "messages-tuple", "events"]
        context = {"model": "gpt-5-mini"}
        list(
            studio.runs.stream(thread, "support_desk", context=context, stream_mode=modes, **given)
        )
        return studio.threads.get_state(thread)

    paused = send(input={"messages": [{"role": "user", "content": "Refund 1002."}]})
    assert paused["interrupts"][0]["value"]["input"] == {"order_id": 1002, "cents": 100}
    send(command={"resume": "yes"})
    messages = send(input={"messages": [{"role": "user", "content": "Thanks."}]})["values"][
        "messages"
    ]
    assert [m["content"] for m in messages] == ["Refund 1002.", "Paid.", "Thanks.", "Goodbye."]
    assert messages[-1]["response_metadata"]["answered_by"] == ["desk", "refunds"]
