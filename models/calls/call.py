"""The one way to call a model: from the cache, or else from the first model that answers."""

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config

from ..errors import Fault, ModelError, redact
from ..providers.selection import connect
from ..providers.specs import ModelSpec, model_name, model_prices, model_url
from .records import ModelCall, ModelReply
from .retries import MOST_REQUESTS, RetryLoop
from .session import ModelSession
from .streaming import ANSWER, METERED


async def call_model(call: ModelCall, session: ModelSession, config: RunnableConfig) -> ModelReply:
    """Raises `ModelError` if none of the call's models can be used. Other faults are returned."""
    entry = session.cache.entry_for(call) if session.cache else None
    if entry and (cached := await entry.read()):
        return cached
    metadata = {**config.get("metadata", {}), "member": call.member, METERED: True}
    metadata[ANSWER] = call.gives_answer and ("json" if call.shape else "text")
    config = {**config, "metadata": metadata, "run_name": call.member}
    reply = ModelReply()
    outages: list[str] = []
    for spec in call.models:
        token, model = var_child_runnable_config.set(config), None
        try:
            model = await connect(spec)
            retries = RetryLoop(call, model, model_prices(spec, session.settings), session, reply)
            reply.value, reply.fault = await retries.run(config), None
        except Fault as fault:
            if fault.kind == "fatal":
                outages.append(f"{_describe(spec, model and model.url)}: {fault}")
                reply.notes.append(f"Could not use {outages[-1]}")
                continue
            reply.fault = fault
            if fault.kind in ("budget", "filtered") or reply.bad_replies >= MOST_REQUESTS:
                break
        else:
            if entry:
                await entry.write(reply)
            return reply
        finally:
            var_child_runnable_config.reset(token)
    if reply.fault is None:
        raise ModelError(f"{call.member!r} cannot use {' Nor '.join(outages)}")
    return reply


def _describe(spec: ModelSpec, url: str | None) -> str:
    # A name such as anthropic:claude is not at OpenAI's address, even if it could not be connected.
    url = url or (None if ":" in model_name(spec) else model_url(spec))
    where = f" at {url.partition('?')[0].rstrip('/')}" if url else ""
    return redact(f"model {model_name(spec)!r}{where}")
