"""What one call of `start` or `resume` brings, beside the run's input or a person's answer."""

from dataclasses import dataclass, field
from typing import Any

from langchain_core.runnables import RunnableConfig

from ..knowledge.search.limits import DocumentLimit, limits_in_force


@dataclass(frozen=True)
class Caller:
    owner: str | None = None
    context: Any = None
    config: RunnableConfig | None = None
    wants_text: bool = False
    """Whether the answer is streamed as it is written."""
    limits: tuple[DocumentLimit, ...] = field(default_factory=limits_in_force)
    """Those in force at the call. A stream may be read after their `with` block has ended."""

    def __post_init__(self) -> None:
        if self._configured("checkpoint_id") or self._configured("checkpoint_ns"):
            raise ValueError("Runs picks a run's checkpoints itself, so config cannot name one.")

    def thread(self, named: str | None) -> str | None:
        """Return the thread that is named or is in the config. The two must not differ."""
        if (configured := self._configured("thread_id")) is None:
            return named
        if named is not None and named != str(configured):
            raise ValueError(f"The thread is {named!r}, but config has {configured!r}.")
        return str(configured)

    def _configured(self, key: str) -> Any:
        return (self.config or {}).get("configurable", {}).get(key)
