"""What a member asks of its models, and what comes of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import Fault
from ..prompt import Prompt
from ..providers.specs import ModelSpec
from ..shapes import Shape
from ..usage.budget import Spend


@dataclass(frozen=True)
class ModelCall:
    member: str
    models: Sequence[ModelSpec]
    """The model to ask, and then its fallbacks."""
    prompt: Prompt
    shape: Shape | None = None
    temperature: float | None = None
    reply_limit: int | None = None
    tools: Sequence[dict[str, Any]] = ()
    """In OpenAI's form. A reply that calls any has its `AIMessage` for a value."""
    gives_answer: bool = False
    """Its text is the run's result, so a reader can be shown it as it comes."""


@dataclass
class ModelReply:
    """A whole answer in `value`, or else the `fault` that stood in the way."""

    value: Any = None
    fault: Fault | None = None
    model: str | None = None
    spent: Spend = field(default_factory=Spend)
    notes: list[str] = field(default_factory=list)
    bad_replies: int = 0
