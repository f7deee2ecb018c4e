"""The state that every graph shares, its records, and a run's settings."""

from importlib import import_module
from typing import TYPE_CHECKING

from .content import Content, abridged, as_text, text_of
from .recipe import keeps_recipe
from .records import (
    Issue,
    IssueCode,
    Outcome,
    Status,
    Step,
    StepEvent,
    Turn,
    Usage,
    has_code,
    issue,
    issues_of,
    results_of,
)

if TYPE_CHECKING:
    from .settings import Context, Settings, SettingsDict
    from .team import APPEND_ONLY, GraphInput, Outcomes, TeamInput, TeamOutput, TeamState

__all__ = [
    "APPEND_ONLY",
    "Content",
    "Context",
    "GraphInput",
    "Issue",
    "IssueCode",
    "Outcome",
    "Outcomes",
    "Settings",
    "SettingsDict",
    "Status",
    "Step",
    "StepEvent",
    "TeamInput",
    "TeamOutput",
    "TeamState",
    "Turn",
    "Usage",
    "abridged",
    "as_text",
    "has_code",
    "issue",
    "issues_of",
    "keeps_recipe",
    "results_of",
    "text_of",
]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # These stand on LangGraph, which `knowledge` must not load just to find the home folder.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = ".settings" if name in ("Context", "Settings", "SettingsDict") else ".team"
        return getattr(import_module(module, __name__), name)
