"""The Temporal workflow: one activity carries the run, and is tried again if it goes quiet."""

from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.common import RetryPolicy

ACTIVITY = "carry_run"
HEARTBEAT_TIMEOUT = timedelta(seconds=10)
# A run that kills every worker that takes it must not go round for ever.
_MOST_TRIES = 10


@workflow.defn(name="rolegraph.run", sandboxed=False)
class RunWorkflow:
    @workflow.run
    async def run(self, order: dict[str, Any]) -> None:
        await workflow.execute_activity(
            ACTIVITY,
            order,
            start_to_close_timeout=timedelta(days=30),
            heartbeat_timeout=HEARTBEAT_TIMEOUT,
            retry_policy=RetryPolicy(
                maximum_interval=timedelta(seconds=10), maximum_attempts=_MOST_TRIES
            ),
        )
