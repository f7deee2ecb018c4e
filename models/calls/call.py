"""The one way to call a model: from the cache, or else from the first model that answers."""

from collections import deque
from dataclasses import replace

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.constants import TAG_NOSTREAM

from ..errors import Fault, ModelError, redact
from ..providers.client import ModelClient
from ..providers.selection import connect
from ..providers.specs import ModelSpec, model_name, model_prices, model_url
from .health import health_of
from .history import fit_history
from .override import models_in_force
from .recording import recorder, replay
from .records import ModelCall, ModelReply
from .request_log import log
from .retries import MOST_REQUESTS, RetryLoop
from .session import ModelSession
from .streaming import ANSWER, METERED


async def call_model(call: ModelCall, session: ModelSession, config: RunnableConfig) -> ModelReply:
    """Raises `ModelError` if none of the call's models can be used. Other faults are returned."""
    if (models := models_in_force(call.models)) is not call.models:
        call = replace(call, models=models)
    if played := replay.get():
        reply = await played.answer(call, session)
        log.info("%s: answered from a recording", call.member)
    else:
        reply = await _cached_or_asked(call, session, config)
    if recording := recorder.get():
        recording.add(call, reply, session)
    return reply


async def _cached_or_asked(
    call: ModelCall, session: ModelSession, config: RunnableConfig
) -> ModelReply:
    entry = session.cache.entry_for(call) if session.cache else None
    if entry and (cached := await entry.read()):
        log.info("%s: answered from the reply cache", call.member)
        return cached
    metadata = {**config.get("metadata", {}), "member": call.member, METERED: True}
    metadata[ANSWER] = call.gives_answer and ("json" if call.shape else "text")
    config = {**config, "metadata": metadata, "run_name": call.member}
    if call.is_hidden:
        config["tags"] = [*config.get("tags", ()), TAG_NOSTREAM]
    token = var_child_runnable_config.set(config)
    try:
        reply = await _ask_in_turn(call, session, config)
    finally:
        var_child_runnable_config.reset(token)
    if entry and reply.fault is None:
        await entry.write(reply)
    return reply


async def _ask_in_turn(
    call: ModelCall, session: ModelSession, config: RunnableConfig
) -> ModelReply:
    """Try each model in order. One that is known to be down goes to the back, as a last resort."""
    reply, outages = ModelReply(), dict[int, str]()
    untried, passed_over = deque(enumerate(call.models)), deque[tuple[int, ModelSpec]]()
    while untried or (passed_over and reply.fault is None):
        (place, spec), model = (untried or passed_over).popleft(), None
        try:
            model = await connect(spec)
            if untried and health_of(model).is_passed_over():
                passed_over.append((place, spec))
                reply.notes.append(f"Passed over {_named(spec, model)}: {health_of(model).outage}")
                continue
            if place:
                log.warning("%s: falling back to %s", call.member, model.name)
            prices = model_prices(spec, session.settings)
            learnt = model.quirks.prompt_ceilings.get(call.reply_limit)
            fitted, notes = fit_history(call, spec, session.settings, learnt)
            reply.notes += notes
            retries = RetryLoop(fitted, model, prices, session, reply, has_fallback=bool(untried))
            reply.value, reply.fault = await retries.run(config), None
            return reply
        except Fault as fault:
            if fault.kind == "fatal":
                if model:
                    health_of(model).note_outage(fault.message)
                outages[place] = f"{_named(spec, model)}: {fault}"
                reply.notes.append(f"Could not use {outages[place]}")
                continue
            reply.fault = fault
            if fault.kind == "budget":
                fault.message = session.note_refusal(fault.message)
            if fault.kind in ("budget", "filtered") or reply.bad_replies >= MOST_REQUESTS:
                break
    if reply.fault is None:
        told = " Nor ".join(outages[place] for place in sorted(outages))
        log.error("%s: none of its models can be used", call.member)
        raise ModelError(f"{call.member!r} cannot use {told}")
    return reply


def _named(spec: ModelSpec, model: ModelClient | None) -> str:
    # A name such as anthropic:claude is not at OpenAI's address, even if it could not be connected.
    url = (model and model.url) or (None if ":" in model_name(spec) else model_url(spec))
    where = f" at {url.partition('?')[0].rstrip('/')}" if url else ""
    return redact(f"model {model_name(spec)!r}{where}")
