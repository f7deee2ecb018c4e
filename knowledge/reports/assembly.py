"""Join sections that each cite their own evidence into a report with one list of sources."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

from ..text.citations import CITATION, CITATION_RUN, cited_numbers, defuse_citations, find_citations
from .labels import labels_in, language_of
from .quoted_lines import laid_out

# Escaping these characters stops a document's text from being rendered as HTML, an image or a link.
_ACTIVE_MARKDOWN = re.compile(r"[<\\]|(?<=\])[(:]")


def merge_sections(answers: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Merge research results into `sections`, `claims` and one numbered list of `evidence`."""
    numbers: dict[tuple[str, str, str], int] = {}
    evidence: dict[int, dict[str, Any]] = {}
    seen: set[str] = set()
    sections = []
    for answer in answers:
        sentences = {claim["claim"] for claim in answer["claims"]}
        if sentences <= seen:
            continue
        if answer["mode"] == "extractive" and not answer.get("is_digest"):
            answer = laid_out(answer, seen)
        seen |= sentences
        renumbered: dict[int, int] = {}
        for cited in (number for claim in answer["claims"] for number in claim["cites"]):
            if 0 < cited <= len(answer["evidence"]):
                passage = answer["evidence"][cited - 1]
                key = (passage["source"], passage["location"], passage["text"])
                renumbered[cited] = numbers.setdefault(key, len(numbers) + 1)
                evidence.setdefault(renumbered[cited], dict(passage))
        claims = [
            {**claim, "cites": [renumbered[n] for n in claim["cites"] if n in renumbered]}
            | {"reason": citations_to_file_names(claim["reason"], answer["evidence"])}
            for claim in answer["claims"]
        ]
        text = _renumber_citations(answer["result"], renumbered)
        sections.append({"heading": one_line(answer["heading"]), "text": text, "claims": claims})
    return {
        "sections": sections,
        "evidence": [*evidence.values()],
        "claims": [claim for section in sections for claim in section["claims"]],
    }


def as_markdown(report: Mapping[str, Any]) -> str:
    labels = labels_in(language_of(report))
    parts = [f"# {report['title']}"]
    if report["mode"] == "extractive":
        parts.append(f"*{labels.digest}*")
    for section in report["sections"]:
        parts += [f"## {section['heading']}", section["text"]]
    if report["issues"]:
        listed = (f"- {one_line(found['message'])}" for found in report["issues"])
        parts += [f"## {labels.open_issues}", "\n".join(listed)]
    sources = (f"{n}. {source_label(p)}" for n, p in enumerate(report["evidence"], 1))
    return inert_markdown("\n\n".join([*parts, f"## {labels.sources}", "\n".join(sources)])) + "\n"


def citations_to_file_names(message: str, evidence: Sequence[Mapping[str, str]]) -> str:
    """Replace citations by file names, since the numbers are valid only within one section."""

    def names(found: re.Match[str]) -> str:
        cited = (n for mark in CITATION.finditer(found[0]) for n in cited_numbers(mark[0]))
        known = (PurePath(evidence[n - 1]["source"]).name for n in cited if 0 < n <= len(evidence))
        return ", ".join(dict.fromkeys(known)) or found[0]

    return CITATION_RUN.sub(names, message)


def one_line(text: str) -> str:
    """Join text onto one line, and defuse anything in it that looks like a citation."""
    return " ".join(defuse_citations(text).split())


def source_label(passage: Mapping[str, str]) -> str:
    return one_line(", ".join(filter(None, [passage["source"], passage["location"]])))


def _renumber_citations(text: str, renumbered: Mapping[int, int]) -> str:
    """Renumber citations. An invalid one becomes `[?]`, so that it cannot hit a real source."""

    def marks(found: re.Match[str]) -> str:
        return "".join(f"[{renumbered.get(number, '?')}]" for number in cited_numbers(found[0]))

    for found in reversed(find_citations(text)):
        text = f"{text[: found.start()]}{marks(found)}{text[found.end() :]}"
    return text


def inert_markdown(markdown: str) -> str:
    """Leave fenced code as it is. Only a parser can tell which lines a renderer takes for that."""
    from markdown_it import MarkdownIt

    text = markdown.replace("\r\n", "\n").replace("\r", "\n")
    tokens = MarkdownIt("commonmark", {"html": False}).disable("reference").parse(text)
    fences = [t.map for t in tokens if t.type == "fence" and t.map and not t.level]
    code = {at for start, end in fences for at in range(start + 1, end)}
    lines = enumerate(text.split("\n"))
    return "\n".join(s if at in code else _ACTIVE_MARKDOWN.sub(r"\\\g<0>", s) for at, s in lines)
