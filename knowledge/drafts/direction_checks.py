"""Check which way something is said to have gone, how far, and whether it is a profit or a loss."""

import re
from collections.abc import Iterator
from dataclasses import replace
from statistics import mode

from .assertions import Assertion
from .calculations import movement
from .dossier import AS_GOOD, CLEARLY_ABOUT, Dossier
from .doubts import Doubt, quoted
from .figures import Figure
from .lines import Fact
from .movements import direction_of
from .outcomes import Outcome
from .timing import Timing
from .vocabulary import BURDENS, MEASURES, MOVEMENT, PROFIT, terms_of

# Each of these words allows a range of ratios between a figure and the one before it.
_MULTIPLES = [
    (re.compile(r"\bdoubled\b|翻[了一]*[倍番]", re.IGNORECASE), 1.7, 3.2),
    (re.compile(r"\btripled\b", re.IGNORECASE), 2.6, 4.2),
    (re.compile(r"\bhalved\b|减半", re.IGNORECASE), 0.25, 0.6),
    (re.compile(r"\b(?:flat|unchanged)\b|持平", re.IGNORECASE), 0.95, 1.05),
]
_LOSS = re.compile(r"\b(?:loss|losses|lost|los(?:e|es|ing)|deficit|negative)\b|亏", re.IGNORECASE)
_OPERATING_CASH = terms_of("operating cash")
_GENERATES = re.compile(r"\b(?:generat|provid|produc|brought in|inflow)", re.IGNORECASE)
_PLACE = re.compile(r"(?:In|At) (?:the )?[A-Z]")
_OBJECT = re.compile(r" (?:its|their) [\w -]+?(?= (?:in|by|as|on|during)\b|[,.]|$)")
_QUALIFIES = re.compile(r"(?:higher|lower) (?!than|in|at|on|as|because)\w")
_EFFECT = re.compile(
    r"\b(?:(?P<good>benefit|gain|favou?rable|boosted|tailwind)"
    r"|(?P<bad>charge|loss|unfavou?rable|hurt|headwind|reduced (?:earnings|profit)))\b"
)
_REACH = 50
_NEXT_CLAUSE = re.compile(r"; |, (?:and|but|while|though|although) | while | whereas ")
_NOT_THE_WHOLE = re.compile(r"\b(?:exclud|organic|currency|adjusted|not\b|if\b)", re.IGNORECASE)


def check_movement(claim: Assertion, outcome: Outcome) -> Doubt | None:
    """Check what is said around a figure that the documents bear out."""
    figure = outcome.figure
    clause = re.split(r"\d\W* (?:and|but|while)|;", claim.wording.plain[: figure.token.start])[-1]
    if figure.is_base:
        return None
    is_first_level = not figure.is_change and figure is claim.figures[0]
    doubt = is_first_level and (_wrong_sign(claim, outcome) or _wrong_multiple(clause, outcome))
    return doubt or _wrong_way(outcome) or _wrong_effect(claim, outcome)


def check_bare_movements(claim: Assertion, dossier: Dossier) -> Iterator[Outcome]:
    """Check each clause such as "Margins fell", which has a direction and no figure."""
    text, start = claim.wording.plain, 0
    for end in (*(found.start() for found in _NEXT_CLAUSE.finditer(text)), len(text)):
        has_figure = any(start <= figure.token.start < end for figure in claim.figures)
        # A later clause may be of the part of the business that the first one names.
        is_own = not start or terms_of(text[:start]) <= MEASURES | dossier.owner
        if is_own and not has_figure and (moved := _bare_movement(claim, text[start:end], dossier)):
            yield moved
        start = end


def _bare_movement(claim: Assertion, text: str, dossier: Dossier) -> Outcome | None:
    moved = next((word for word in MOVEMENT.finditer(text) if word[0] != "growth"), None)
    if not moved:
        return None
    opening, _, own = text[: moved.start()].rpartition(",")
    thing = _OBJECT.match(text, moved.end())
    subject = terms_of(
        f"{opening if _PLACE.match(opening) else ''} {own} {thing[0] if thing else ''}"
    )
    # In "record sales and lower profit", what moved comes after the word.
    if (
        not subject & MEASURES
        or _QUALIFIES.match(text, moved.start())
        or _NOT_THE_WHOLE.search(text)
    ):
        return None
    figure = Figure(claim.wording.tokens[0], "", (0,), "", subject, claim.context)
    figure.direction = direction_of(text[: moved.end()], subject)
    figure.period = replace(figure.period, years=frozenset(sorted(claim.wording.years)[-1:]))
    timing = Timing(claim.period, dossier)
    facts = [f for f in dossier.facts_about(figure) if _direction(f) and timing.agrees(figure, f)]
    fits = [f for f in dossier.fits(figure, facts) if min(f.recall, f.precision) >= CLEARLY_ABOUT]
    if not fits:
        return None
    close = [fit.fact for fit in fits if fit.score >= fits[0].score - AS_GOOD / 2]
    way = mode(map(_direction, close))
    outcome = Outcome(figure, [fact for fact in close if _direction(fact) == way])
    outcome.doubt = _wrong_way(outcome, of_a_loss=bool(_LOSS.search(text[: moved.start()])))
    return outcome


