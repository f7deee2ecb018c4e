"""A key that a server echoes in an error reaches no error, output or tracer."""

import traceback

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_openai import ChatOpenAI

from rolegraph.models import ModelError
from rolegraph.nodes import Agent

from provider import Raw, refuses

KEY = "hunter2-0123456789-abcdefghij"
MODELS = {
    "name": lambda: "gpt-5-mini",
    "official name": lambda: "openai:gpt-5-mini",
    "object": lambda: ChatOpenAI(model="m", api_key=KEY, max_retries=0),
    "bound": lambda: ChatOpenAI(model="m", api_key=KEY, max_retries=0).bind(seed=1),
    "configured": lambda: ChatOpenAI(model="m", api_key=KEY).with_config(tags=["mine"]),
    "retrying": lambda: ChatOpenAI(model="m", api_key=KEY).with_retry(stop_after_attempt=1),
    "function": lambda: ChatOpenAI(model="m", api_key=lambda: KEY, max_retries=0),
    "header": lambda: ChatOpenAI(model="m", default_headers={"X-Api-Key": KEY}, max_retries=0),
}
REPLIES = {
    "refusal": refuses(401, f"Wrong key {KEY}."),
    "where a quote is cut": refuses(400, f"{'x' * 385} {KEY}"),
    "text": Raw(f"Wrong key {KEY}.", 400),
    "with status 200": Raw({"error": f"{'x' * 185} {KEY}"}),
}


class Tracer(BaseCallbackHandler):
    def __init__(self):
        self.seen = []

    def on_llm_error(self, error, **details):
        self.seen += [repr(error), *traceback.format_exception(error), repr(details)]

    on_chain_error = on_llm_error


def all_that_is_told(call, model):
    tracer = Tracer()
    try:
        told = str(call(Agent("writer", "Write."), config={"callbacks": [tracer]}, model=model))
    except ModelError as error:
        told = "".join(traceback.format_exception(error))
    assert tracer.seen
    return told + "".join(tracer.seen)


@pytest.mark.parametrize("reply", REPLIES)
@pytest.mark.parametrize("given_as", MODELS)
def test_however_the_key_was_given(provider, call, monkeypatch, given_as, reply):
    if "name" in given_as:
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
    provider.script(REPLIES[reply], "Hello.")
    assert "hunter2" not in all_that_is_told(call, MODELS[given_as]())


def test_a_key_that_is_replaced_during_the_request(provider, call, monkeypatch):
    def rotate(request):
        monkeypatch.setenv("OPENAI_API_KEY", "another-key")
        return REPLIES["refusal"]

    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    provider.script(rotate)
    assert "hunter2" not in all_that_is_told(call, "gpt-5-mini")
