"""The planner, which turns a question into search queries."""

from typing import Any

from ..knowledge import plan_queries
from ..models import Shape
from .agent import Agent
from .default_role import DefaultRole

MOST_QUERIES = 12
_SEARCHED_CHARACTERS = 2_000

_INSTRUCTIONS = """\
You plan searches of a user's documents. Do not answer the question.
Write one to four short keyword queries that together find everything needed to answer it: \
one for each thing that is asked. Write them in the question's language, and keep its names \
and numbers. Each query must make sense without the conversation."""


def default_planner() -> DefaultRole:
    return DefaultRole(Agent("planner", _INSTRUCTIONS), plan_queries)


def keyword_queries(question: str) -> list[str]:
    """What to search for whatever a planner says. A task of images alone has no keywords."""
    opening = question.strip()[:_SEARCHED_CHARACTERS]
    return plan_queries(opening)[:MOST_QUERIES] if opening else [opening]


def _queries(given: Any) -> list[str]:
    queries = given.get("queries") if isinstance(given, dict) else given
    if not isinstance(queries, list) or not all(isinstance(query, str) for query in queries):
        raise ValueError("queries must be a list of search queries.")
    distinct = dict.fromkeys(filter(None, map(str.strip, queries)))
    if not distinct:
        raise ValueError("queries must hold at least one query.")
    return list(distinct)[:MOST_QUERIES]


QUERIES = Shape.with_fields(
    "plan",
    _queries,
    queries={"type": "array", "items": {"type": "string"}, "minItems": 1, "maxItems": 4},
)
