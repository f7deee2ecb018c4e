"""Puts one model in the place of every other, for tests."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from langchain_core.runnables import Runnable

from ...state.settings import stand_in_name
from ..providers.specs import ModelSpec, model_name

T = TypeVar("T")
ModelT = TypeVar("ModelT", bound=ModelSpec)

_override: ContextVar[ModelSpec | None] = ContextVar("rolegraph_model_override", default=None)


@contextmanager
def override_model(model: ModelT) -> Iterator[ModelT]:
    """Within this `with` block every agent asks `model`, whatever it or its run names.

    It holds at any depth, and for the thread or task that enters the block. No fallback is tried.
    """
    if not isinstance(model, str | Runnable) or model == "":
        raise TypeError(f"A model is a name or a chat model, not {model!r}.")
    with setting(_override, model), setting(stand_in_name, model_name(model)):
        yield model


def models_in_force(named: Sequence[ModelSpec]) -> Sequence[ModelSpec]:
    return named if (model := _override.get()) is None else [model]


@contextmanager
def setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
