"""`needs_approval` as a function of a call's arguments."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from rolegraph.graphs import pipeline
from rolegraph.nodes import Agent, Tool

from provider import calls


def team_with(rule, paid):
    def pay(amount: int, currency: str = "EUR"):
        paid.append(amount)

    clerk = Agent("clerk", "Pay.", tools=[Tool(pay, needs_approval=rule)])
    return pipeline(clerk, checkpointer=InMemorySaver())


async def over_limit(amount, step):
    return amount > step.deps


@pytest.mark.parametrize(
    "rule",
    [
        lambda amount: amount > 100,
        lambda arguments: arguments["amount"] > 100 or arguments["currency"] != "EUR",
        lambda **arguments: arguments["amount"] > 100,
        over_limit,
        lambda amount: amount > 100 and 1 / 0,
    ],
)
def test_it_decides_each_call(provider, call, thread, rule):
    team = team_with(rule, paid := [])
    provider.script(calls(("pay", {"amount": "5"}), ("pay", {"amount": 500})), "Done.")
    [pause] = call(team, "Go.", thread, deps=100)["__interrupt__"]
    assert (pause.value["input"], paid) == ({"amount": 500}, [5])
    run = call(team, Command(resume="yes"), thread, deps=100)
    assert (run["status"], paid) == ("success", [5, 500])


def test_a_rejection_holds_though_the_rule_changes_its_mind(provider, thread):
    verdicts = [False, True]
    team = team_with(lambda _: verdicts.pop(), paid := [])
    provider.script(calls(("pay", {"amount": 5})), "Done.")
    team.invoke({"task": "Go."}, thread)
    assert (team.invoke(Command(resume="no"), thread)["status"], paid) == ("success", [])


def test_a_rule_that_names_no_argument_is_a_mistake():
    with pytest.raises(TypeError, match="amount, currency"):
        team_with(lambda amount, curency: True, [])
