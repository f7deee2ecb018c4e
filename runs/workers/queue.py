"""Hands runs to workers, through Temporal. What a run holds stays in PostgreSQL."""

from typing import Any

from ...knowledge.search.limits import limits_in_force
from ...models import bridge
from ...state import Context
from ...state.extras import needs_extra
from ...state.team import FullInput
from ..manager import Runs
from ..store import catalogue
from ..store.status import has_ended
from ..submission import given_settings, match_answers, new_run
from ..targets import target_named

TRIES_IN_A_SUBMISSION = 1_000


class Queue:
    """Queues runs for workers. `temporal` is a `host:port`, by default `TEMPORAL_ADDRESS`."""

    def __init__(self, runs: Runs, temporal: str | None = None, *, name: str = "rolegraph") -> None:
        needs_extra("worker", "temporalio")
        if not runs.is_postgres:
            raise ValueError(
                "Workers share a store: give --store or ROLEGRAPH_STORE a postgresql:// URL."
            )
        from .connection import connection_options

        self.runs = runs
        self.name = name
        self._options = connection_options(temporal)
        self._client: Any = None

    async def submit(
        self, target: str, input: FullInput, *, id: str | None = None, context: Context = None
    ) -> str:
        """Queue a run for any worker that was started with this target, spelt the same."""
        await self.client()
        id = catalogue.new_id() if id is None else id
        fields = new_run(target_named(target), input, context)
        fields["orders"] |= {"queue": self.name, "temporal": self._options["target_host"]}
        async with self.runs.connected() as database:
            await bridge.off_loop(lambda: catalogue.add(database, id, status="queued", **fields))
        await self.resume(id)
        return id

    async def resume(self, id: str, answer: Any = None, *, context: Context = None) -> None:
        """Queue a run again, after a pause or a fault."""
        from temporalio.exceptions import WorkflowAlreadyStartedError

        from .workflow import RunWorkflow

        async with self.runs.connected() as database:
            run = await bridge.off_loop(lambda: catalogue.read(database, id))
            answers = match_answers(run, answer)
            if has_ended(run, context):
                return
            turn = (run["turn"] // TRIES_IN_A_SUBMISSION + 1) * TRIES_IN_A_SUBMISSION
            order = {
                "id": id,
                "turn": turn,
                "answers": answers,
                "settings": given_settings(context),
                "limits": [list(limit) for limit in limits_in_force()],
            }
            client, queue = await self.client(), self.task_queue(run["target"]["name"])
            try:
                await client.start_workflow(
                    RunWorkflow.run, order, id=self._workflow(id), task_queue=queue
                )
            except WorkflowAlreadyStartedError:
                raise ValueError(
                    f"The run {id!r} is still going, or waiting for a worker."
                ) from None
            await bridge.off_loop(lambda: catalogue.note_queued(database, id, turn))

    async def wait(self, id: str) -> dict[str, Any]:
        """Wait until the run has ended, paused or stopped, and return it as `Runs.get` does."""
        from temporalio.client import WorkflowFailureError

        from .workflow import cause_of

        try:
            await (await self.client()).get_workflow_handle(self._workflow(id)).result()
        except WorkflowFailureError as error:
            run = await bridge.off_loop(lambda: self.runs.get(id))
            return run | {"status": "stopped", "error": cause_of(error)}
        return await bridge.off_loop(lambda: self.runs.get(id))

    async def client(self) -> Any:
        from .connection import connect

        if self._client is None:
            self._client = await connect(self._options)
        return self._client

    def task_queue(self, target: str) -> str:
        """Each target has its own queue, so that a worker is offered only what it can run."""
        return f"{self.name}/{target}"

    def _workflow(self, id: str) -> str:
        return f"{self.name}/{id}"
