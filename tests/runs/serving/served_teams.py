"""Targets for the tests of servers and workers."""

import os
from pathlib import Path

from rolegraph.graphs import pipeline, research
from rolegraph.knowledge import Library
from rolegraph.nodes import BEGIN, FINISH, Agent, Team, Tool


def pay():
    with Path(os.environ["PAYMENTS"]).open("a") as payments:
        payments.write("paid\n")


def crash(state, scope):
    raise TypeError("The ledger has no column for that.")


def crashing():
    team = Team("crashing")
    team.add_edge(BEGIN, step := team.add_step("crash", crash))
    team.add_edge(step, FINISH)
    return team.build(lambda state: {"result": "Never.", "issues": []})


library = Library.from_texts(
    {"acme": "The door code is 1111.", "acme hours": "The door opens at 9."}
    | {"globex": "The door code is 2222."}
)
helpdesk = pipeline(research(library, planner=lambda question: [question]), name="helpdesk")
cashier = Agent("cashier", "Pay.", tools=[Tool(pay, repeatable=False, needs_approval=True)])
broken = crashing()
relay = pipeline(*(Agent(name, name) for name in ("first", "second", "third")), name="relay")
