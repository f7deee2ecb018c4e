"""One turn of an agent: a call to its model, whose reply becomes data that can be checkpointed."""

import json
from typing import Any

from langchain_core.messages import AIMessage

from ...models import Fault
from ...models.calls.call import call_model
from ...models.calls.records import ModelCall
from ...models.usage.budget import Spend
from ...state.content import printable
from ..builder import Scope, Work


async def ask_model(call: ModelCall, scope: Scope) -> dict[str, Any]:
    """Return the turn's spending, with one of a `value`, tool `calls` or a `fault`."""
    reply = await call_model(call, scope.frame.run.session, scope.config)
    turn = {"model": reply.model, "spent": list(reply.spent), "notes": reply.notes}
    if reply.fault:
        return turn | {"fault": [reply.fault.kind, reply.fault.message]}
    if isinstance(reply.value, AIMessage):
        # This is stored as text, since an argument can be a number too long for a checkpoint.
        fields = {"content", "additional_kwargs", "response_metadata", "tool_calls"}
        return turn | {"calls": json.dumps(reply.value.model_dump(include=fields), default=str)}
    return turn | {"value": printable(reply.value)}


def add_to_work(work: Work, turn: dict[str, Any]) -> dict[str, Any]:
    """Count a turn's spending, and then return the turn or raise its fault."""
    work.model, work.spent = turn["model"], work.spent.plus(Spend(*turn["spent"]))
    work.notes += turn["notes"]
    if "fault" in turn:
        raise Fault(*turn["fault"])
    return turn
