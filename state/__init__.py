"""The state that every graph shares, its records, and a run's settings."""

from importlib import import_module
from typing import TYPE_CHECKING

from .content import Content, as_text
from .records import (
    Issue,
    IssueCode,
    Outcome,
    Status,
    Step,
    Turn,
    Usage,
    has_code,
    issue,
    issues_of,
    results_of,
)

if TYPE_CHECKING:
    from .settings import Settings
    from .team import APPEND_ONLY, Outcomes, TeamInput, TeamOutput, TeamState

__all__ = [
    "APPEND_ONLY",
    "Content",
    "Issue",
    "IssueCode",
    "Outcome",
    "Outcomes",
    "Settings",
    "Status",
    "Step",
    "TeamInput",
    "TeamOutput",
    "TeamState",
    "Turn",
    "Usage",
    "as_text",
    "has_code",
    "issue",
    "issues_of",
    "results_of",
]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # These stand on LangGraph, which `knowledge` must not load just to find the home folder.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(
            import_module(".settings" if name == "Settings" else ".team", __name__), name
        )
