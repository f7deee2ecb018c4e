"""Gives a team that runs inside another run the model or the budget that it was called with."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from ...models.calls.session import ModelSession
from ...models.usage.budget import Budget, Spend
from ...state import Settings
from ...state.settings import LIMITS
from .run import Run


def inner_run(outer: Run, given: Mapping[str, Any]) -> Run:
    """The outer run's budget holds too, and counts all that this one spends."""
    if not given:
        return outer
    run = copy(outer)
    run.settings = Settings.resolve(dict(outer.settings), given)
    own_limits = Settings.resolve({name: given.get(name) for name in LIMITS})
    run.session = _InnerSession(outer.session, run.settings, own_limits)
    return run


class _InnerSession(ModelSession):
    def __init__(self, outer: ModelSession, settings: Settings, own_limits: Settings) -> None:
        vars(self).update(vars(outer))
        self._outer = outer
        self.settings = settings
        self.budget = Budget(own_limits, Spend(), outer.budget)
        self.refusals = {}

    def note_refusal(self, message: str) -> str:
        # What its own budget refuses is for its caller to handle, and no issue of the whole run.
        if not message.startswith(tuple(self.budget.own_refusals)):
            self._outer.note_refusal(message)
        return super().note_refusal(message)

    @property
    def fatal_error(self) -> str | None:
        return self._outer.fatal_error

    @fatal_error.setter
    def fatal_error(self, error: str | None) -> None:  # pyright: ignore[reportIncompatibleVariableOverride]
        self._outer.fatal_error = error
