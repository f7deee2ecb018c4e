"""List a sentence's figures with where each came from, and a calculation with its inputs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape

from ...text.wording import Token
from ...verify.sources.matching import FigureMatch
from ...verify.support.origins import Origin
from .formulas import tidied
from .words import Words

_WORDS_BEFORE, _WORDS_AFTER = 48, 24


def figures_html(figures: Sequence[Origin], words: Words, cite: Callable[[int], str]) -> str:
    """`cite` gives the HTML that names a passage, by its number."""
    worked_out: set[tuple[str, str]] = set()

    def item(origin: Origin) -> str:
        inputs = ""
        if origin.place:
            told = f"<span>{_where(origin.place, origin.written, words)}</span> "
            told += cite(origin.place.source.number)
        elif origin.kind != "calculated":
            told = words.asked if origin.kind == "asked" else words.missing
        elif (key := (origin.written, origin.formula)) in worked_out:
            told = words.as_above
        else:
            worked_out.add(key)
            told = f'<bdi class="formula">= {escape(tidied(origin.formula))}</bdi>'
            inputs = listed(origin.inputs)
        value = f'<b dir="ltr">{"−" * origin.is_negative}{escape(origin.written)}</b>'
        return f'<li class="{origin.kind}"><div>{value}<span>{told}</span></div>{inputs}</li>'

    def listed(origins: Sequence[Origin]) -> str:
        return f'<ul class="figures">{"".join(map(item, origins))}</ul>' if origins else ""

    return listed(figures)


def final_results(figures: Iterable[Origin]) -> Iterator[Origin]:
    """Yield each calculation once, apart from those that are steps of another."""
    results = [figure for figure in figures if figure.inputs]
    steps = {o.formula for result in results for one in result.inputs for o in one.walk()}
    for result in results:
        if result.formula not in steps:
            steps.add(result.formula)
            yield result


def _where(place: FigureMatch, written: str, words: Words) -> str:
    cell = place.cell
    if not (cell and cell.row.label and (cell.row.has_siblings or cell.column)):
        return f"<q>{escape(_words_around(place))}</q>"
    told = [cell.row.label, cell.column]
    if _digits(place.token) not in written:
        told.append(words.in_source.format("−" * cell.is_negative + place.token.written))
    return " · ".join(f"<bdi>{escape(part.strip('* '))}</bdi>" for part in told if part)


def _digits(token: Token) -> str:
    return token.written.strip("$€£¥% ")


def _words_around(place: FigureMatch) -> str:
    token, source = place.token, place.source
    home = next(w for w in (source.body, *source.sentences) if token in w.places)
    start, end = token.start - _WORDS_BEFORE, token.end + _WORDS_AFTER
    near = [t for t in home.tokens if start <= t.start and t.end <= end]
    line = [t for t in near if "\n\n" not in home.plain[slice(*sorted((t.start, token.start)))]]
    return f"…{' '.join(home.plain[line[0].start : line[-1].end].split())}…"
