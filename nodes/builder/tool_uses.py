"""Notes an agent's tool calls in the trace, and reads them back for the turn that is remembered.

They go by way of the trace, so that what a guard takes out of it is not remembered either.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ...state import Step, abridged, as_text
from ...state.content import storable
from ...state.records import ToolUse

_ROLE = "tool"
_LONGEST_ARGUMENTS = 2_000
_LONGEST_RESULT = 10_000
_MOST_FOR_AN_AGENT = 40_000


def with_tool_use(step: Step, use: ToolUse) -> Step:
    """Mark the last step of a call. Only what the step does not show already is stored."""
    served = {"role": _ROLE, "member": use["tool"], "path": use["agent"]}
    if use["arguments"] != step["input"]:
        served["input"] = storable(abridged(use["arguments"], _LONGEST_ARGUMENTS))
    if use["result"] != step["output"]:
        served["output"] = abridged(use["result"], _LONGEST_RESULT)
    return {**step, "served": [*step.get("served", ()), served]}


def tool_uses_in(trace: Sequence[Step]) -> list[ToolUse]:
    """Return the calls in order. An agent that made very many keeps its latest."""
    uses = [
        _use(step, served)
        for step in trace
        for served in step.get("served", ())
        if served["role"] == _ROLE
    ]
    kept: list[ToolUse] = []
    sizes: Counter[tuple[str, ...]] = Counter()
    for use in reversed(uses):
        sizes[agent := tuple(use["agent"])] += len(as_text(use))
        if sizes[agent] <= _MOST_FOR_AN_AGENT:
            kept.append(use)
    return kept[::-1]


def _use(step: Step, served: dict[str, Any]) -> ToolUse:
    return {
        "agent": served["path"],
        "tool": served["member"],
        "arguments": served.get("input", step["input"]),
        "result": served.get("output", abridged(step["output"], _LONGEST_RESULT)),
    }
