"""A finding is a fault that a check reports in a claim. It is either proved or suspected."""

from collections.abc import Iterator
from dataclasses import dataclass

_LONGEST_EXCERPT = 300


@dataclass(frozen=True)
class Finding:
    reason: str
    is_proved: bool  # A reviewer can overrule a suspicion, but not a proof.
    is_about_name: bool = False  # An entailment model can overrule a suspicion about a name.


Findings = Iterator[Finding]


def proved(reason: str) -> Finding:
    return Finding(reason, is_proved=True)


def suspected(reason: str) -> Finding:
    return Finding(reason, is_proved=False)


def excerpt(text: str) -> str:
    """Quote a source's words, shortened to fit in a finding's reason."""
    text = " ".join(text.split()).rstrip(".。")
    shown = text if len(text) <= _LONGEST_EXCERPT else f"{text[:_LONGEST_EXCERPT]}…"
    return f'"{shown}"'
