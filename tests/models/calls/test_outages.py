"""Errors from the provider: which are waited out, and which stop the run."""

import socket
import traceback

import pytest
from langchain_core.exceptions import ModelError as LangChainModelError
from langchain_openai import ChatOpenAI

from rolegraph.models import ModelError
from rolegraph.nodes import Agent

from provider import Raw, Stalls, growing_limits, refuses

writer = Agent("writer", "Write.")
AT_ONCE = {"Retry-After": 0}


@pytest.fixture
def no_jitter(monkeypatch):
    monkeypatch.setattr("random.uniform", lambda low, high: low)


@pytest.mark.parametrize(
    "busy",
    [
        refuses(429, "Slow down."),
        Raw("<html>Bad gateway</html>", 502),
        Raw({"error": {"message": "Upstream failed.", "code": 502}}),
    ],
)
def test_a_busy_provider_is_asked_again(provider, call, busy):
    provider.script(busy, "Hello.")
    run = call(writer)
    assert (run["result"], run["usage"]["calls"]) == ("Hello.", 2)


def test_retry_after_is_obeyed(provider, no_jitter):
    provider.script(refuses(429, "Slow down.", {"Retry-After": 1}), "Hello.")
    writer.invoke({"task": "Go."})
    assert provider.arrivals[1] - provider.arrivals[0] >= 1


def test_a_wait_of_an_hour_is_not_sat_out(provider):
    provider.script(refuses(429, "Slow down.", {"Retry-After": 3600}))
    with pytest.raises(ModelError, match="3600 seconds"):
        writer.invoke({"task": "Go."})


def test_one_layer_retries(provider, no_jitter):
    provider.script(refuses(503, "Down.", AT_ONCE))
    with pytest.raises(ModelError, match="503"):
        writer.invoke({"task": "Go."})
    assert len(provider.requests) == 5

    provider.requests.clear()
    with pytest.raises(ModelError, match="503"):
        writer.invoke({"task": "Go."}, context={"model": ChatOpenAI(model="m", max_retries=1)})
    assert len(provider.requests) == 2


@pytest.mark.parametrize(
    ("reply", "cure"),
    [
        (refuses(401, "Incorrect API key."), "OPENAI_API_KEY"),
        (refuses(402, "Pay first."), "Add credit"),
        (refuses(403, "Forbidden."), "OPENAI_API_KEY"),
        (refuses(404, "The model does not exist."), "model's name"),
        (refuses(400, "Model Not Exist"), "model's name"),
        (refuses(429, "Check your plan.", code="insufficient_quota"), "Add credit"),
        (Raw("<!doctype html><title>Sign in</title>"), "HTML page"),
        (Raw({"error": "Unexpected endpoint or method."}), "OPENAI_BASE_URL"),
        (Raw("{ denied", 401), "OPENAI_API_KEY"),
    ],
)
def test_a_fault_that_nobody_can_get_round_stops_the_run_at_once(provider, call, reply, cure):
    provider.script(reply)
    with pytest.raises(ModelError) as raised:
        call(writer)
    assert isinstance(raised.value, LangChainModelError)
    for named in ("writer", "gpt-5-mini", provider.url, cure):
        assert named in str(raised.value)
    assert len(provider.requests) == 1


def test_an_html_page_is_recognised_while_streaming(provider):
    provider.script(Raw("<!doctype html><title>Sign in</title>"))
    with pytest.raises(ModelError, match="HTML page"):
        list(writer.stream({"task": "Go."}, stream_mode="messages"))


def test_an_endpoint_that_stays_unreachable(monkeypatch, no_jitter):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}/v1"
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        with pytest.raises(ModelError, match="Is the server running"):
            writer.invoke({"task": "Go."}, context={"model": "llama3"})


def test_no_key_and_no_endpoint():
    with pytest.raises(ModelError, match="Set OPENAI_API_KEY"):
        writer.invoke({"task": "Go."}, context={"model": "gpt-5-mini"})


def test_a_local_server_needs_no_key(provider, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    run = writer.invoke({"task": "Go."}, context={"model": "llama3"})
    assert (run["result"], run["usage"]["cost"]) == ("Hello.", None)


def test_fallback_models_are_tried_before_giving_up(provider, call):
    provider.script(lambda r: "Hello." if r["model"] == "spare" else refuses(404, "No model."))
    run = call(Agent("writer", "Write.", fallback_models=["gone", "spare"]))
    assert (run["status"], run["trace"][0]["model"]) == ("success", "spare")
    with pytest.raises(ModelError, match=r"gpt-5-mini.*gone"):
        call(Agent("writer", "Write.", fallback_models=["gone"]))


def test_a_key_that_the_provider_echoes_goes_no_further(provider):
    provider.script(refuses(401, f"Incorrect key {provider.key}."))
    with pytest.raises(ModelError) as raised:
        writer.invoke({"task": "Go."})
    assert provider.key not in "".join(traceback.format_exception(raised.value))

    provider.script(refuses(400, "Bad header with hunter2-hunter2."))
    model = ChatOpenAI(model="m", api_key="hunter2-hunter2")
    run = writer.invoke({"task": "Go."}, context={"model": model})
    assert run["issues"][0]["code"] == "error"
    assert "hunter2" not in str(run)


@pytest.mark.parametrize("trickle", [False, True])
def test_a_reply_that_never_ends_times_out(provider, call, trickle):
    provider.script(Stalls(trickle))
    for seconds in growing_limits():
        run = call(writer, call_timeout=seconds)
        if provider.requests:
            break
    assert [found["code"] for found in run["issues"]] == ["timeout"]
    if trickle:
        assert provider.hung_up.wait(10)


@pytest.mark.parametrize("given_as", ["name", "object"])
def test_one_event_loop_after_another(provider, call, given_as):
    model = "gpt-5-mini" if given_as == "name" else ChatOpenAI(model="gpt-5-mini")
    assert [call(writer, model=model)["result"] for _ in range(3)] == ["Hello."] * 3
    assert len(provider.requests) == 3 or given_as == "object"
