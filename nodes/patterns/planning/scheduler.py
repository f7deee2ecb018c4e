"""Carries out a plan, starting each step the moment that the steps it waits for are done."""

from collections.abc import Mapping
from concurrent.futures import Future
from functools import partial
from typing import Any

from ....models import Section
from ....state import Outcome
from ...builder import Member, Scope
from .plans import Plan, PlannedStep, make_worker

Attempt = dict[str, Any]
"""A planned `step` and its `outcome`, which is `None` if a step that it waited for failed."""


async def execute_plan(
    plan: Plan, workers: Mapping[str, Member], finished: Mapping[str, Attempt], scope: Scope
) -> list[Attempt]:
    """Run the steps as tasks of one node. As nodes, each would wait for the slowest beside it."""
    workers = workers or {role["name"]: make_worker(role) for role in plan["roles"]}
    started: dict[str, Future[Any]] = {}

    async def attempt(step: PlannedStep, scope: Scope) -> Attempt:
        results: dict[str, Any] = {}
        for id in step["after"]:
            earlier = await scope.after(started[id]) if id in started else finished[id]
            if (result := result_in(earlier)) is None:
                return {"step": step, "outcome": None}
            results[id] = result
        shown = [Section.of(f"Result of step {id}", result) for id, result in results.items()]
        text = "\n\n".join([step["task"], *map(str, shown)])
        brief = scope.brief.plus(*shown, Section.of("Your step", step["task"]), input=text)
        brief = brief.plus(results={**brief.results, **results})
        return {"step": step, "outcome": await scope.ask(workers[step["worker"]], brief)}

    for step in plan["steps"]:
        # A new plan often repeats what has been done, which must not be paid for again.
        repeated = step["id"] in finished and finished[step["id"]]["step"] == step
        if not repeated or any(id in started for id in step["after"]):
            worker = workers[step["worker"]]
            started[step["id"]] = scope.start(worker.name, partial(attempt, step), asks=worker)
    return await scope.join(list(started.values()))


def result_in(attempt: Attempt) -> Any:
    outcome: Outcome | None = attempt["outcome"]
    return None if outcome is None else outcome["result"]
