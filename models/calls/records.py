"""What a member asks of its models, and what comes of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ...state import as_text
from ..errors import Fault
from ..prompt import Prompt
from ..providers.specs import ModelSpec
from ..shapes import Shape
from ..usage.budget import Spend

DEFAULT_REPLY_LIMIT = 4_096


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
    is_hidden: bool = False
    """Whether a hook may change the reply, so that no stream may show it as it comes."""

    @property
    def schemas_as_text(self) -> str:
        """What the model reads beside the messages."""
        return as_text([*self.tools, self.shape and self.shape.schema])


@dataclass
class ModelReply:
    """A whole answer in `value`, or else the `fault` that stood in the way."""

    value: Any = None
    fault: Fault | None = None
    model: str | None = None
    spent: Spend = field(default_factory=Spend)
    notes: list[str] = field(default_factory=list)
    bad_replies: int = 0
    exchanges: list[dict[str, Any]] = field(default_factory=list)
    """Each request and what came back, if the run's settings ask for them."""
