"""An orchestrator's plan: its prompt, its schema and its validation."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict

from ....models import Section, Shape
from ....state import Outcome, has_code
from ...agent import Agent
from ...builder import TEXT, Brief, Member, Scope
from ...roles.chooser import describe_members


class PlannedStep(TypedDict):
    id: str
    worker: str
    task: str
    after: list[str]


class Plan(TypedDict):
    steps: list[PlannedStep]
    """Each step comes after the steps that it waits for."""
    roles: list[dict[str, str]]
    review: bool | None


class _Loose(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Step(_Loose):
    id: str = Field(min_length=1)
    worker: str
    task: str = Field(pattern=r"\S")
    after: list[str] | None = None


class _Role(_Loose):
    name: str = Field(pattern=r"\S")
    instructions: str


class _Plan(_Loose):
    steps: list[_Step] = Field(min_length=1)
    roles: list[_Role] = []
    review: bool | None = None


def default_orchestrator() -> Agent:
    return Agent("planner", "You split a task into steps for a team. You do not do it yourself.")


def how_to_plan(workers: Sequence[Member], max_steps: int) -> list[Section]:
    roles = "First describe the roles that are needed, and use their names as workers.\n"
    rules = (
        f"{'' if workers else roles}Use as few steps as will do, and {max_steps} at most. "
        "Give each a short id, a worker, and a task that says all that its worker must know. "
        "In `after` list the ids of the earlier steps whose results it needs, or give [] if it "
        "needs none: such steps run at once. "
        "Set `review` to true only if a mistake in the final result would be costly."
    )
    asked = Section.rule("How to plan", rules)
    return [describe_members("Workers", workers), asked] if workers else [asked]


def plan_shape(workers: Sequence[str], max_steps: int, done: Collection[str] = ()) -> Shape:
    """Return a plan's shape. With no `workers`, the plan must describe roles of its own."""
    worker = TEXT | ({"enum": list(workers)} if workers else {})
    step = {
        "id": TEXT,
        "worker": worker,
        "task": TEXT,
        "after": {"type": "array", "items": TEXT, "maxItems": max_steps},
    }
    fields = {"steps": _list_of(step, max_steps), "review": {"type": "boolean"}}
    if not workers:
        fields = {"roles": _list_of({"name": TEXT, "instructions": TEXT}, max_steps), **fields}
    shape = Shape.with_fields(
        "plan", lambda given: _checked(given, workers, max_steps, done), **fields
    )
    return replace(shape, corrected=False)


async def ask_and_correct(member: Member, brief: Brief, scope: Scope) -> Outcome:
    """Ask a member of any kind, and ask once more if its result is malformed."""
    outcome = await scope.ask(member, brief)
    if outcome["result"] is not None or not has_code(outcome["issues"], "bad_output"):
        return outcome
    faults = "\n".join(found["message"] for found in outcome["issues"])
    return await scope.ask(member, brief.plus(Section.of("Your last try was refused", faults)))


def make_worker(role: Mapping[str, str]) -> Agent:
    # A model wrote these instructions, so they must not read the run's vars.
    return Agent(role["name"], role["instructions"].replace("{{", "{ {"))


def _list_of(fields: dict[str, Any], most: int) -> dict[str, Any]:
    entry = {"type": "object", "properties": fields}
    return {"type": "array", "items": entry, "minItems": 1, "maxItems": most}


def _checked(given: Any, workers: Sequence[str], max_steps: int, done: Collection[str]) -> Plan:
    plan = _Plan.model_validate({"steps": given} if isinstance(given, list) else given)
    roles = [] if workers else [role.model_dump() for role in plan.roles]
    names = workers or [role["name"] for role in roles]
    steps = {step.id: step for step in plan.steps}
    if len(plan.steps) > max_steps:
        raise ValueError(f"It has {len(plan.steps)} steps, and may have {max_steps}.")
    if len(steps) < len(plan.steps):
        raise ValueError("Two steps have the same id.")
    for step in plan.steps:
        if step.worker not in names:
            valid = ", ".join(names) or "those described in `roles`"
            raise ValueError(f"There is no worker {step.worker!r}. The workers are {valid}.")
        if unknown := [other for other in step.after or () if other not in {*steps, *done}]:
            valid = ", ".join([*done, *steps])
            raise ValueError(f"Step {step.id} waits for {unknown[0]!r}, but the steps are {valid}.")
    ordered: list[PlannedStep] = [
        {"id": s.id, "worker": s.worker, "task": s.task, "after": s.after or []}
        for s in _in_order(steps)
    ]
    return {"steps": ordered, "roles": roles, "review": plan.review}


def _in_order(steps: dict[str, _Step]) -> list[_Step]:
    """Keep the given order, unless a step comes before one that it waits for."""
    position = {id: at for at, id in enumerate(steps)}
    waits = {id: [other for other in s.after or () if other in steps] for id, s in steps.items()}
    if all(position[other] < position[id] for id in steps for other in waits[id]):
        return list(steps.values())
    try:
        return [steps[id] for id in TopologicalSorter(waits).static_order()]
    except CycleError as error:
        raise ValueError(f"These steps wait in a cycle: {', '.join(error.args[1])}.") from None
