"""Puts a paused run's questions to the person at the terminal."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

from .terminal import warn


def answers_to(pauses: Sequence[Any]) -> dict[str, str]:
    """Return the answers by pause id. Without a terminal, the questions are only shown."""
    answers: dict[str, str] = {}
    for pause in pauses:
        _show(pause.value)
        if sys.stdin.isatty():
            try:
                answers[pause.id] = input("> ")
            except EOFError:
                break
    return answers


def show_questions(stored_output: Mapping[str, Any]) -> None:
    for pause in stored_output.get("__interrupt__", ()):
        _show(pause["value"])


def _show(asked: Any) -> None:
    from ..nodes.members.person import describe_pause

    warn(f"\n{describe_pause(asked)}")
