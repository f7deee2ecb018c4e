"""What a check can hold against a claim."""

from dataclasses import dataclass

_LONGEST_EXCERPT = 300


@dataclass(frozen=True)
class Finding:
    reason: str
    is_proved: bool
    """No reviewer can approve a proved fault. A suspicion is the reviewer's to settle."""


def proved(reason: str) -> Finding:
    return Finding(reason, is_proved=True)


def suspected(reason: str) -> Finding:
    return Finding(reason, is_proved=False)


def excerpt(text: str) -> str:
    """A source's words in quotation marks, short enough for a reason."""
    text = " ".join(text.split()).rstrip(".。")
    shown = text if len(text) <= _LONGEST_EXCERPT else f"{text[:_LONGEST_EXCERPT]}…"
    return f'"{shown}"'
