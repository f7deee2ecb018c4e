"""Images, and results that are not clean text."""

import io
from base64 import b64encode

import pytest
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from PIL import Image

from rolegraph.graphs import pipeline
from rolegraph.nodes import Agent, Tool
from rolegraph.runs import Runs

from odd_results import check_odd_results_are_stored
from provider import calls, refuses, tool_replies

PICTURE = Image.new("RGB", (2, 2))
PICTURE.save(file := io.BytesIO(), "PNG")
DATA = b64encode(file.getvalue()).decode()
URL = f"data:image/png;base64,{DATA}"
CAPTION = {"type": "text", "text": "The chart."}


def chart_of(returned):
    def chart():
        """Draw."""
        return returned

    return chart


def images_in(request):
    lists = [m for m in request["messages"] if isinstance(m["content"], list)]
    assert all(message["role"] == "user" for message in lists)
    return [b["image_url"]["url"] for m in lists for b in m["content"] if "image_url" in b]


@pytest.mark.parametrize(
    "chart",
    [
        chart_of(file.getvalue()),
        chart_of({"title": "Sales", "png": URL}),
        chart_of(PICTURE),
        chart_of({"type": "image_url", "image_url": {"url": URL}}),
        tool(chart_of(file.getvalue())),
        tool(chart_of([CAPTION, {"type": "image", "base64": DATA, "mime_type": "image/png"}])),
        tool(chart_of([{"type": "image", "source": {"media_type": "image/png", "data": DATA}}])),
    ],
)
def test_an_image_follows_the_tools_replies_as_an_image(provider, chart):
    provider.script(calls(("chart", {}), ("chart", {})), "Seen.")
    run = Agent("clerk", "Look.", tools=[chart]).invoke({"task": "Go."})
    request = provider.requests[1]
    assert [message["role"] for message in request["messages"][-3:]] == ["tool", "tool", "user"]
    assert [url[:30] for url in images_in(request)] == [URL[:30]] * 2
    assert "[image 1]" in tool_replies(request)[0]
    assert DATA[:12] not in str(run)


def test_an_image_is_still_there_after_a_pause(provider, call, thread):
    tools = [chart_of(URL), Tool(lambda: "Sent.", name="send", needs_approval=True)]
    agent = Agent("clerk", "Look.", tools=tools, model=ChatOpenAI(model="gpt-5-mini"))
    team = pipeline(agent, checkpointer=InMemorySaver())
    provider.script(calls(("chart", {})), calls(("send", {})), "Done.")
    call(team, "Go.", thread)
    call(team, Command(resume="yes"), thread)
    assert images_in(provider.requests[2]) == [URL]


def test_data_that_only_mentions_an_image_stays_data(provider):
    hit = {"type": "image", "url": "https://site.example/a.png", "title": "A cat"}
    provider.script(calls(("chart", {})), "Done.")
    run = Agent("clerk", "Look.", tools=[chart_of([hit])]).invoke({"task": "Go."})
    assert (run["trace"][0]["output"], images_in(provider.requests[1])) == ([hit], [])


def test_a_model_without_vision_is_told_and_goes_on(provider):
    blind = refuses(400, "This model does not support image input.")
    provider.script(calls(("chart", {})), lambda r: blind if images_in(r) else "I cannot see it.")
    run = Agent("clerk", "Look.", tools=[chart_of(URL)]).invoke({"task": "Go."})
    assert run["result"] == "I cannot see it."
    assert "cannot be shown" in provider.requests[-1]["messages"][-1]["content"]


def test_bytes_nuls_and_lone_surrogates_on_sqlite(provider):
    check_odd_results_are_stored(provider, Runs())
