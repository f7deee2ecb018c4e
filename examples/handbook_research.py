"""Answers questions from the example handbook. Try "What is the refund policy?"."""

from pathlib import Path

from rolegraph.graphs import research
from rolegraph.knowledge import Library

graph = research(Library([Path(__file__).parent / "handbook"]))
