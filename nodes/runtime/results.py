"""What a member hands back: its work, or a handoff or a refusal in place of a result."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, get_args

from ...models.usage.budget import Spend
from ...state import Issue, IssueCode, Step


@dataclass(frozen=True)
class Handoff:
    """Return this from a member of a `swarm` to pass the task to the member named `to`."""

    to: str
    reason: str = ""


@dataclass(frozen=True)
class Refusal:
    """Return this from a member to fail its step with an issue code and a message."""

    code: IssueCode
    message: str
    to: str | None = None
    """With the code `out_of_scope`, this names the member who should have the task."""

    def __post_init__(self) -> None:
        if self.code not in get_args(IssueCode):
            raise ValueError(f"A refusal's code is one of {', '.join(get_args(IssueCode))}.")


class Blocked(Exception):
    """Raise this in a guard or a hook to fail the step with the code `blocked` and this reason."""

    def __init__(self, reason: str = "A guard blocked this.") -> None:
        super().__init__(reason)
        self.reason = str(reason)


@dataclass
class Work:
    """What a member did in one step. `Member.perform` fills it in."""

    result: Any = None
    issues: list[Issue] = field(default_factory=list)
    """The issues that a nested graph left open."""
    steps: list[Step] = field(default_factory=list)
    """The steps of the members nested in this one."""
    spent: Spend = field(default_factory=Spend)
    model: str | None = None
    notes: list[str] = field(default_factory=list)
    exchanges: list[dict[str, Any]] = field(default_factory=list)
    """The exact requests and replies, if the run's settings ask for them."""


def no_such_target(name: Any, targets: Collection[str]) -> str:
    valid = f"The choices are {', '.join(targets)}." if targets else "There is nobody to hand to."
    return f"It cannot hand to {name!r}. {valid}"
