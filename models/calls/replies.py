"""Decides whether a reply is complete, and which part of it is the answer."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage, BaseMessage

from ..errors import Fault
from ..usage import tokens

ECHOED = "The reply only repeated the rules in its prompt."
_REASON_KEYS = ("normalized_finish_reason", "finish_reason", "stop_reason", "done_reason")
_WHOLE = {"stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete", "completed"}
_WHOLE |= {"tool_call", "tool_calls", "tool_use", "function_call"}
_FILTERED = {"content_filter", "refusal", "safety", "recitation", "prohibited_content", "sensitive"}
_OUT_OF_ROOM = {"length", "max_tokens", "max_output_tokens", "incomplete"}

_THOUGHT = re.compile(r"\s*<(think|thinking)>.*?(?:</\1>|\Z)", re.DOTALL)
# A chat template can write the opening tag itself, and the reply then holds only the closing one.
_THOUGHT_END = re.compile(r"(?<![`\"'])</think>")

# No real context window is smaller, so a lower count means that the server does not count.
_SMALLEST_WINDOW = 256
# A shorter reply is no echo, because a rule may name the very word to reply with.
_SHORTEST_ECHO = 40
_CLAUSE = re.compile(r"\w[\w ]{5,}")


def extract_answer(
    reply: AIMessage, reply_limit: int | None, *, may_call_tools: bool = False
) -> str:
    """Return the answer without the reasoning before it. Raise a `Fault` if it is incomplete."""
    given = (str(r).lower() for key in _REASON_KEYS if (r := reply.response_metadata.get(key)))
    # Some gateways send the reason in two chunks, which LangChain joins into "stopstop".
    reasons = {re.sub(r"^(.+?)\1+$", r"\1", reason) for reason in given}
    refusal = _refusal(reply)
    if refusal or reasons & _FILTERED:
        raise Fault("filtered", f"The provider declined to answer: {refusal or 'content filter'}")

    answer = strip_thinking(reply.text)
    written = reply.usage_metadata["output_tokens"] if reply.usage_metadata else 0
    if reasons & _OUT_OF_ROOM or (not reasons and written == reply_limit):
        if answer or reply.tool_calls or reply.invalid_tool_calls:
            raise Fault("cut_off", "The reply was cut off at its token limit.", needs_room=True)
        message = "The model used up its token limit before it gave an answer."
        raise Fault("empty_reply", message, needs_room=True)
    if reasons and not reasons & _WHOLE:
        raise Fault("cut_off", f"The reply ended early ({', '.join(sorted(reasons))}).")
    if not answer and not (may_call_tools and (reply.tool_calls or reply.invalid_tool_calls)):
        thought = reply.text.strip() or any(b["type"] == "reasoning" for b in reply.content_blocks)
        if thought or reply.additional_kwargs.get("reasoning_content"):
            raise Fault("empty_reply", "The model gave only reasoning, and no answer after it.")
        raise Fault("empty_reply", "The reply was empty.")
    return answer


def validate_tool_calls(reply: AIMessage, text: str, streamed: Mapping[Any, str]) -> AIMessage:
    """Return the reply with unique call ids. Raise a `Fault` if any arguments are malformed."""
    for arguments in [*streamed.values(), *(c["args"] for c in reply.invalid_tool_calls)]:
        try:
            json.loads(arguments or "{}", strict=False)
        except (ValueError, RecursionError):
            raise Fault(
                "cut_off", "A tool call's arguments are cut off, or are not JSON."
            ) from None
    if reply.invalid_tool_calls:
        raise Fault("bad_output", "A tool call's arguments are not a JSON object.")
    ids = [call["id"] for call in reply.tool_calls]
    if not all(ids) or len(set(ids)) < len(ids):
        ids = [f"call_{uuid4().hex[:24]}" for _ in ids]
    calls = [{**call, "id": id} for call, id in zip(reply.tool_calls, ids, strict=True)]
    # Blocks can hold signed reasoning, which their provider wants back untouched.
    content = text if isinstance(reply.content, str) else reply.content
    return reply.model_copy(update={"content": content, "tool_calls": calls})


def strip_thinking(text: str) -> str:
    while thought := _THOUGHT.match(text):
        text = text[thought.end() :]
    end = _THOUGHT_END.search(text)
    if end and "<think>" not in text[: end.start()] and not text.lstrip().startswith('{"'):
        text = text[end.end() :]
    return text.strip()


def raise_if_prompt_was_dropped(reply: AIMessage, sent: Sequence[BaseMessage]) -> None:
    """Ollama cuts a prompt to its window and answers as if it had read all of it."""
    read = reply.usage_metadata["input_tokens"] if reply.usage_metadata else 0
    if read >= _SMALLEST_WINDOW and read < 0.7 * (least := tokens.at_least(sent)):
        raise Fault(
            "too_long",
            f"The server read only {read:,} tokens of a prompt of over {least:,}. Raise its "
            "context length (in Ollama, OLLAMA_CONTEXT_LENGTH or num_ctx).",
        )


def raise_if_echo(answer: str, rules: Iterable[str]) -> None:
    """A weak model may give back lines of the rules that it was set, which answers nothing."""
    told = {"", *"\n".join(rules).splitlines()}
    if len(answer) >= _SHORTEST_ECHO and all(line.strip() in told for line in answer.splitlines()):
        raise Fault("empty_reply", ECHOED)


def copies_example(answer: str, example: str) -> bool:
    """Check for a clause of the prompt's example, which a weak model can mistake for a fact."""
    return any(clause in answer for clause in _CLAUSE.findall(example))


def _refusal(reply: AIMessage) -> str | None:
    blocks = [block for block in reply.content if isinstance(block, dict)]
    said = [reply.additional_kwargs.get("refusal"), *(block.get("refusal") for block in blocks)]
    return next(filter(None, said), None)
