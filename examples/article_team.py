"""Researches, writes, scores from 1 to 10, and rewrites while the score is under 8.

rolegraph run examples/article_team.py:graph "Why bridges have joints" --model gpt-5-mini
"""

from rolegraph.graphs import pipeline, review_loop, router
from rolegraph.nodes import Agent

LONG_NOTES = 2_000


def by_length(notes: str) -> str:
    return "summariser" if len(notes) > LONG_NOTES else "as_they_are"


def as_they_are(notes: str) -> str:
    return notes


summariser = Agent("summariser", "Cut the notes to 200 words. Keep every number and name.")

graph = pipeline(
    Agent("researcher", "Write notes on the topic: facts, figures and examples."),
    router(summariser, as_they_are, choose=by_length, name="notes"),
    review_loop(
        Agent("writer", "Write an article for a general reader from the notes."),
        Agent("critic", "You judge articles on accuracy, structure and clarity."),
        threshold=8,
        name="article",
    ),
    name="article_team",
)