def _wrong_way(outcome: Outcome, *, of_a_loss: bool = False) -> Doubt | None:
    figure, worked = outcome.figure, outcome.calculation
    ways = [(way, fact) for fact in outcome.agreeing if (way := _direction(fact))]
    if worked and worked.direction:
        ways = [(worked.direction, worked.inputs[0])]
    same = [fact for fact in outcome.agreeing[:1] if _is_unchanged(fact)]
    if figure.direction and same and not ways:
        return Doubt(
            f"It did not change: {{0}} {quoted(same[0], with_earlier=True)}.", (same[0].line,)
        )
    if not (figure.direction and ways):
        return None
    # Profit may be said to fall or to rise when a loss shrinks, but the loss itself only falls.
    if any(way == figure.direction or (_is_loss(fact) and not of_a_loss) for way, fact in ways):
        return None
    way, fact = ways[0]
    went = "up, not down" if way > 0 else "down, not up"
    return Doubt(f"It went {went}: {{0}} {quoted(fact, with_earlier=True)}.", (fact.line,))


def _wrong_effect(claim: Assertion, outcome: Outcome) -> Doubt | None:
    """Tell a benefit of some amount from a charge of that amount."""

    def effects(text: str) -> set[str | None]:
        return {found.lastgroup for found in _EFFECT.finditer(text)}

    ours = effects(claim.wording.plain) if len(claim.figures) == 1 else set()
    told = [fact for fact in outcome.agreeing if not fact.cell]
    theirs = {effect for fact in told for effect in effects(_around(fact))}
    if len(ours) == len(theirs) == 1 and ours != theirs:
        return Doubt(f"It had the opposite effect: {{0}} {quoted(told[0])}.", (told[0].line,))
    return None


def _around(fact: Fact) -> str:
    token = fact.figure.token
    return fact.line.wording.plain[max(token.start - _REACH, 0) : token.end + _REACH]


def _wrong_multiple(clause: str, outcome: Outcome) -> Doubt | None:
    pairs = [
        (fact, old) for fact in outcome.agreeing if (old := fact.earlier) and old.figure.amount
    ]
    for words, least, most in _MULTIPLES if pairs and not _NOT_THE_WHOLE.search(clause) else ():
        ratios = (new.figure.amount / old.figure.amount for new, old in pairs)
        if (said := words.search(clause)) and not any(least <= r <= most for r in ratios):
            given = quoted(fact := pairs[0][0], with_earlier=True)
            return Doubt(f'"{said[0]}" does not fit: {{0}} {given}.', (fact.line,))
    return None


def _wrong_sign(claim: Assertion, outcome: Outcome) -> Doubt | None:
    figure, cells = outcome.figure, [fact for fact in outcome.agreeing if fact.cell]
    text = claim.wording.plain
    if cells and figure.subject >= _OPERATING_CASH and _GENERATES.search(text):
        is_used = all(fact.figure.is_negative for fact in cells) and not _LOSS.search(text)
        reason = f"The cash was used, and not generated: {{0}} {quoted(cells[0])}."
        return Doubt(reason, (cells[0].line,)) if is_used else None
    if not cells or not figure.subject & PROFIT or figure.subject & BURDENS:
        return None
    if figure.is_negative or _LOSS.search(
        re.split(r"[,;:]", text[: figure.token.start])[-1] + text[figure.token.end :][:5]
    ):
        # A row that is called a loss alone may show it with no sign.
        is_profit = re.compile("income|profit|earnings|利润", re.IGNORECASE).search
        if all(is_profit(fact.line.text) and not fact.figure.is_negative for fact in cells):
            return Doubt(f"It is no loss: {{0}} {quoted(cells[0])}.", (cells[0].line,))
    elif all(map(_is_loss, cells)) and not _LOSS.search(text):
        return Doubt(f"It is a loss: {{0}} {quoted(cells[0])}.", (cells[0].line,))
    return None


def _direction(fact: Fact) -> int:
    figure = fact.figure
    if not figure.is_change and (earlier := fact.earlier):
        return movement(fact, earlier)
    if figure.is_base and not figure.period.years:  # The 200 of "fell from 200 to 80" is no end.
        mates = (
            f.figure
            for f in fact.line.facts
            if (f.figure.leader or f.figure) is (figure.leader or figure)
        )
        return next((mate.direction for mate in mates if mate.direction), 0)
    return figure.direction


def _is_unchanged(fact: Fact) -> bool:
    """Two short figures may be the same only because they are rounded."""
    figure, earlier = fact.figure, fact.earlier
    is_precise = len(figure.token.digits.replace(".", "")) > 2 and not figure.is_change
    return bool(earlier and is_precise and earlier.figure.amount == figure.amount)


def _is_loss(fact: Fact) -> bool:
    figure = fact.figure
    named = figure.subject if figure.subject & MEASURES else figure.subject | figure.context
    is_profit = named & PROFIT and not figure.subject & BURDENS
    return figure.is_negative and not figure.is_change and bool(is_profit)
