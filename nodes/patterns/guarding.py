"""What a guard lets through to its member, and what it lets out of the member's work."""

import re
from collections.abc import Sequence
from typing import Any

from typing_extensions import TypedDict

from ...models import bridge
from ...models.prompt import Prompt
from ...state import Content, Issue, Outcome, Step, Turn, as_text, has_code, text_of
from ..builder import Brief, Member, Scope
from ..runtime.cited import cited_in, with_answer
from ..runtime.redaction import BLOCK_TYPES, STEP_TEXTS, WITHHELD, Redaction

# The run writes these messages itself, and reads them again when it resumes.
_ABOUT_LIMITS = ("budget", "timeout")
_IN_ITS_OWN_WORDS = ("needs_info", "out_of_scope", "low_confidence", "no_evidence")


class Checked(TypedDict):
    """What passed a guard, or `None`, with the issues and the steps that may be shown."""

    value: Any
    issues: list[Issue]
    steps: list[Step]


async def check_input(
    guard: Member, turns: Sequence[Turn], takes_items: bool, scope: Scope
) -> Checked:
    """Put all that the member would read through the guard: input, items and earlier `turns`."""
    brief, checker = scope.brief, _InputChecker(guard, scope)
    is_task = brief.input == text_of(brief.task)
    given = await checker.check(brief.input, brief.task if is_task else None)
    items = brief.items if takes_items and given is not None else None
    items = items and [await checker.check(item) for item in items]
    if given is None or None in (items or ()):
        return {"value": None, "issues": checker.issues, "steps": checker.steps}
    if is_task and not isinstance(brief.task, str) and not _is_blocks(given):
        checker.steps[-1]["notes"].append("The task's images were not returned, nor passed on.")
    earlier = await checker.check_turns(turns) if turns else list(brief.prompt.earlier)
    value = {"input": given, "items": items, "earlier": checker.removed.of_turns(earlier)}
    value["vars"] = checker.removed.of(dict(brief.vars))
    # An earlier turn that is blocked is left out, and does not stop the conversation.
    issues = [found for found in checker.issues if found["code"] != "blocked"]
    return {"value": value, "issues": issues, "steps": checker.steps}


class _InputChecker:
    def __init__(self, guard: Member, scope: Scope) -> None:
        self.issues: list[Issue] = []
        self.steps: list[Step] = []
        self.removed = Redaction()
        self._guard = guard
        self._scope = scope

    async def check(self, given: Any, whole: Content | None = None) -> Any:
        outcome, steps = await _ask(self._guard, _about(given, whole, self._scope), self._scope)
        passed = outcome["result"]
        left = _words_of(WITHHELD if passed is None else passed)
        redaction = await bridge.off_loop(lambda: Redaction.between(given, left))
        if passed is not None:
            await self._keep_out(redaction)
        self.steps += _of_guard(_withheld(steps, None, passed, passed) if redaction else steps)
        self.issues += redaction.of_issues(map(_without_details, outcome["issues"]))
        return passed

    async def check_turns(self, turns: Sequence[Turn]) -> list[Turn]:
        kept: list[Turn] = []
        answers_dropped_turn = False
        for turn in turns:
            if turn["speaker"] == "system":
                kept.append(turn)
                continue
            text, is_reply = text_of(turn["content"]), turn["speaker"] == "assistant"
            skipped = is_reply and answers_dropped_turn
            passed = None if skipped else await self.check(text, turn["content"])
            answers_dropped_turn = passed is None
            if passed is None:
                await self._keep_out(Redaction.between(text, WITHHELD))
            else:
                kept.append({**turn, "content": _as_content(passed)})
        return kept

    async def _keep_out(self, redaction: Redaction) -> None:
        self.removed.add(**redaction.texts)
        # Guards that run side by side, as in a `map_reduce`, have one path but their own inputs.
        frame = self._scope.frame
        await frame.run.redact(redaction, frame.path[:-1] if frame.is_member else frame.path)


def guarded_brief(passed: dict[str, Any], brief: Brief) -> Brief:
    """Make a brief of what passed, with nothing else of the graphs around but their rules."""
    task = _as_content(passed["input"])
    rules = tuple(
        section
        for section in brief.prompt.sections
        if (section.is_rule or section.is_background) and section.parts[0] not in text_of(task)
    )
    prompt = Prompt(task, earlier=tuple(passed["earlier"]), sections=rules)
    given = _words_of(passed["input"])
    return Brief(given, task, prompt, passed["vars"], item=brief.item, items=passed["items"])


