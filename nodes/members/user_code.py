"""The surroundings in which a user's function or graph runs."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import merge_configs, var_child_runnable_config

from ...models.calls.streaming import METERED
from ...models.calls.usage_callback import UsageCallback
from ..runtime.member import Scope
from ..runtime.results import Work
from .attempts import place_of

DEFAULT_RECURSION_LIMIT = 1_000


@asynccontextmanager
async def user_code(
    name: str, scope: Scope, work: Work, *, recursion_limit: int | None = None
) -> AsyncIterator[RunnableConfig]:
    """Run a user's code so that its model calls count in the run, and its graphs' loops end."""
    outer, run = scope.frame, scope.frame.run
    frame = outer.child(name)
    frame.in_function, frame.code_place = True, place_of(scope)
    usage_callback = UsageCallback(run.session)
    metadata = {"member": name, METERED: id(usage_callback)}
    config = frame.attach_to(
        merge_configs(scope.config, {"callbacks": [usage_callback], "metadata": metadata}),
        recursion_limit=run.recursion_limit or recursion_limit or DEFAULT_RECURSION_LIMIT,
    )
    token = var_child_runnable_config.set(config)
    try:
        # Nested functions take no slot, or the code that waits for them could starve them.
        async with nullcontext() if outer.in_function else run.function_slots:
            yield config
    finally:
        var_child_runnable_config.reset(token)
        work.steps += frame.steps
        work.spent, work.model = work.spent.plus(await usage_callback.close()), usage_callback.model
