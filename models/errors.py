"""The errors of model calls, and the removal of API keys from their messages."""

import os
import re
from dataclasses import dataclass
from typing import Literal

from langchain_core import exceptions

FaultKind = Literal[
    "fatal",  # No request to this model can work.
    "busy",  # The same request may work later.
    "stale",  # The client reused a connection of an event loop that has closed.
    "rejected",  # The request may work with an option changed.
    "too_long",
    "budget",
    "timeout",
    "empty_reply",
    "cut_off",
    "filtered",
    "bad_output",
    "error",
]

_CREDENTIALS = re.compile(r"\bsk-[\w*-]{6,}|(?<=Bearer )\S+|(?<=://)[^/@\s]+(?=@)")
_KEY_VARIABLES = (
    "ANTHROPIC_API_KEY",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AZURE_OPENAI_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "OLLAMA_API_KEY",
    "OPENAI_API_KEY",
)
# Local servers take any word as a key, and blanking such a word would garble messages.
_SHORTEST_SECRET = 8


class ModelError(exceptions.ModelError):
    """A model cannot be used at all, as with a bad key. A checkpointed run can resume later."""


@dataclass(eq=False)
class Fault(Exception):
    """A request gave nothing usable, or a result does not fit its `Shape`."""

    kind: FaultKind
    message: str
    retry_after: float | None = None
    needs_room: bool = False
    """The reply ran into its token limit."""
    lost: bool = False
    """The provider may have done, and billed, work that was never reported."""
    status: int | None = None
    """The HTTP status of the provider's refusal."""
    param: str | None = None
    """The field of the request that the provider named as the cause."""

    def __str__(self) -> str:
        return self.message


def redact(text: str, *secrets: str) -> str:
    """Remove the known keys, and anything that looks like a key or a password."""
    return _CREDENTIALS.sub("***", without_keys(text, *secrets))


def without_keys(text: str, *secrets: str) -> str:
    for secret in (*secrets, *(os.environ.get(name, "").strip() for name in _KEY_VARIABLES)):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "***")
    return text
