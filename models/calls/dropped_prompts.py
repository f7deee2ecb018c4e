"""Notices a server that cuts a prompt to its window, and answers as if it had read all of it."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from ..errors import Fault
from ..usage import tokens

_COUNTED = "rolegraph_counted"
# No real context window is smaller, so a lower count means that the server does not count.
_SMALLEST_WINDOW = 256
_SURELY_READ = 0.7
_LEAST_GROWTH = 32


class PromptDropped(Fault):
    """The server said nothing, so its window is known only from the prompts that it read whole."""


def raise_if_prompt_was_dropped(reply: AIMessage, sent: Sequence[BaseMessage]) -> None:
    read = _tokens_read(reply)
    if read < _SMALLEST_WINDOW:
        return
    least, grown = tokens.at_least(sent), _least_after_turn(sent)
    if read < max(_SURELY_READ * least, grown):
        raise PromptDropped(
            "too_long",
            f"The server read only {read:,} tokens of a prompt of over {max(least, grown):,}. "
            "Raise its context length (in Ollama, OLLAMA_CONTEXT_LENGTH or num_ctx).",
        )


def count_of(reply: AIMessage, sent: Sequence[BaseMessage]) -> dict[str, Any]:
    """Return what a reply that calls tools must carry, for the next turn to be checked against."""
    read, least = _tokens_read(reply), tokens.at_least(sent)
    # A server that gives one count for every prompt would seem to drop each longer one.
    is_plausible = _SURELY_READ * least <= read <= tokens.at_most(sent) + 2 * _SMALLEST_WINDOW
    return {_COUNTED: [read, least]} if read and is_plausible else {}


def _least_after_turn(sent: Sequence[BaseMessage]) -> int:
    """In a tool loop the prompt only grows, so the loss of even its first messages shows."""
    turns = [at for at, message in enumerate(sent) if isinstance(message, AIMessage)]
    if not (turns and isinstance(sent[-1], ToolMessage)):
        return 0
    read, least = sent[turns[-1]].response_metadata.get(_COUNTED, (0, None))
    growth = int(_SURELY_READ * tokens.at_least(sent[turns[-1] + 1 :]))
    is_unchanged = least == tokens.at_least(sent[: turns[-1]])
    return read + growth if is_unchanged and growth >= _LEAST_GROWTH else 0


def _tokens_read(reply: AIMessage) -> int:
    return reply.usage_metadata["input_tokens"] if reply.usage_metadata else 0
