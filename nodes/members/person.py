"""A person as a member. The run pauses through LangGraph's `interrupt` until they answer."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from langgraph.types import interrupt

from ...models import Fault, Section
from ...models.prompt import Prompt
from ...state.content import storable
from ..runtime.brief import Brief
from ..runtime.member import Member, Scope
from ..runtime.results import Handoff, Work
from .decisions import decision_shape


class Person(Member):
    """A human in the loop, in any role. The run pauses until `Command(resume=answer)` is sent."""

    def __init__(self, name: str = "person", *, description: str = "A person.") -> None:
        self.name = name
        self.description = description

    async def perform(self, brief: Brief, scope: Scope, work: Work) -> None:
        shape = brief.shape
        shown = tuple(section for section in brief.prompt.sections if not section.is_rule)
        asked = {
            "member": self.name,
            "kind": shape.name if shape else "answer",
            "question": replace(brief.prompt, sections=shown).transcript(),
            "input": storable(brief.input),
            "hint": (shape.hint or shape.instruction) if shape else "",
        }
        answer = interrupt(asked)
        # An answer that is not understood is asked for again, so that a typo cannot fail the run.
        while True:
            try:
                work.result = _understood(answer, brief)
                return
            except (Fault, ValueError) as problem:
                answer = interrupt(asked | {"problem": str(problem)})


def _understood(answer: Any, brief: Brief) -> Any:
    if isinstance(answer, str) and not (answer := answer.strip()):
        raise ValueError("The answer is empty.")
    if brief.handoffs and isinstance(answer, str) and answer in brief.handoffs:
        return Handoff(answer)
    if brief.shape is None:
        return answer
    typed = brief.shape.typed
    if typed and type(answer) in (int, float):
        # A number that is not the role's data is read as if it had been typed, as a score is.
        with suppress(Fault):
            return brief.shape.read(answer)
        answer = str(answer)
    return brief.shape.read(typed(answer) if typed and isinstance(answer, str) else answer)


async def decide(
    kind: str,
    question: str,
    value: Any,
    check_edit: Callable[[Any], Any],
    scope: Scope,
    *,
    text_is_edit: bool = False,
) -> dict[str, Any]:
    """Ask a person to approve, edit or reject `value`. Return `decision`, `value` and `comment`."""
    shown = () if value is None else (Section.of(kind.capitalize(), value),)
    shape = decision_shape(kind, value, check_edit, text_is_edit=text_is_edit)
    brief = Brief(value, question, Prompt(question, sections=shown), shape=shape)
    return (await scope.ask(Person(), brief))["result"]


def describe_pause(asked: Any) -> str:
    """Return a pause's question as text. A user's function can pause with any value."""
    if not (isinstance(asked, dict) and {"member", "question", "hint"} <= asked.keys()):
        return str(asked)
    lines = [f"For {asked['member']}:", asked["question"], asked.get("problem"), asked["hint"]]
    return "\n\n".join(filter(None, lines))
