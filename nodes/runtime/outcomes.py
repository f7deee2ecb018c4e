"""Runs any member and gives one outcome. Nothing empty or malformed gets past here."""

import time
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, cast

from langchain_core import exceptions
from langchain_core.messages import BaseMessage
from langgraph.config import get_stream_writer
from langgraph.errors import GraphBubbleUp, GraphRecursionError
from pydantic_core import to_jsonable_python

from ...models import ModelError, bridge
from ...models.errors import Fault, redact
from ...models.providers.diagnosis import diagnose
from ...state import IssueCode, Outcome, Step, issue
from ...state.content import abridged, storable
from ...state.records import status_of
from ..agent.actions import no_such_target
from .brief import Brief
from .member import Handoff, Member, Refusal, Work
from .worker_report import reported_failure

if TYPE_CHECKING:
    from .scope import Scope

_LONGEST_INPUT = 2_000


async def run_member(member: Member, brief: Brief, scope: "Scope") -> Outcome:
    """Adds the steps taken to `scope.steps`. Raises only for a pause or a `ModelError`."""
    announce = get_stream_writer()
    path = list(scope.frame.path)
    if not member.is_team:
        announce({"rolegraph": "started", "member": member.name, "path": path})
    started, clock = datetime.now(UTC), time.perf_counter()
    work = Work()
    too_long = False
    try:
        await member.perform(brief, scope, work)
        given = _usable(work, brief, stored=scope.frame.checkpointed)
    except (GraphBubbleUp, ModelError, bridge.Cancelled):
        raise
    except Exception as error:
        if member.is_team and not isinstance(error, Fault):
            raise
        given = _refusal_for(error, member)
        too_long = isinstance(error, Fault) and error.kind == "too_long"
    outcome = _outcome(member, given, work, brief)
    if isinstance(given, Refusal) and given.code == "budget":
        scope.frame.run.session.refusal = given.message
    if too_long:
        outcome["too_long"] = True

    if not member.is_team:
        step: Step = {
            "member": member.name,
            "path": path,
            "node": scope.config.get("metadata", {}).get("langgraph_node", ""),
            "status": outcome["status"],
            "input": storable(abridged(brief.input, _LONGEST_INPUT)),
            "output": outcome.get("handoff", outcome["result"]),
            "started": started.isoformat(),
            "seconds": time.perf_counter() - clock,
            "model": work.model,
            **work.spent.usage(),
            "notes": work.notes + [found["message"] for found in outcome["issues"]],
        }
        work.steps.append(step)
        announce({"rolegraph": "finished", "member": member.name, "path": path, "step": step})
    if brief.role and work.steps:
        served = {
            "role": brief.role,
            "member": member.name,
            "path": path,
            "output": outcome["result"],
        }
        served |= {"draft": brief.input} if brief.role == "review" else {}
        work.steps[-1] = {**work.steps[-1], "served": [*work.steps[-1].get("served", ()), served]}
    if brief.item is not None:
        for record in (*work.steps, *outcome["issues"]):
            record.setdefault("item", brief.item)
    scope.steps.extend(work.steps)
    return outcome


def _usable(work: Work, brief: Brief, *, stored: bool) -> Any:
    result = work.result
    if isinstance(result, Handoff | Refusal) or (result is None and work.issues):
        return result
    if isinstance(result, BaseMessage):
        result = str(result.text)
    nothing = result is None or (isinstance(result, str) and not result.strip())
    if nothing and not (brief.shape and brief.shape.optional):
        raise Fault("empty_reply", "It returned nothing.")
    try:
        result = to_jsonable_python(result, inf_nan_mode="strings")
    except ValueError as error:
        raise Fault("bad_output", f"Its result is neither text nor data: {error}") from None
    result = brief.shape.read(result) if brief.shape else result
    return storable(result) if stored else result


def _refusal_for(error: Exception, member: Member) -> Refusal:
    if isinstance(error, GraphRecursionError):
        return Refusal("round_cap", "Its graph reached the recursion limit without stopping.")
    if not isinstance(error, Fault | exceptions.ModelError):
        return Refusal("error", redact(f"{type(error).__name__}: {error}"))
    # A model that the member's own code calls can fail in the same ways as an agent's.
    fault = diagnose(error)
    if fault.kind in ("fatal", "busy"):
        raise ModelError(redact(f"{member.name!r} cannot use its model: {fault}")) from None
    code = (
        "error" if fault.kind in ("stale", "rejected", "too_long") else cast(IssueCode, fault.kind)
    )
    return Refusal(code, redact(fault.message))


def _outcome(member: Member, given: Any, work: Work, brief: Brief) -> Outcome:
    issues = [found.copy() for found in work.issues]
    result = given
    if not member.is_team and (shortfall := reported_failure(given)):
        result = None if given["status"] == "failed" else given
        issues.append(issue(shortfall.code, member.name, shortfall.message))
    elif isinstance(given, Refusal):
        result = None
        issues.append(issue(given.code, member.name, given.message))
    elif isinstance(given, Handoff):
        result = None
        if brief.handoffs is None:
            message = f"It says that this is for {given.to!r}. {given.reason}".strip()
            issues.append(issue("out_of_scope", member.name, message))
        elif given.to not in brief.handoffs:
            issues.append(
                issue("bad_output", member.name, no_such_target(given.to, brief.handoffs))
            )
    outcome: Outcome = {
        "member": member.name,
        "status": status_of(result, issues),
        "result": result,
        "issues": issues,
    }
    if isinstance(given, Handoff):
        outcome["handoff"] = {"to": str(given.to), "reason": str(given.reason)}
        outcome["status"] = "failed" if issues else "success"
    elif isinstance(given, Refusal) and given.to:
        outcome["handoff"] = {"to": given.to, "reason": given.message}
    return outcome
