"""Turns a member's work into an outcome and a trace step. No empty or malformed result passes."""

import logging
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple, cast

from langchain_core import exceptions
from langchain_core.messages import BaseMessage
from langgraph.config import get_stream_writer
from langgraph.errors import GraphRecursionError
from pydantic_core import to_jsonable_python

from ...models import Fault, ModelError
from ...models.errors import redact
from ...models.providers.diagnosis import diagnose
from ...state import IssueCode, Outcome, Step, abridged, issue
from ...state.content import storable
from ...state.records import LONGEST_INPUT, status_of
from .brief import Brief
from .results import Blocked, Handoff, Refusal, Work, no_such_target
from .run import Frame
from .worker_report import reported_failure

_log = logging.getLogger("rolegraph.steps")
_log.addHandler(logging.NullHandler())


class Attached(NamedTuple):
    """A tool's result, with images for its outcome and an artifact for its step in the trace."""

    result: Any
    images: list[str]
    artifact: Any


class StepRecorder:
    """Follows one run of one member. A nested team has no step of its own, only its members do."""

    def __init__(self, name: str, brief: Brief, frame: Frame, *, is_team: bool) -> None:
        self.work = Work()
        self._name = name
        self._brief = brief
        self._frame = frame
        self._is_team = is_team
        self._too_long = False
        self._attached = Attached(None, [], None)
        self._who = {"member": name, "path": list(frame.path)}
        self._announce = announcer(frame)
        if not is_team:
            _log.debug("%s started", "/".join([*frame.path, name]))
            self._announce({"rolegraph": "started", **self._who})
        self._started, self._clock = datetime.now(UTC), time.perf_counter()

    def validate_result(self) -> None:
        """Make the result plain data of the brief's shape, or raise a `Fault`."""
        if isinstance(self.work.result, Attached):
            self._attached, self.work.result = self.work.result, self.work.result.result
        result, shape = self.work.result, self._brief.shape
        if isinstance(result, Handoff | Refusal) or (result is None and self.work.issues):
            return
        if isinstance(result, BaseMessage):
            result = str(result.text)
        is_empty = result is None or (isinstance(result, str) and not result.strip())
        if is_empty and not (shape and shape.optional):
            raise Fault("empty_reply", "It returned nothing.")
        try:
            result = to_jsonable_python(result, inf_nan_mode="strings")
        except ValueError as error:
            raise Fault("bad_output", f"Its result is neither text nor data: {error}") from None
        result = shape.read(result) if shape else result
        self.work.result = storable(result) if self._frame.checkpointed else result

    def record_error(self, error: Exception) -> None:
        self.work.result = _refusal_for(error, self._name)
        self._too_long = isinstance(error, Fault) and error.kind == "too_long"

    def finish(self, node: str) -> Outcome:
        """Return the outcome, and leave the steps for the trace in `work.steps`."""
        work, brief, outcome = self.work, self._brief, self._outcome()
        if isinstance(work.result, Refusal) and work.result.code == "budget":
            self._frame.run.session.note_refusal(work.result.message)
        if not self._is_team:
            step: Step = {
                "member": self._name,
                "path": list(self._frame.path),
                "node": node,
                "status": outcome["status"],
                "input": storable(abridged(brief.input, LONGEST_INPUT)),
                "output": outcome.get("handoff", outcome["result"]),
                "started": self._started.isoformat(),
                "seconds": time.perf_counter() - self._clock,
                "model": work.model,
                **work.spent.usage(),
                "notes": storable(work.notes) + [found["message"] for found in outcome["issues"]],
            }
            if self._attached.artifact is not None:
                step["artifact"] = self._attached.artifact
            if work.exchanges:
                step["exchanges"] = storable(work.exchanges)
            work.steps.append(step)
            _log_step(step, outcome)
            self._announce({"rolegraph": "finished", **self._who, "step": step})
        if brief.role and work.steps:
            served: dict[str, Any] = {"role": brief.role, **self._who, "output": outcome["result"]}
            served |= {"draft": brief.input} if brief.role == "review" else {}
            last = work.steps[-1]
            work.steps[-1] = {**last, "served": [*last.get("served", ()), served]}
        if brief.item is not None:
            for record in (*work.steps, *outcome["issues"]):
                record.setdefault("item", brief.item)
        return outcome

    def _outcome(self) -> Outcome:
        name, given, targets = self._name, self.work.result, self._brief.handoffs
        result, issues = given, [found.copy() for found in self.work.issues]
        if not self._is_team and (failure := reported_failure(given)):
            result = None if given["status"] == "failed" else given
            issues.append(issue(failure.code, name, failure.message))
        elif isinstance(given, Refusal):
            result = None
            issues.append(issue(given.code, name, given.message))
        elif isinstance(given, Handoff):
            result = None
            if targets is None:
                message = f"It says that this is for {given.to!r}. {given.reason}".strip()
                issues.append(issue("out_of_scope", name, message))
            elif given.to not in targets:
                issues.append(issue("bad_output", name, no_such_target(given.to, targets)))
        issues = storable(issues)
        status = status_of(result, issues)
        outcome: Outcome = {"member": name, "status": status, "result": result, "issues": issues}
        if isinstance(given, Handoff):
            outcome["handoff"] = {"to": str(given.to), "reason": str(given.reason)}
            outcome["status"] = "failed" if issues else "success"
        elif isinstance(given, Refusal) and given.to:
            outcome["handoff"] = {"to": given.to, "reason": given.message}
        if self._too_long:
            outcome["too_long"] = True
        if self._attached.images:
            outcome["images"] = self._attached.images
        return outcome


def announcer(frame: Frame) -> Callable[[Any], None]:
    return frame.announce or get_stream_writer()


def _log_step(step: Step, outcome: Outcome) -> None:
    """Messages can quote a user's text, so only their codes are logged."""
    codes = "".join(f", {found['code']}" for found in outcome["issues"])
    name = "/".join([*step["path"], step["member"]])
    level = logging.WARNING if step["status"] == "failed" else logging.INFO
    _log.log(level, "%s: %s in %.2f s%s", name, step["status"], step["seconds"], codes)


def _refusal_for(error: Exception, member: str) -> Refusal:
    if isinstance(error, Blocked):
        return Refusal("blocked", redact(error.reason))
    if isinstance(error, GraphRecursionError):
        return Refusal("round_cap", "Its graph reached the recursion limit without stopping.")
    if not isinstance(error, Fault | exceptions.ModelError):
        return Refusal("error", redact(f"{type(error).__name__}: {error}"))
    # A model that the member's own code calls can fail in the same ways as an agent's.
    fault = diagnose(error)
    if fault.kind in ("fatal", "busy"):
        raise ModelError(redact(f"{member!r} cannot use its model: {fault}")) from None
    has_no_code = fault.kind in ("stale", "rejected", "too_long")
    return Refusal("error" if has_no_code else cast(IssueCode, fault.kind), redact(fault.message))
