"""`Stage`, which adds a review gate or earlier results to one member of a `pipeline`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from ..builder import MemberLike, Reviewer, require_int, require_number


@dataclass(frozen=True)
class Stage:
    member: MemberLike
    _: KW_ONLY
    sees: Sequence[str] = ()
    """Earlier stages whose results an agent is shown, beside that of the stage before it."""
    gate: Reviewer | None = None
    """A reviewer of this stage's result, which can send the work back with a comment."""
    back_to: str | None = None
    """The stage that the gate sends the work back to. By default it is this one."""
    max_rounds: int = 2
    threshold: float = 7

    def __post_init__(self) -> None:
        require_int("max_rounds", self.max_rounds, least=0)
        require_number("threshold", self.threshold, 1, 10)
        if isinstance(self.sees, str):
            object.__setattr__(self, "sees", (self.sees,))
        if self.back_to is not None and self.gate is None:
            raise ValueError("back_to needs a gate to send the work back.")
