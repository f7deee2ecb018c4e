"""The records that a run keeps. All are plain data, so any checkpointer can store them."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from .content import Content

Status = Literal["success", "partial", "failed", "waiting"]

LONGEST_INPUT = 2_000
"""A step's `input` is abridged to about this many characters."""

IssueCode = Literal[
    "empty_reply",
    "cut_off",
    "filtered",
    "bad_output",
    "timeout",
    "error",
    "round_cap",
    "budget",
    "no_evidence",
    "unsupported_claim",
    "no_consensus",
    "handoff_loop",
    "conflict",
    "needs_info",
    "out_of_scope",
    "low_confidence",
    "blocked",
]


class Issue(TypedDict):
    """A problem that a run left open, such as a failed member or an unsupported claim."""

    code: IssueCode
    member: str
    message: str
    item: NotRequired[int]
    escalated: NotRequired[bool]
    """This is true if a person was asked about the issue, and left it open."""


class Usage(TypedDict):
    """What was spent. `cost` is in US dollars, and `None` where a price is unknown."""

    calls: int
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    """The input tokens that the provider read from its prompt cache."""
    cost: float | None


class Step(Usage):
    """One entry of the trace: one run of one member."""

    member: str
    path: list[str]
    status: Status
    input: Any
    output: Any
    started: str
    seconds: float
    model: str | None
    notes: list[str]
    """What was retried or shortened on the way, and why the step failed if it did."""
    node: str
    """The name of the graph node that the member ran in."""
    served: NotRequired[list[dict[str, Any]]]
    """The reviews, votes and tool results that this step gave, itself or to end a nested team."""
    exchanges: NotRequired[list[dict[str, Any]]]
    """With the setting `trace_prompts`, these are the step's requests to models, with replies."""
    artifact: NotRequired[Any]
    """What a LangChain tool returned for the program, and not for the model."""
    is_guard: NotRequired[bool]
    """This is true if the member only checked what went into another, or came out of it."""
    cited: NotRequired[dict[str, Any]]
    """The `result`, `evidence` and `claims` of the nested team that ended with this step."""
    item: NotRequired[int]


class StepEvent(TypedDict):
    """A chunk of the `custom` stream, sent when a member starts and when it finishes."""

    rolegraph: Literal["started", "finished"]
    member: str
    path: list[str]
    step: NotRequired[Step]
    """The member's step, once it has finished."""


class ToolUse(TypedDict):
    """A tool call of an earlier turn, as the agent that made it remembers it."""

    agent: list[str]
    """The path of graph names that ends in the agent's own."""
    tool: str
    arguments: Any
    result: Any
    """This is `None` if the call failed."""


class Turn(TypedDict):
    """One message of a conversation."""

    # The key is not `role`, because LangGraph would turn such a dict into a message object.
    speaker: Literal["system", "user", "assistant"]
    content: Content
    by: NotRequired[list[str]]
    """For an answer, this is the path of graph names that ends in the member who gave it."""
    tools: NotRequired[list[ToolUse]]
    """For an answer, these are the tool calls that were made on the way to it."""


class Outcome(TypedDict):
    """What `Scope.ask` returns. If the member failed, `result` is `None` and `issues` says why."""

    member: str
    status: Status
    result: Any
    issues: list[Issue]
    handoff: NotRequired[dict[str, str]]
    """This has `to` and `reason` if the member says that the task is another's."""
    too_long: NotRequired[bool]
    """This is true if the prompt did not fit the model, so a shorter one might work."""
    images: NotRequired[list[str]]
    """The URLs of the images that a tool's result refers to. They are kept out of the trace."""


def issue(code: IssueCode, member: str, message: str) -> Issue:
    """Make an issue, for a pattern to report in its output."""
    return {"code": code, "member": member, "message": message}


def has_code(issues: Iterable[Issue], *codes: IssueCode) -> bool:
    return any(found["code"] in codes for found in issues)


def issues_of(outcomes: Iterable[Outcome]) -> list[Issue]:
    return [found for outcome in outcomes for found in outcome["issues"]]


def results_of(outcomes: Iterable[Outcome]) -> dict[str, Any]:
    """Return each member's latest result, by name."""
    return {o["member"]: o["result"] for o in outcomes if o["result"] is not None}


def full_name(step: Mapping[str, Any]) -> str:
    """Return a name such as `editors/writer`, which leaves out the outermost graph."""
    return "/".join([*step["path"][1:], step["member"]])


def status_of(result: Any, issues: list[Issue]) -> Status:
    if result is None:
        return "failed"
    return "partial" if issues else "success"
