"""Reaches the chat models inside what `bind`, `with_retry` and `with_fallbacks` return."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import Runnable, RunnableConfig, RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.runnables.retry import RunnableRetry


class Bound(NamedTuple):
    """A chat model, and the keywords that it is called with."""

    chat: Any
    keywords: Mapping[str, Any]

    def setting(self, name: str) -> Any:
        return self.keywords.get(name, getattr(self.chat, name, None))


def chats_in(model: Any, keywords: Mapping[str, Any] | None = None) -> Iterator[Bound]:
    """Yield the chat models in the order in which they would be tried."""
    keywords = keywords or {}
    if isinstance(model, RunnableWithFallbacks):
        for alternative in model.runnables:
            yield from chats_in(alternative, keywords)
    elif isinstance(model, RunnableBindingBase):
        yield from chats_in(model.bound, {**model.kwargs, **keywords})
    else:
        yield Bound(model, keywords)


def first_chat(model: Any) -> Bound:
    return next(chats_in(model))


def has_retries(model: Any) -> bool:
    if isinstance(model, RunnableRetry) and model.max_attempt_number > 1:
        return True
    if isinstance(model, RunnableWithFallbacks):
        return has_retries(model.runnable)
    return isinstance(model, RunnableBindingBase) and has_retries(model.bound)


def rebuilt(
    model: Any, change: Callable[[Bound], Bound], keywords: Mapping[str, Any] | None = None
) -> Runnable:
    """Return the same wrappers round changed models. Each model gets keywords of its own."""
    keywords = keywords or {}
    if isinstance(model, RunnableWithFallbacks):
        first, *others = (rebuilt(one, change, keywords) for one in model.runnables)
        return model.model_copy(update={"runnable": first, "fallbacks": others})
    if isinstance(model, RunnableBindingBase):
        inner = rebuilt(model.bound, change, {**model.kwargs, **keywords})
        return model.model_copy(update={"bound": inner, "kwargs": {}})
    return _Prepared(change(Bound(model, keywords)))


class FirstHandler(BaseCallbackHandler):
    """A handler that must see each of a model's events before any other handler does."""


def in_order(config: RunnableConfig | None) -> RunnableConfig | None:
    callbacks: Any = (config or {}).get("callbacks") or []
    for name in ("handlers", "inheritable_handlers"):
        handlers = getattr(callbacks, name, callbacks)
        if any(isinstance(handler, FirstHandler) for handler in handlers[1:]):
            handlers.sort(key=lambda handler: not isinstance(handler, FirstHandler))
    return config


class _Prepared(Runnable):
    """Stands for `bind`, which would shuffle the handlers as it merges configs."""

    def __init__(self, model: Bound) -> None:
        self._model = model

    def invoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Any:
        return self._model.chat.invoke(input, in_order(config), **self._model.keywords)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Any:
        return await self._model.chat.ainvoke(input, in_order(config), **self._model.keywords)
