"""A worker: it takes queued runs of the targets that it was started with."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError
from temporalio.worker import PollerBehaviorSimpleMaximum, Worker

from ...knowledge.search.limits import DocumentLimit, enforcing
from ...models import ModelError, bridge
from ...models.errors import redact
from ...nodes import TeamGraph
from ..execution import execute_run
from ..store import catalogue
from ..store.database import Database
from ..store.status import has_ended
from ..targets import load_team, target_named
from .queue import Queue
from .workflow import ACTIVITY, HEARTBEAT_TIMEOUT, RunWorkflow

_HEARTBEAT = HEARTBEAT_TIMEOUT / 5


async def work(
    queue: Queue,
    targets: Sequence[str],
    *,
    max_runs: int = 16,
    model: str | None = None,
    log: Callable[[str], None] = print,
) -> None:
    """Take runs until cancelled. `max_runs` is for each target, and `model` is the default."""
    teams = {target: load_team(target_named(target)) for target in targets}
    async with queue.runs.connected():
        client = await queue.client()
    workers = [
        Worker(
            client,
            task_queue=queue.task_queue(target),
            workflows=[RunWorkflow],
            activities=[_activity(queue, team, model, log)],
            max_concurrent_activities=max_runs,
            # A cached workflow sticks to its worker, and would wait for it after its death.
            max_cached_workflows=0,
            # Each poll that a stalled worker left open can swallow one try at a run.
            activity_task_poller_behavior=PollerBehaviorSimpleMaximum(1),
            workflow_task_poller_behavior=PollerBehaviorSimpleMaximum(2),
            max_heartbeat_throttle_interval=_HEARTBEAT,
            graceful_shutdown_timeout=timedelta(),
        )
        for target, team in teams.items()
    ]
    log(f"Taking runs of {', '.join(teams)}.")
    await asyncio.gather(*(worker.run() for worker in workers))


def _activity(queue: Queue, team: TeamGraph, model: str | None, log: Callable[[str], None]) -> Any:
    @activity.defn(name=ACTIVITY)
    async def carry_run(order: dict[str, Any]) -> None:
        beating = asyncio.create_task(_beat())
        try:
            async with queue.runs.connected() as database:
                attempt = activity.info().attempt
                run = await bridge.off_loop(lambda: _take(database, order, attempt))
                if run and not has_ended(run, order["settings"]):
                    log(f"{run['id']}: {await _execute(database, run, team, order, model)}")
        except Exception as error:
            # No other worker would do better. The run is kept, to be resumed once that is mended.
            is_final = isinstance(error, ModelError | TypeError | ValueError)
            said = redact(str(error) if is_final else f"{type(error).__name__}: {error}")
            log(f"{order['id']}: stopped. {said}")
            raise ApplicationError(said, non_retryable=is_final) from None
        finally:
            beating.cancel()

    return carry_run


async def _execute(
    database: Database,
    run: Mapping[str, Any],
    team: TeamGraph,
    order: Mapping[str, Any],
    model: str | None,
) -> str:
    settings = ({"model": model} if model else {}) | run["orders"]["settings"]
    # Objects in the caller's context never reach a worker, so the run must not ask for them.
    run = {**run, "orders": run["orders"] | {"settings": settings, "objects": []}}
    with enforcing(DocumentLimit(*limit) for limit in order.get("limits", ())):
        output = await execute_run(database, run, team, order["answers"], order["settings"], None)
    return output["status"]


def _take(database: Database, order: Mapping[str, Any], attempt: int) -> dict[str, Any] | None:
    """Claim the run. Return `None` if a later attempt has it, as after this worker stalled."""
    id, turn = order["id"], order["turn"] + attempt
    catalogue.read(database, id)
    if not catalogue.take_turn(database, id, turn):
        return None
    if not database.claim(id, evict=attempt > 1):
        raise OSError(f"The run {id!r} is held by another process.")
    # The turn is checked again, since this worker may have stalled before its claim.
    return catalogue.read(database, id) if catalogue.take_turn(database, id, turn) else None


async def _beat() -> None:
    with suppress(asyncio.CancelledError):
        while True:
            activity.heartbeat()
            await asyncio.sleep(_HEARTBEAT.total_seconds())
