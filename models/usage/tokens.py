"""Token counts without a tokenizer, which would have to be downloaded and fit only one model."""

import re
from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage

from ...state import as_text

_TEMPLATE_TOKENS = 8
# Some chat templates put a system prompt of their own before the messages.
_PREAMBLE_TOKENS = 32
_TYPICAL_MEDIA_TOKENS = 1_000
_MOST_MEDIA_TOKENS = 4_000
_AT_LEAST_A_TOKEN = re.compile(r"[A-Za-z0-9]{1,8}|[\u3040-\u9fff]{1,2}")
_WORD = re.compile(r" [A-Za-z][a-z]{1,15}\b")


def typical(messages: Sequence[BaseMessage], extra: str = "") -> int:
    text, media = _contents(messages)
    return _typical(text + extra) + 4 * len(messages) + media * _TYPICAL_MEDIA_TOKENS


def typical_in_reply(reply: AIMessage) -> int:
    return _typical(_contents([reply])[0])


def at_most(messages: Sequence[BaseMessage], extra: str = "") -> int:
    """Return an upper bound. No tokenizer makes more than one token of a byte."""
    text, media = _contents(messages)
    framing = _PREAMBLE_TOKENS + _TEMPLATE_TOKENS * len(messages)
    return _size(text + extra) + framing + media * _MOST_MEDIA_TOKENS


def prose_discount(messages: Sequence[BaseMessage]) -> int:
    """Return how far `at_most` can be lowered, since words take under a token for two letters."""
    return sum(map(len, _WORD.findall(_contents(messages)[0]))) // 2


def at_least(messages: Sequence[BaseMessage]) -> int:
    return len(_AT_LEAST_A_TOKEN.findall(_contents(messages)[0]))


def _typical(text: str) -> int:
    """About four bytes to a token holds for both English and Chinese."""
    return -(-_size(text) // 4)


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _contents(messages: Sequence[BaseMessage]) -> tuple[str, int]:
    """Return all the text that a model reads, and the number of images and files."""
    texts: list[str] = []
    media = 0
    for message in messages:
        texts.append(message.text)
        if isinstance(message, AIMessage):
            texts.extend(map(as_text, message.tool_calls))
            texts.append(message.additional_kwargs.get("reasoning_content") or "")
        elif not isinstance(message.content, str):
            media += sum(isinstance(b, dict) and b["type"] != "text" for b in message.content)
    return "".join(texts), media
