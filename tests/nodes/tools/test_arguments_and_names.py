import re
from datetime import date
from enum import Enum

import pytest
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import BaseModel, ConfigDict, Field, field_validator

from rolegraph.graphs import pipeline
from rolegraph.nodes import Agent, Tool

from members import members, named
from provider import calls, tool_replies


class Room(Enum):
    SMALL = "small"


class Booking(BaseModel):
    model_config = ConfigDict(strict=True)
    day: date
    room: Room


def book(booking: Booking):
    """Book a room."""
    return f"{booking.day.year} {booking.room.name}"


@tool("book", args_schema=Booking)
def book_flat(day, room):
    """Book a room."""
    return f"{day.year} {room.name}"


def replies(provider, given, *asked):
    provider.script(calls(*asked), "Done.")
    Agent("clerk", "Work.", tools=[given]).invoke({"task": "Go."})
    return tool_replies(provider.requests[-1])


@pytest.mark.parametrize("given", [book, tool(book), book_flat])
def test_a_strict_model_takes_json(provider, given):
    asked = [{"day": day, "room": "small"} for day in ("2027-01-31", "soon")]
    asked = [("book", one if given is book_flat else {"booking": one}) for one in asked]
    good, bad = replies(provider, given, *asked)
    assert good == "2027 SMALL"
    assert "The arguments are not valid" in bad


def test_a_schemas_own_validators_decide(provider):
    class Tags(BaseModel):
        tags: list[str]

        @field_validator("tags", mode="before")
        @classmethod
        def split(cls, given):
            return given.split(",")

    counter = tool("count", args_schema=Tags, description="Count.")(lambda tags: len(tags))
    good, bad = replies(provider, counter, ("count", {"tags": "a,b"}), ("count", {"tags": 1}))
    assert (good, "not valid" in bad) == ("2", True)


def test_field_defaults_and_positional_only_parameters(provider):
    def page(query: str, start: int = 0, /, n: int = Field(5, le=9, description="How many.")):
        return [query, start, n]

    asked = [("page", {"query": "a"}), ("page", {"query": "a", "start": 2, "n": 10})]
    good, bad = replies(provider, page, *asked)
    assert good == '["a", 0, 5]'
    assert "less than or equal to 9" in bad
    offered = provider.requests[0]["tools"][0]["function"]["parameters"]
    assert (offered["required"], offered["properties"]["n"]["description"]) == (
        ["query"],
        "How many.",
    )


def offered(request):
    return [one["function"]["name"] for one in request["tools"]]


def test_names_are_ascii_distinct_and_stable_on_the_wire_and_the_users_own_elsewhere(
    provider, thread
):
    names = ["查询天气", "查询股价", "files.read", "files_read", "x" * 70 + "a", "x" * 70 + "b"]
    tools = [Tool(lambda: "Ok.", name=name, needs_approval=name == names[0]) for name in names]
    tools += [Tool(named(name, lambda task: "Ok."), inherit=False) for name in ("会计", "律师")]

    def call_all(request):
        return calls(
            *((n, {"task": "Go."} if at > 5 else {}) for at, n in enumerate(offered(request)))
        )

    provider.script(call_all, "Done.")
    team = pipeline(Agent("clerk", "Work.", tools=tools), checkpointer=InMemorySaver())
    assert "查询天气" in team.invoke({"task": "Go."}, thread)["__interrupt__"][0].value["question"]
    run = team.invoke(Command(resume="yes"), thread)
    assert members(run) == ["person", *names, "会计", "律师", "clerk"]
    wire = offered(provider.requests[0])
    assert len(set(wire)) == 8
    assert all(re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", name) for name in wire)
    Agent("other", "Work.", tools=tools[1:2]).invoke({"task": "Go."})
    assert offered(provider.requests[-1]) == wire[1:2]


def test_a_model_may_call_a_tool_by_the_name_in_its_instructions(provider):
    assert replies(provider, Tool(lambda: "晴", name="天气"), ("天气", {})) == ["晴"]
