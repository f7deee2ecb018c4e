"""What the documents say of one figure of a claim."""

from dataclasses import dataclass, field

from .calculations import Calculation
from .doubts import Doubt
from .figures import Figure
from .lines import Fact, Line


@dataclass
class Outcome:
    figure: Figure
    agreeing: list[Fact] = field(default_factory=list)  # The best comes first.
    calculation: Calculation | None = None
    doubt: Doubt | None = None
    inputs: list[Line] | None = None  # If the draft works it out itself, it is from these.

    @property
    def is_borne_out(self) -> bool:
        has_basis = self.agreeing or self.calculation or self.inputs is not None
        return bool(has_basis) and not self.doubt

    @property
    def lines(self) -> list[Line]:
        facts = self.calculation.inputs if self.calculation else self.agreeing[:1]
        return [*(fact.line for fact in facts), *(self.inputs or ())]
