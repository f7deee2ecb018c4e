"""Work out what the page shows of an output: each sentence, its checks and what it rests on."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ....state.content import as_text
from ...text.citations import format_citations, without_citations
from ...text.languages import detect_language
from ...verify.claims import UNSUPPORTED_MARK
from ...verify.sources.source import Source
from ...verify.statements import Statement, find_statements
from ...verify.support.highlights import Highlight, Highlighter
from ...verify.support.origins import Origin, Origins
from ..quoted_lines import laid_out

Claim = Mapping[str, Any]

_WORKING = re.compile(r"\d\S* [-+×*/] \S*\d")


@dataclass(eq=False)
class Checked:
    """A sentence that has a verdict."""

    statement: Statement
    claim: Claim
    figures: list[Origin] = field(default_factory=list)
    highlights: dict[int, list[Highlight]] = field(default_factory=dict)
    """For each passage that it cites or takes an input from, what to show there."""
    is_traced: bool = True

    @property
    def is_unsupported(self) -> bool:
        return self.claim["verdict"] == "unsupported"

    @property
    def checks(self) -> list[str]:
        """Name what confirmed it, as keys of `Words.checks`."""
        if self.is_unsupported:
            return ["unsupported"]
        if self.claim["verdict"] == "supported":
            return ["quoted"]
        kinds = {origin.kind for figure in self.figures for origin in figure.walk()}
        by_code = "arithmetic" if "calculated" in kinds else "figures"
        checks = (
            [by_code] if self.is_traced and "stated" in kinds and "missing" not in kinds else []
        )
        checks += [who for who in ("entailment", "reviewer") if self.claim.get("vouched_by") == who]
        return checks or ["unverified"]

    @property
    def input_sources(self) -> list[int]:
        inputs = (origin for f in self.figures if f.inputs for origin in f.walk())
        return [*dict.fromkeys(origin.place.source.number for origin in inputs if origin.place)]


@dataclass
class Section:
    heading: str
    text: str
    checked: dict[int, Checked]  # It is keyed by the offset at which the sentence starts.


class Answer:
    def __init__(self, output: Mapping[str, Any], question: str) -> None:
        self.evidence = [_complete(passage) for passage in output["evidence"]]
        self.is_report = _has_sections(output)
        self.title = question or as_text(output.get("title") or "")
        # A draft's file name and a report's title asked nothing, and so give no figures.
        is_question = not self.is_report and output.get("mode") != "checked"
        self._question = Source.of(0, question if is_question else "")
        self._sources = [Source.of(n, passage) for n, passage in enumerate(self.evidence, 1)]
        self._highlighters = [
            Highlighter(passage["text"], source)
            for passage, source in zip(self.evidence, self._sources, strict=True)
        ]
        self._unplaced: list[Claim] = []
        self.sections = [self._section(*part) for part in self._parts(output)]
        listed = "\n".join(map(_as_item, unplaced := self._unplaced))
        self._unplaced = []
        self.other_claims = self._section("", listed, unplaced)
        """These claims are not sentences of the result, as when a later stage rewrote it."""
        texts = (f"{section.heading}\n{section.text}" for section in self.sections)
        prose = (piece for text in texts for piece in text.split("```")[::2])
        self.language = detect_language("\n".join([self.title, *prose]))

    @property
    def checked(self) -> list[Checked]:
        sections = (*self.sections, self.other_claims)
        return [one for section in sections for one in section.checked.values()]

    def _parts(self, output: Mapping[str, Any]) -> Iterator[tuple[str, str, Sequence[Claim]]]:
        result, claims = output.get("result"), output["claims"]
        if self.is_report:
            yield from ((s["heading"], s["text"], s["claims"]) for s in output["sections"])
        elif result is None:
            return
        elif not isinstance(result, str):
            yield "", f"```\n{as_text(result)}\n```", claims
        elif output.get("mode") == "extractive":
            quoted = {**output, "result": result.replace(UNSUPPORTED_MARK, "")}
            yield "", laid_out(quoted, set())["result"], claims
        else:
            yield "", result, claims

    def _section(self, heading: str, text: str, claims: Sequence[Claim]) -> Section:
        # `[?]` must end its sentence here, as the invalid citation did when claims were checked.
        text = text.replace(UNSUPPORTED_MARK, "").replace("[?]", "[0]")
        statements = find_statements(text, self._sources)
        # A reason may write out a calculation that the sentence only implies.
        reasons = (str(c.get("reason")) for c in claims if c["verdict"] == "unverified")
        working = find_statements("\n\n".join(filter(_WORKING.search, reasons)), self._sources)
        origins = Origins([*statements, *working], self._sources, self._question)
        waiting: dict[str, deque[Claim]] = defaultdict(deque)
        for claim in claims:
            waiting[_key(claim["claim"])].append(claim)
        checked = {
            statement.sentence.start: self._checked(statement, same.popleft(), origins)
            for statement in statements
            if (same := waiting.get(_key(statement.text)))
        }
        self._unplaced += [claim for same in waiting.values() for claim in same]
        return Section(heading, text, checked)

    def _checked(self, statement: Statement, claim: Claim, origins: Origins) -> Checked:
        named = dict.fromkeys([*statement.cites, *claim["cites"]])
        cites = [number for number in named if 0 < number <= len(self._sources)]
        if claim["verdict"] == "supported":
            quoted = {n: self._highlighters[n - 1].for_quotation(statement) for n in cites}
            if any(quoted.values()):
                for number in (n for n in cites if not quoted[n]):
                    quoted[number] = self._highlighters[number - 1].for_sentence(statement, [])
                return Checked(statement, claim, [], quoted)
        checked = Checked(statement, claim, origins.of(statement, cites))
        if not checked.is_unsupported:
            # Whatever gave the verdict may have found a figure that is not found again here.
            checked.is_traced = all(figure.kind != "missing" for figure in checked.figures)
            checked.figures = [figure for figure in checked.figures if figure.kind != "missing"]
        places = [o.place for figure in checked.figures for o in figure.walk() if o.place]
        wrong = [
            f.written for f in checked.figures if f.kind == "missing" and checked.is_unsupported
        ]
        for number in dict.fromkeys([*cites, *(place.source.number for place in places)]):
            highlighter = self._highlighters[number - 1]
            here = [place for place in places if place.source.number == number]
            if number in checked.input_sources:
                found = [one for place in here for one in highlighter.for_figure(place)]
            elif wrong and (rivals := highlighter.for_wrong_figure(statement, wrong[0])):
                found = rivals
            else:
                here = here or origins.in_source(statement, highlighter.source)
                found = highlighter.for_sentence(statement, here)
            checked.highlights[number] = found
        return checked


def _has_sections(output: Mapping[str, Any]) -> bool:
    sections = output.get("sections")
    return bool(sections) and all(
        isinstance(one, Mapping) and one.keys() >= {"heading", "text", "claims"}
        for one in sections or ()
    )


def _complete(passage: Mapping[str, Any]) -> dict[str, Any]:
    """Stored runs have passages without metadata, and other teams' may lack a location too."""
    metadata = passage.get("metadata")
    return {
        **passage,
        "source": str(passage["source"]),
        "location": str(passage.get("location") or ""),
        "text": as_text(passage["text"]),
        "metadata": metadata if isinstance(metadata, Mapping) else {},
    }


def _key(sentence: str) -> str:
    return "".join(without_citations(sentence).split())


def _as_item(claim: Claim) -> str:
    return f"- {' '.join(claim['claim'].split())} {format_citations(claim['cites'])}"
