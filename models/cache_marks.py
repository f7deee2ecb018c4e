"""Marks the prefixes of a prompt that are worth caching, for providers that cache only if told."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

# Anthropic and Bedrock cache no prefix of under about 1,024 tokens, and allow four marks.
_LEAST_BYTES = 4_000
_MOST_MARKS = 3
_MARK = {"cache_control": {"type": "ephemeral"}}


def text_block(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}


def with_cache_marks(
    before: Sequence[BaseMessage],
    task: list[Any],
    points: Sequence[int],
    after: Sequence[BaseMessage],
) -> list[BaseMessage]:
    """Join the messages. `points` are the indexes of the task's blocks at which a prefix ends.

    A prefix also ends after the system message, the earlier turns, and the last tool's result.
    """
    messages = [*before, HumanMessage(content=task), *after]
    blocks = [_blocks_of(message) for message in messages]
    ends = [0] if before and isinstance(before[0], SystemMessage) else []
    ends += [len(before) - 1] if before else []
    ends += [len(messages) - 1] if any(message.type == "tool" for message in after) else []
    places = {(at, len(blocks[at]) - 1) for at in ends} | {(len(before), at) for at in points}
    size, worth_it = 0, list[tuple[int, int]]()
    for at, content in enumerate(blocks):
        for index, block in enumerate(content):
            size += len(str(block.get("text", block)).encode(errors="replace"))
            if (at, index) in places and size >= _LEAST_BYTES:
                worth_it.append((at, index))
    for at, index in worth_it[-_MOST_MARKS:]:
        blocks[at][index] = blocks[at][index] | _MARK
        messages[at] = messages[at].model_copy(update={"content": blocks[at]})
    return messages


def _blocks_of(message: BaseMessage) -> list[dict[str, Any]]:
    parts = [message.content] if isinstance(message.content, str) else message.content
    return [text_block(part) if isinstance(part, str) else part for part in parts if part]
