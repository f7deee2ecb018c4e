"""Runs as a web client sees them: with no prompts, settings or errors of the server's."""

import json
import logging
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

from ..models.errors import redact
from ..state.extras import needs_extra
from .events import RunEvent
from .submission import with_plain_pauses

if TYPE_CHECKING:
    from starlette.responses import Response

SHOWN_TO_CLIENTS = ("result", "status", "issues", "usage", "evidence", "claims")
_STOPPED = "The run has stopped, and can be resumed. The server's log says why."
_log = logging.getLogger("rolegraph.runs")


def for_client(run: Mapping[str, Any]) -> dict[str, Any]:
    """Return what a client may see of a run from `Runs.get` or `Runs.turns`.

    That is `run_id`, `created`, `task`, `status`, `result`, and as `questions` the pauses that
    wait. A run with an output adds its `issues`, `usage`, and any `evidence` and `claims`.
    """
    output = run["output"] if run["status"] not in ("queued", "running", "stopped") else None
    shown = _shown(output or {"result": None, "status": run["status"]})
    return {"run_id": run["id"], "created": run["created"], "task": run["input"]["task"], **shown}


def sse_response(events: AsyncGenerator[RunEvent]) -> "Response":
    """Send the events of `Runs.astream` as server-sent events, from Starlette or FastAPI.

    A refusal such as `RunBusy` is raised before the headers are sent, so the application's
    exception handlers get it. A client that disconnects stops the run.
    """
    needs_extra("serve", "sse_starlette")
    from sse_starlette import EventSourceResponse

    class EventStream(EventSourceResponse):
        async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
            async with aclosing(events):
                self.body_iterator = _messages(await anext(events), events)
                await super().__call__(scope, receive, send)

    return EventStream(iter(()))


async def _messages(first: Any, rest: AsyncGenerator[RunEvent]) -> AsyncGenerator[dict[str, str]]:
    yield _message(first)
    try:
        async for event in rest:
            yield _message(event)
    except Exception as error:
        # It is too late for a status code, and the cause may name the provider's address.
        _log.error("The run %s has stopped: %s", first["run_id"], redact(str(error)))
        yield _message({"event": "error", "run_id": first["run_id"], "message": _STOPPED})


def _message(event: Mapping[str, Any]) -> dict[str, str]:
    data = {key: value for key, value in event.items() if key != "event"}
    if event["event"] == "step":
        step = event["data"]
        data = {"member": step["member"], "path": step["path"], "state": step["rolegraph"]}
    elif event["event"] == "output":
        data = {"run_id": event["output"]["run_id"], **_shown(with_plain_pauses(event["output"]))}
    return {"event": event["event"], "data": json.dumps(data, default=str)}


def _shown(output: Mapping[str, Any]) -> dict[str, Any]:
    shown = {key: output[key] for key in SHOWN_TO_CLIENTS if key in output}
    return shown | {"questions": output.get("__interrupt__", [])}
