"""What one request asks for, beside its messages."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..shapes import Shape


@dataclass
class RequestOptions:
    reply_limit: int
    temperature: float | None
    shape: Shape | None
    timeout: float
    may_stream: bool
    tools: Sequence[dict[str, Any]]
    used: set[str] = field(default_factory=set)
    """The names of the options that were sent, any of which the endpoint may refuse."""
