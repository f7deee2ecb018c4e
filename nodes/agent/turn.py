"""One turn of an agent: a call to its model, whose reply becomes data that can be checkpointed."""

import json
from typing import Any

from langchain_core.messages import AIMessage

from ...models import Fault
from ...models.calls.call import call_model
from ...models.calls.history import LEFT_OUT
from ...models.calls.records import ModelCall, ModelReply
from ...models.usage.budget import Spend
from ...state.content import printable
from ..builder import Scope, Work


async def ask_model(call: ModelCall, scope: Scope) -> dict[str, Any]:
    """Return the turn's spending, with one of a `value`, tool `calls` or a `fault`."""
    reply = await call_model(call, scope.frame.run.session, scope.config)
    turn = spending_of(reply)
    if reply.fault:
        return turn | {"fault": [reply.fault.kind, reply.fault.message]}
    if isinstance(reply.value, AIMessage):
        return turn | {"calls": calls_as_text(reply.value)}
    return turn | {"value": printable(reply.value)}


def spending_of(done: ModelReply | Work) -> dict[str, Any]:
    turn = {"model": done.model, "spent": list(done.spent), "notes": done.notes}
    return turn | ({"exchanges": done.exchanges} if done.exchanges else {})


def calls_as_text(reply: AIMessage) -> str:
    """Calls are stored as text, since an argument can be a number too long for a checkpoint."""
    fields = {"content", "additional_kwargs", "response_metadata", "tool_calls"}
    return json.dumps(reply.model_dump(include=fields), default=str)


def calls_in(turn: dict[str, Any]) -> AIMessage:
    return AIMessage(**printable(json.loads(turn["calls"])))


def add_to_work(work: Work, turn: dict[str, Any]) -> dict[str, Any]:
    """Count a turn's spending, and then return the turn or raise its fault."""
    work.model, work.spent = turn["model"], work.spent.plus(Spend(*turn["spent"]))
    # Each turn of a tool loop leaves out the same part of the conversation.
    work.notes += [n for n in turn["notes"] if not (n.startswith(LEFT_OUT) and n in work.notes)]
    work.exchanges += turn.get("exchanges", ())
    if "fault" in turn:
        raise Fault(*turn["fault"])
    return turn
