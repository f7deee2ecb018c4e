"""Who can hand to whom in a swarm, and where the conversation goes after each visit."""

from collections.abc import Mapping, Sequence
from typing import Any

from typing_extensions import TypedDict

from ...models import Section
from ...state import Outcome, abridged, as_text, has_code
from ..builder import Member, Scope

_LONGEST_NOTE = 1_500


class HandoffRecord(TypedDict):
    """One entry of a swarm's `handoffs` output."""

    by: str
    to: str
    reason: str


def handoff_targets(members: Sequence[Member], given: Any) -> dict[str, dict[str, str]]:
    """Return each member's targets, each with its condition or else its description."""
    described = {member.name: member.description for member in members}
    if given is None:
        given = {name: [other for other in described if other != name] for name in described}
    if not isinstance(given, Mapping):
        raise TypeError("handoffs must be {name: [targets]} or {name: {target: condition}}.")
    targets: dict[str, dict[str, str]] = {name: {} for name in described}
    for name, listed in given.items():
        listed = [listed] if isinstance(listed, str) else listed
        conditions = listed if isinstance(listed, Mapping) else dict.fromkeys(listed)
        for named in (name, *conditions):
            if named not in described:
                raise ValueError(
                    f"handoffs names {named!r}, but the members are {', '.join(described)}."
                )
        if not all(isinstance(when, str | None) for when in conditions.values()):
            raise TypeError("A handoff's condition is text, which the agent is told.")
        targets[name] = {to: when or described[to] for to, when in conditions.items()}
    return targets


def last_to_answer(scope: Scope, names: Sequence[str]) -> str | None:
    answers = [turn for turn in scope.brief.prompt.earlier if turn["speaker"] == "assistant"]
    by, here = answers[-1].get("by", []) if answers else [], list(scope.frame.path)
    name = by[len(here)] if by[: len(here)] == here and len(by) > len(here) else None
    return name if name in names else None


async def ask_in_swarm(
    member: Member, targets: Mapping[str, str], notes: Sequence[str], scope: Scope
) -> Outcome:
    brief = scope.for_result(scope.brief).plus(handoffs=targets, subtask=scope.brief.input)
    if notes:
        brief = brief.plus(Section("So far", tuple(notes), spare="first"))
    outcome = await scope.ask(member, brief.plus(input=brief.prompt.transcript()))
    # This gives a function a second try. An agent has had one already, within its own step.
    if "handoff" in outcome and has_code(outcome["issues"], "bad_output"):
        brief = brief.plus(Section.of("Your handoff was refused", outcome["issues"][-1]["message"]))
        outcome = await scope.ask(member, brief.plus(input=brief.prompt.transcript()))
    return outcome


def tool_notes(member: Member, scope: Scope) -> list[str]:
    """Describe what a member's tools did, so that the next member need not repeat it."""
    inside = [*scope.frame.path, member.name]
    steps = [] if member.is_team else [step for step in scope.steps if step["path"] == inside]
    return [
        abridged(
            f"{member.name} used {s['member']} {as_text(s['input'])}: {as_text(s['output'])}",
            _LONGEST_NOTE,
        )
        for s in steps
        if s["output"] is not None
    ]


def next_handoff(
    visits: Sequence[Outcome], targets: Mapping[str, Mapping[str, str]], first: str
) -> HandoffRecord | None:
    """Return the next handoff, or `None` if there is an answer or nobody is left to try."""
    last = visits[-1]
    by, handoff = last["member"], last.get("handoff")
    if handoff and handoff["to"] in targets[by]:
        return {"by": by, "to": handoff["to"], "reason": handoff["reason"]}
    if last["result"] is not None or has_code(last["issues"], "budget", "needs_info"):
        return None
    failed = {visit["member"] for visit in visits if visit["status"] == "failed"}
    earlier = [*(visit["member"] for visit in reversed(visits)), first]
    if to := next((name for name in earlier if name not in failed), None):
        said = " ".join(found["message"] for found in last["issues"])
        return {
            "by": by,
            "to": to,
            "reason": f"It could not answer, so do not hand to it again: {said}",
        }
    return None
