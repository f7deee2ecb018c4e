"""Keeps the earlier turns of a conversation within a model's window, before a request is sent."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from ...state import Settings
from ..prompt import whole_turns
from ..providers.specs import ModelSpec, context_window
from ..usage import tokens
from .records import DEFAULT_REPLY_LIMIT, ModelCall

LEFT_OUT = "Left out the conversation's oldest"
_HISTORY_IF_UNKNOWN = 32_000


def fit_history(
    call: ModelCall, model: ModelSpec, settings: Settings, learnt: int | None = None
) -> tuple[ModelCall, list[str]]:
    """Return the call without the turns that do not fit, and a note if there were any.

    `learnt` is the most tokens that a prompt should have, going by what the model has refused.
    """
    prompt = call.prompt
    if not (turns := whole_turns(prompt.history)):
        return call, []
    sizes = [tokens.typical(turn) for turn in turns]
    window = context_window(model)
    limits = [limit for limit in (learnt, window and _prompt_room(window, call)) if limit]
    rest = tokens.typical(prompt.with_history(()).messages(), call.schemas_as_text)
    dropped = [_turns_to_drop(sizes, limit - rest, limit) for limit in limits]
    if (most := settings.max_history_tokens) is not None:
        dropped.append(_turns_to_drop(sizes, most, most))
    elif not window:
        # This is only a guess, so it never costs the turn that the task follows.
        guess = _turns_to_drop(sizes, _HISTORY_IF_UNKNOWN, _HISTORY_IF_UNKNOWN)
        dropped.append(min(guess, len(turns) - 1))
    if not (count := max(dropped)):
        return call, []
    kept = [message for turn in turns[count:] for message in turn]
    note = f"{LEFT_OUT} {count} of {len(turns)} turns, to keep the prompt within its limit."
    return replace(call, prompt=prompt.with_history(kept)), [note]


def _prompt_room(window: int, call: ModelCall) -> int:
    """Tokens are only estimated, so a quarter of the window is left free, or more for the reply."""
    reply = call.reply_limit or DEFAULT_REPLY_LIMIT
    return max(min(window * 3 // 4, window * 9 // 10 - reply), window // 2)


def _turns_to_drop(sizes: Sequence[int], room: int, limit: int) -> int:
    """A third of the limit goes at once, so that the next prompts begin alike and are cached."""
    excess = sum(sizes) - max(room, 0)
    if excess <= 0:
        return 0
    stride, totals = max(limit // 3, 1), [*accumulate(sizes)]
    needed, rounded = (
        1 + sum(total < amount for total in totals)
        for amount in (excess, math.ceil(excess / stride) * stride)
    )
    return max(needed, min(rounded, len(sizes) - 1))
