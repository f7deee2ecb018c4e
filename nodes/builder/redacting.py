"""Takes what guards removed out of a graph's output, and out of the turn that it remembers."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from langgraph.channels import LastValue
from langgraph.types import Overwrite

from ..runtime.member import Scope

Finish = Callable[[dict[str, Any], Any], Awaitable[dict[str, Any]]]
"""Takes an ending and the last state, and returns the last update."""


async def finish_redacted(
    finish: Finish, ending: dict[str, Any], state: Any, output: Mapping[str, Any], scope: Scope
) -> dict[str, Any]:
    """`output` has the channels of the graph's output, which may hold what came before a guard."""
    redaction = scope.frame.run.redactions.get(scope.frame.path)
    if not redaction:
        return await finish(ending, state)
    clean = {
        "task": redaction.of(state["task"]),
        "messages": redaction.of_turns(state.get("messages") or []),
        "trace": redaction.of_steps(state["trace"]),
    }
    issues = redaction.of_issues(ending["issues"])
    update = await finish(redaction.of(ending) | {"issues": issues}, state | clean)
    for key in output.keys() - update.keys() - {"trace"}:
        if key in state and (value := redaction.of(state[key])) != state[key]:
            update[key] = value if isinstance(output[key], LastValue) else Overwrite(value)
    update["trace"] = Overwrite([*clean["trace"], *scope.steps])
    scope.steps.clear()
    return update
