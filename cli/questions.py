"""Puts a paused run's questions to the person at the terminal."""

import sys
from collections.abc import Sequence
from typing import Any

from .terminal import warn


def answers_to(pauses: Sequence[Any]) -> dict[str, str]:
    """By the pause's id. None if nobody is there, in which case the questions are only shown."""
    answers: dict[str, str] = {}
    for pause in pauses:
        warn(f"\n{question_in(pause.value)}")
        if sys.stdin.isatty():
            try:
                answers[pause.id] = input("> ")
            except EOFError:
                break
    return answers


def question_in(asked: Any) -> str:
    """A function of the user's can pause with any value."""
    if not (isinstance(asked, dict) and {"member", "question", "hint"} <= asked.keys()):
        return str(asked)
    lines = [f"For {asked['member']}:", asked["question"], asked.get("problem"), asked["hint"]]
    return "\n\n".join(filter(None, lines))
