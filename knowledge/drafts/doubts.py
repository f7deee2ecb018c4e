"""A doubt is a fault in a draft's claim, told with what the documents say instead."""

from dataclasses import dataclass

from ..verify.findings import excerpt
from .lines import Fact, Line


@dataclass(frozen=True)
class Doubt:
    reason: str  # `{0}` stands for the citation of the first of the lines.
    lines: tuple[Line, ...] = ()
    is_proved: bool = False
    is_lack: bool = False  # The documents are silent, and do not say otherwise.


def quoted(fact: Fact, *, with_earlier: bool = False) -> str:
    """Say what a document has, in words that follow its citation."""
    if fact.cell is None:
        return f"says {excerpt(fact.line.text)}"
    facts = [
        fact,
        *filter(None, [fact.earlier if with_earlier and not fact.figure.is_change else None]),
    ]
    label = ": ".join(filter(None, [fact.section.rstrip(":"), fact.cell.row.label]))
    return f"gives {' and '.join(map(_cell, facts))} for {excerpt(label)}"


def _cell(fact: Fact) -> str:
    assert fact.cell is not None
    figure, cell = fact.figure, fact.cell
    is_scaled = cell.scale and not figure.is_share
    notes = ", ".join(filter(None, [cell.column, f"in {cell.scale}" if is_scaled else ""]))
    sign = "%" * (figure.is_share and not cell.token.unit)
    return f"{'-' * cell.is_negative}{figure.written}{sign}{f' ({notes})' * bool(notes)}"
