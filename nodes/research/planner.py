"""The planner, which turns a question into search queries."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from ...knowledge import plan_queries
from ...knowledge.text.follow_ups import standalone
from ...models import Shape
from ...state import Turn, text_of
from ..agent import Agent
from ..builder import TEXT, Scope, StepContext
from ..roles import DefaultRole
from .lookups import LOOKUPS_SCHEMA, Lookup, parse_lookups

MOST_QUERIES = 12
SEARCHED_CHARACTERS = 2_000

_INSTRUCTIONS = """\
You plan searches of a user's documents. Do not answer the question.
Write one to four short keyword queries that together find everything needed to answer it: \
one for each thing that is asked. Keep the question's names and numbers. \
If the question follows from the conversation, put what it refers to in each query.
Set enough to true, unless a query cannot be written until these have found a name or a fact."""


class Plan(NamedTuple):
    queries: list[str]
    lookups: list[Lookup]
    wants_more: bool  # The planner wants to see what these find, and to plan again.


def default_planner() -> DefaultRole:
    def keywords(question: str, step: StepContext) -> list[str]:
        return plan_queries(standalone_question(question, step.conversation))

    return DefaultRole(Agent("planner", _INSTRUCTIONS), keywords)


def question_of(scope: Scope) -> str:
    return standalone_question(text_of(scope.brief.task), scope.brief.prompt.earlier)


def standalone_question(question: str, conversation: Sequence[Turn]) -> str:
    asked = [text_of(turn["content"]) for turn in conversation if turn["speaker"] == "user"]
    return standalone(question, asked)


def keyword_queries(question: str) -> list[str]:
    """Return queries made of the question's own words. A task of images alone has none."""
    opening = question.strip()[:SEARCHED_CHARACTERS]
    return plan_queries(opening)[:MOST_QUERIES] if opening else [opening]


def parse_queries(given: Any, key: str) -> list[str]:
    if not isinstance(given, list) or not all(isinstance(query, str) for query in given):
        raise ValueError(f"{key} must be a list of search queries.")
    return list(dict.fromkeys(filter(None, map(str.strip, given))))[:MOST_QUERIES]


def read_plan(plan: Any) -> Plan:
    if not isinstance(plan, dict):
        return Plan(plan or [], [], wants_more=False)
    return Plan(plan["queries"], plan.get("lookups", []), wants_more=not plan["enough"])


@cache
def plan_shape(*, is_first: bool, has_lookups: bool) -> Shape:
    least = int(is_first and not has_lookups)
    queries = {"type": "array", "items": TEXT, "minItems": least, "maxItems": 4}
    fields = {"queries": queries} | ({"lookups": LOOKUPS_SCHEMA} if has_lookups else {})
    parse = partial(_plan, may_be_empty=has_lookups or not is_first)
    return Shape.with_fields("plan", parse, **fields, enough={"type": "boolean"})


def _plan(given: Any, *, may_be_empty: bool) -> Any:
    """Parse a plan to a list of queries, or to a dict if it has lookups or wants another round."""
    told = given if isinstance(given, dict) else {"queries": given}
    lookups = parse_lookups(told.get("lookups") or [])
    queries = parse_queries(told.get("queries", [] if lookups else None), "queries")
    if not (queries or lookups or may_be_empty):
        raise ValueError("queries must hold at least one query.")
    enough = told.get("enough") is not False and all(o["action"] != "outline" for o in lookups)
    if enough and not lookups:
        return queries
    return {"queries": queries, "enough": enough} | ({"lookups": lookups} if lookups else {})
