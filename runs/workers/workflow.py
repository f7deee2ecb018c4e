"""The Temporal workflow: one activity carries the run, and is tried again if it goes quiet."""

from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, TimeoutError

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


def cause_of(failure: BaseException) -> str:
    """Say why a workflow failed. Temporal wraps the worker's error in two of its own."""
    cause = failure.__cause__ or failure
    if isinstance(cause, ActivityError):
        cause = cause.__cause__ or cause
    if isinstance(cause, TimeoutError):
        return f"Its worker died or went silent, on the last of {_MOST_TRIES} tries."
    return str(cause)
