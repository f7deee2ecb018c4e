"""A user's program, which the tests run on several releases. It saves a comparison of `TEAMS`."""

import sys
from pathlib import Path

from pydantic import BaseModel

from rolegraph import graphs
from rolegraph.advice import compare
from rolegraph.knowledge import Library
from rolegraph.nodes import Agent, Stage, Tool


class Sum(BaseModel):
    total: int = 0


def add(a: int, b: int) -> int:
    return a + b


def approve(draft):
    return {"approved": True, "comment": "Good."}


def compare_all(folder, instructions="Solve it."):
    solver, other = Agent("solver", instructions), Agent("other", "Check it.", temperature=0.5)
    teams = {
        "vote": graphs.vote(solver, samples=3, early_stop=False),
        "nested": graphs.pipeline(
            Stage(graphs.debate(solver, other), gate=approve), graphs.review_loop(other, approve)
        ),
        "tools": Agent("clerk", "Add.", tools=[add, Tool(add, name="plus", repeatable=False)]),
        "typed": Agent("typed", "Add.", output=Sum),
        "function": approve,
        "research": graphs.research(Library(folder / "documents"), reviewer=approve),
    }
    cases = [{"task": "What is the total?", "expected": "4"}, {"task": "Again?", "expected": "4"}]
    return compare(teams, cases, score=Agent("judge", "Judge."), save=folder / "saved.jsonl")


if __name__ == "__main__":
    compare_all(Path(sys.argv[1]))
