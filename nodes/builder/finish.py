"""Ends a graph's run: works out its status, escalates to a person, and saves the turn."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from langgraph.types import Overwrite

from ...state import Issue, Turn, abridged, as_text, has_code, issue, text_of
from ...state.records import status_of
from ..members.person import decide
from ..runtime.member import Scope
from .tool_uses import tool_uses_in

Amend = Callable[[Any, Any], dict[str, Any]]
"""Takes the state and a result that a person wrote, and returns the output keys that change."""

_FOR_A_PERSON = ("round_cap", "no_consensus", "low_confidence")


async def finish_run(
    name: str, ending: dict[str, Any], state: Any, scope: Scope, amend: Amend | None
) -> dict[str, Any]:
    frame, session = scope.frame, scope.frame.run.session
    budget = session.budget
    if scope.settings.escalate:
        ending = ending | await _escalated(ending, state, scope, amend)
    result = ending["result"]
    issues: list[Issue] = list({as_text(found): found for found in ending["issues"]}.values())
    if not frame.outer and not has_code(issues, "budget"):
        if passed := budget.overspend():
            issues.append(issue("budget", name, f"A reply went past its limit: {passed}."))
        elif refusals := [*session.refusals.values()]:
            issues.append(issue("budget", name, refusals[-1]))
    if not frame.outer and (late := budget.out_of_time().message) in session.refusals:
        issues = _as_timeouts(issues, session.refusals.keys() - {late})
    if isinstance(result, str) and not result.strip():
        result = None
    if result is None and not issues:
        issues.append(issue("empty_reply", name, "No member gave a result."))
    ending |= {"result": result, "issues": issues, "status": status_of(result, issues)}
    if not frame.is_member:
        trace = [*state["trace"], *scope.steps]
        if frame.outer:
            frame.outer.steps.extend(trace)
        if frame.checkpointed and (said := answer_turn(ending | {"trace": trace})):
            if uses := tool_uses_in(trace):
                said["tools"] = uses
            ending["history"] = _with_turn(state, said)
    if frame.run.journal and not frame.outer:
        await frame.run.journal.close()
    return ending | {"usage": budget.spent.usage()}


def _as_timeouts(issues: list[Issue], other_refusals: Collection[str]) -> list[Issue]:
    """Patterns stop for the clock as they do for any budget, but callers know it as a timeout."""
    return [
        {**found, "code": "timeout"}
        if found["code"] == "budget" and not found["message"].startswith(tuple(other_refusals))
        else found
        for found in issues
    ]


def answer_turn(output: Mapping[str, Any]) -> Turn | None:
    """Return what the team says to the user: its result, or what it lacked to give one."""
    result, steps = output["result"], [s for s in output["trace"] if not s.get("is_guard")]
    if result is not None:
        text = as_text(result)
        speakers = [step for step in steps if step["output"] == result] or steps
    elif wanted := [found for found in output["issues"] if found["code"] == "needs_info"]:
        text = wanted[-1]["message"]
        speakers = [step for step in steps if step["member"] == wanted[-1]["member"]]
    elif has_code(output["issues"], "no_evidence"):
        # The next question may follow from this one, though the documents had no answer to it.
        text, speakers = apology_for(output["issues"]), []
    else:
        return None
    by = [*speakers[-1]["path"], speakers[-1]["member"]] if speakers else []
    return {"speaker": "assistant", "content": text, "by": by}


def apology_for(issues: Sequence[Issue]) -> str:
    return "I could not answer that. " + " ".join(found["message"] for found in issues[:3])


def _with_turn(state: Any, said: Turn) -> Any:
    history, sent = state["history"], state.get("messages") or state["history"]
    turns = [{"speaker": "user", "content": state["task"]}, said]
    if sent[: len(history)] == history:
        return [*sent[len(history) :], *turns]
    return Overwrite([*sent, *turns])


async def _escalated(
    ending: dict[str, Any], state: Any, scope: Scope, amend: Amend | None
) -> dict[str, Any]:
    issues: list[Issue] = ending["issues"]
    asked = [i for i in issues if i["code"] in _FOR_A_PERSON and not i.get("escalated")]
    if not asked:
        return {}
    task = abridged(text_of(state["task"]), 2_000)
    told = "\n".join(f"- {found['member']}: {found['message']}" for found in issues)
    question = f"{task}\n\nThe team could not settle this:\n{told}"

    def check_edit(result: Any) -> Any:
        if result is None or not as_text(result).strip():
            raise ValueError("The result is empty.")
        return scope.shape.read(result) if scope.shape else result

    decision = await decide(
        "result", question, ending["result"], check_edit, scope, text_is_edit=True
    )
    rest = [found for found in issues if found not in asked]
    if decision["decision"] == "reject" or decision["value"] is None:
        return {"issues": [*rest, *(found | {"escalated": True} for found in asked)]}
    if decision["decision"] == "edit" and amend:
        return amend(state, decision["value"])
    return {"result": decision["value"], "issues": rest}
