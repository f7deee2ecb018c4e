"""The planner, which turns a question into search queries."""

import re
from collections.abc import Sequence
from typing import Any

from ..knowledge import plan_queries
from ..models import Shape
from ..state import Turn
from ..state.content import text_of
from .agent import Agent
from .default_role import DefaultRole
from .function import StepContext

MOST_QUERIES = 12
_SEARCHED_CHARACTERS = 2_000

_FOLLOW_UP = re.compile(
    r"^\W*(and|but|so|then|also|what about|how about|what if)\b"
    r"|\b(it|its|they|them|their|he|she|his|her|those|these)\b|\b(that|this|there|one)\W*$"
    r"|^\W*(那|还有|如果)|[它他她]|[这那][个些样种]|呢\W*$",
    re.IGNORECASE,
)

_INSTRUCTIONS = """\
You plan searches of a user's documents. Do not answer the question.
Write one to four short keyword queries that together find everything needed to answer it: \
one for each thing that is asked. Write them in the question's language, and keep its names \
and numbers. If the question follows from the conversation, put what it refers to in each query."""


def default_planner() -> DefaultRole:
    def keywords(question: str, step: StepContext) -> list[str]:
        return plan_queries(standing_alone(question, step.conversation))

    return DefaultRole(Agent("planner", _INSTRUCTIONS), keywords)


def standing_alone(question: str, conversation: Sequence[Turn]) -> str:
    """With no model to rewrite a follow-up, it borrows the words of the question before it."""
    if not _FOLLOW_UP.search(question):
        return question
    asked = [text_of(turn["content"]) for turn in conversation if turn["speaker"] == "user"]
    subject = next((q for q in reversed(asked) if not _FOLLOW_UP.search(q)), "".join(asked[-1:]))
    # With no full stop between them, the two are planned as one question.
    return " ".join([*re.findall(r"[^.?!。？！\n]+", subject[-300:]), question])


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
