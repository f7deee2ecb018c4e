"""Targets for the tests of kept runs."""

import os
from pathlib import Path

from rolegraph.graphs import map_reduce, parallel, pipeline, review_loop
from rolegraph.nodes import Agent, Person, Tool


def agent(name, **options):
    """Its instructions are its name, by which a test tells its requests."""
    return Agent(name, name, **options)


def pay():
    with Path(os.environ["PAYMENTS"]).open("a") as payments:
        payments.write("paid\n")
    if os.environ.get("DIE_WHILE_PAYING"):
        os.kill(os.getpid(), 9)


nested = pipeline(
    agent("first"),
    parallel(
        agent("left"), pipeline(agent("right"), agent("after"), name="inner"), combine=agent("join")
    ),
    agent("last"),
)
signed = pipeline(agent("first"), review_loop(agent("writer"), Person("editor")))
clerk = agent("clerk", tools=[Tool(pay, repeatable=False)])
lengths = map_reduce(len)
writer = agent("writer")
