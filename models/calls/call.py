"""The one way to call a model: from the cache, or from the first of its models that answers."""

from functools import partial

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config

from ..errors import Fault, ModelError, redacted
from ..providers.client import ModelSpec, connect, name_of, url_of
from .exchange import Call, Reply
from .retries import MOST_REQUESTS, Attempts
from .session import Account
from .streaming import ANSWER, METERED


async def call_model(call: Call, account: Account, config: RunnableConfig) -> Reply:
    """Raises `ModelError` only if none of the models can be used at all."""
    metadata = {**config.get("metadata", {}), "member": call.member, METERED: True}
    metadata[ANSWER] = call.gives_answer and ("among moves" if call.shape else "text")
    config = {**config, "metadata": metadata, "run_name": call.member}
    token = var_child_runnable_config.set(config)
    try:
        ask = partial(_first_that_answers, call, account, config)
        return await (account.cache.reply_to(call, ask) if account.cache else ask())
    finally:
        var_child_runnable_config.reset(token)


async def _first_that_answers(call: Call, account: Account, config: RunnableConfig) -> Reply:
    reply = Reply()
    outages: list[str] = []
    for spec in call.models:
        try:
            attempts = Attempts(call, spec, await connect(spec), account, reply)
            reply.value, reply.fault = await attempts.until_usable(config), None
            return reply
        except Fault as fault:
            if fault.kind == "fatal":
                outages.append(f"{_described(spec)}: {fault}")
                reply.notes.append(f"Could not use {outages[-1]}")
                continue
            reply.fault = fault
            if fault.kind in ("budget", "filtered") or reply.bad_replies >= MOST_REQUESTS:
                break
    if reply.fault is None:
        raise ModelError(f"{call.member!r} cannot use {' Nor '.join(outages)}")
    return reply


def _described(spec: ModelSpec) -> str:
    url = (url_of(spec) or "").partition("?")[0]
    return redacted(f"model {name_of(spec)!r}{f' at {url}' if url else ''}")
