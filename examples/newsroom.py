"""An analyst, a writer and a manager who work by messages, with nobody directing them.

rolegraph run examples/newsroom.py:graph "Bus trips rose from 4.1 to 5.3 million" --model gpt-5-mini
"""

from rolegraph.graphs import event_bus
from rolegraph.nodes import Agent

analyst = Agent(
    "analyst",
    "You work out what the figures show.\n"
    "Publish what you find on the topic findings, and answer questions about it.",
)
writer = Agent(
    "writer",
    "You write short news items from findings.\n"
    "Publish each draft on the topic drafts. If a figure is unclear, ask the analyst first.",
)
manager = Agent(
    "manager",
    "You decide what is printed.\n"
    "Send a sound draft to user word for word. Otherwise ask the writer for the changes you need.",
)

graph = event_bus(
    analyst,
    writer,
    manager,
    subscriptions={"analyst": ["task"], "writer": ["findings"], "manager": ["drafts"]},
    result_from="manager",
    timeout=120,
    name="newsroom",
)
