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
    """The tools in OpenAI's form. If the reply calls any, its value is the `AIMessage`."""
    gives_answer: bool = False
    """Whether the reply's text is the run's result, and so can be streamed to the reader."""


@dataclass
class ModelReply:
    """A whole answer in `value`, or else the `fault` that stood in the way."""

    value: Any = None
    fault: Fault | None = None
    model: str | None = None
    spent: Spend = field(default_factory=Spend)
    notes: list[str] = field(default_factory=list)
    bad_replies: int = 0
