"""Decides whether a reply is complete, and which part of it is the answer."""

import re
from collections.abc import Iterable

from langchain_core.messages import AIMessage

from ..errors import Fault
from .thinking import strip_thinking

ECHOED = "The reply only repeated the rules in its prompt."
_REASON_KEYS = (
    "normalized_finish_reason",
    "finish_reason",
    "stop_reason",
    "stopReason",
    "done_reason",
)
_WHOLE = {"stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete", "completed"}
_WHOLE |= {"tool_call", "tool_calls", "tool_use", "function_call"}
_FILTERED = {"content_filter", "refusal", "safety", "recitation", "prohibited_content", "sensitive"}
_FILTERED |= {"content_filtered", "guardrail_intervened", "blocklist", "spii"}
_OUT_OF_ROOM = {"length", "max_tokens", "max_output_tokens", "incomplete"}

# A shorter reply is no echo, because a rule may name the very word to reply with.
_SHORTEST_ECHO = 40
_CLAUSE = re.compile(r"\w[\w ]{5,}")


def extract_answer(
    reply: AIMessage,
    reply_limit: int | None,
    *,
    may_call_tools: bool = False,
    needs_reason: bool = False,
    asked_about_tags: bool = False,
) -> str:
    """Return the answer without the reasoning before it. Raise a `Fault` if it is incomplete.

    `needs_reason` is for a provider whose every whole reply says why it ended.
    """
    given = (str(r).lower() for key in _REASON_KEYS if (r := reply.response_metadata.get(key)))
    # Some gateways send the reason in two chunks, which LangChain joins into "stopstop".
    reasons = {re.sub(r"^(.+?)\1+$", r"\1", reason) for reason in given}
    refusal = _refusal(reply)
    if refusal or reasons & _FILTERED:
        raise Fault("filtered", f"The provider declined to answer: {refusal or 'content filter'}")

    answer = strip_thinking(reply.text, asked_about=asked_about_tags)
    written = reply.usage_metadata["output_tokens"] if reply.usage_metadata else 0
    if reasons & _OUT_OF_ROOM or (not reasons and written == reply_limit):
        if answer or reply.tool_calls or reply.invalid_tool_calls:
            raise Fault("cut_off", "The reply was cut off at its token limit.", needs_room=True)
        message = "The model used up its token limit before it gave an answer."
        raise Fault("empty_reply", message, needs_room=True)
    if needs_reason and not reasons:
        raise Fault("cut_off", "The reply stopped before its end.")
    if reasons and not reasons & _WHOLE:
        raise Fault("cut_off", f"The reply ended early ({', '.join(sorted(reasons))}).")
    if not answer and not (may_call_tools and (reply.tool_calls or reply.invalid_tool_calls)):
        thought = reply.text.strip() or any(b["type"] == "reasoning" for b in reply.content_blocks)
        if thought or reply.additional_kwargs.get("reasoning_content"):
            raise Fault("empty_reply", "The model gave only reasoning, and no answer after it.")
        raise Fault("empty_reply", "The reply was empty.")
    return answer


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
    # Gemini answers a prompt that it blocks with no candidate, and gives the reason apart.
    blocked = (reply.response_metadata.get("prompt_feedback") or {}).get("block_reason")
    return next(filter(None, [*said, getattr(blocked, "name", blocked)]), None)