async def check_output(member: Member, guard: Member, brief: Brief, scope: Scope) -> Checked:
    """Ask the member, and put its result through the guard."""
    answer, steps = await _ask(member, brief, scope)
    if (given := answer["result"]) is None:
        return await _check_failure(answer, _withheld(steps, brief.input, None, None), guard, scope)
    about = _about(given, None, scope).plus(task=brief.task, draft=given, shape=brief.shape)
    verdict, guard_steps = await _ask(guard, about, scope)
    passed = verdict["result"]
    left = WITHHELD if passed is None else passed
    redaction = await bridge.off_loop(lambda: Redaction.between(given, left))
    issues, cited = answer["issues"], cited_in(steps, given)
    if redaction:
        steps = _withheld(steps, brief.input, given, passed)
        guard_steps = _withheld(guard_steps, None, passed, passed)
    steps = [*steps, *_of_guard(guard_steps)]
    if passed is None or redaction.is_rewrite:
        issues = [_without_message(found) for found in issues]
    else:
        steps = with_answer(steps, redaction.of(cited) | {"result": passed})
    issues = redaction.of_issues(map(_without_details, [*issues, *verdict["issues"]]))
    return {"value": passed, "issues": issues, "steps": steps}


async def _check_failure(
    answer: Outcome, steps: list[Step], guard: Member, scope: Scope
) -> Checked:
    """What a member says as it declines is shown to the user, and so has to pass the guard too."""
    issues: list[Issue] = []
    for found in answer["issues"]:
        if has_code([found], *_IN_ITS_OWN_WORDS):
            verdict, guard_steps = await _ask(guard, _about(found["message"], None, scope), scope)
            steps += _of_guard(_withheld(guard_steps, None, None, None))
            found = found.copy()
            found["message"] = as_text(verdict["result"] or WITHHELD)
        issues.append(_without_details(found))
    return {"value": None, "issues": issues, "steps": steps}


async def _ask(member: Member, brief: Brief, scope: Scope) -> tuple[Outcome, list[Step]]:
    first = len(scope.steps)
    outcome = await scope.ask(member, brief)
    return outcome, scope.steps[first:]


def _about(given: Any, whole: Content | None, scope: Scope) -> Brief:
    """An agent that guards reads only the value, so that its reply is that value and no answer."""
    task = whole or as_text(given)
    return Brief(given, task, Prompt(task), scope.brief.vars, item=scope.brief.item)


def _withheld(steps: Sequence[Step], input: Any, result: Any, passed: Any) -> list[Step]:
    """Keep who ran and what it cost. Of the texts, keep `input`, and show `result` as it passed.

    Drafts and tools' results can hold what was removed in another form, so none is kept.
    """
    shown: list[Any] = []
    for step in steps:
        kept = {key: value for key, value in step.items() if key not in STEP_TEXTS}
        kept["input"] = input if input is not None and step["input"] == input else WITHHELD
        kept["output"] = None if step["output"] is None else WITHHELD
        if passed is not None and step["output"] == result:
            kept["output"] = passed
        shown.append(kept | {"notes": []})
    return shown


def _of_guard(steps: Sequence[Step]) -> list[Step]:
    return [{**step, "is_guard": True} for step in steps]


def _without_details(found: Issue) -> Issue:
    """An exception's message can quote the text, in any form. Its class cannot."""
    if not has_code([found], "error", "bad_output"):
        return found
    kind = re.match(r"\w+: ", found["message"])
    return {**found, "message": f"{kind[0] if kind else ''}{WITHHELD}"}


def _without_message(found: Issue) -> Issue:
    return found if has_code([found], *_ABOUT_LIMITS) else {**found, "message": WITHHELD}


def _is_blocks(value: Any) -> bool:
    is_list = isinstance(value, list) and bool(value)
    return is_list and all(isinstance(b, dict) and b.get("type") in BLOCK_TYPES for b in value)


def _as_content(value: Any) -> Content:
    return value if _is_blocks(value) else as_text(value)


def _words_of(value: Any) -> Any:
    return text_of(value) if _is_blocks(value) else value
