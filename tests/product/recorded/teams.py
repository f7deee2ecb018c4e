"""Teams for the recorded cases that the examples do not cover."""

from pathlib import Path

from rolegraph import graphs
from rolegraph.knowledge import Library
from rolegraph.nodes import Agent

SALES = {"north": [1200, 1350, 990], "south": [800, 760, 1105], "west": [430, 515, 620]}


def monthly_sales(region: str) -> list[int]:
    """Return a region's sales in euros for January, February and March."""
    return SALES[region.lower()]


def regions() -> list[str]:
    """List the sales regions."""
    return [*SALES]


panel = graphs.vote(
    Agent("teacher", "You are a patient teacher. Explain as you go."),
    Agent("engineer", "You are a terse engineer, and use abbreviations."),
    Agent("clerk", "You are a formal clerk, and write numbers out in words."),
    early_stop=False,
)
advisers = graphs.debate(
    Agent("architect", "You care about simple systems that last."),
    Agent("operator", "You care about what is cheap to run and to back up."),
    Agent("developer", "You care about shipping soon."),
)
strict_editor = graphs.review_loop(
    Agent("writer", "Write lively marketing copy."),
    Agent("editor", "House style: no exclamation marks, no claim that the brief does not make."),
)
handbook_report = graphs.report(Library([Path(__file__).parents[3] / "examples/handbook/en"]))
analysts = graphs.orchestrate(
    Agent("analyst", "Look up and work out sales figures.", tools=[regions, monthly_sales]),
    Agent("writer", "Write short, plain emails."),
    reviewer=Agent("reviewer", "Check that every part of the task is done."),
)
