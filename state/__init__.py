"""The state that every graph shares, its records, and a run's settings."""

from .content import Content, as_text
from .records import Issue, IssueCode, Outcome, Status, Step, Turn, Usage, issue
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
    "issue",
]
