"""Joins sections that each cite their own evidence into a report with one list of sources."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

from ..text.citations import CITATION, cited_numbers, defuse_citations, without_citations
from ..text.terms import CJK

_WORDS = {
    "en": {
        "sources": "Sources",
        "open": "Open issues",
        "digest": "This is a digest of quotations from the documents. No model wrote it.",
        "unsupported": "Not borne out by its source",
        "unverified": "A paraphrase, which code could not check",
        "close": "Close",
        "key": "Key: ",
    },
    "zh": {
        "sources": "来源",
        "open": "未解决的问题",
        "digest": "本文是文档原文的摘录（extractive digest），并非由模型撰写。",
        "unsupported": "来源不支持此句",
        "unverified": "此句为转述，程序无法核对",
        "close": "关闭",
        "key": "图例：",
    },
}
_ENTRY = re.compile(r"[-*+] |\d+[.)] |\|")
# Enough to keep a document's words from becoming HTML, an image or a link where Markdown is shown.
_ACTIVE_MARKDOWN = re.compile(r"[<\\]|(?<=\])[(:]")


def language_of(title: str) -> str:
    return "zh" if re.search(f"[{CJK}]", title) else "en"


def words_for(title: str) -> Mapping[str, str]:
    return _WORDS[language_of(title)]


def numbered_once(answers: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """`sections`, `evidence` and `claims`, of answers that have a `heading` and research's keys."""
    numbers: dict[tuple[str, str, str], int] = {}
    said: set[str] = set()
    sections = []
    for answer in answers:
        sentences = {claim["claim"] for claim in answer["claims"]}
        if sentences <= said:
            continue
        if answer["mode"] == "extractive":
            answer = _as_digest(answer, said)
        said |= sentences
        renumbered: dict[int, int] = {}
        for cited in (number for claim in answer["claims"] for number in claim["cites"]):
            if 0 < cited <= len(answer["evidence"]):
                passage = answer["evidence"][cited - 1]
                key = (passage["source"], passage["location"], passage["text"])
                renumbered[cited] = numbers.setdefault(key, len(numbers) + 1)
        claims = [
            {**claim, "cites": [renumbered[n] for n in claim["cites"] if n in renumbered]}
            | {"reason": with_names(claim["reason"], answer["evidence"])}
            for claim in answer["claims"]
        ]
        text = _with_numbers(answer["result"], renumbered)
        sections.append({"heading": one_line(answer["heading"]), "text": text, "claims": claims})
    return {
        "sections": sections,
        "evidence": [{"source": s, "location": at, "text": text} for s, at, text in numbers],
        "claims": [claim for section in sections for claim in section["claims"]],
    }


def as_markdown(report: Mapping[str, Any]) -> str:
    words = words_for(report["title"])
    parts = [f"# {_inert(report['title'])}"]
    if report["mode"] == "extractive":
        parts.append(f"*{words['digest']}*")
    for section in report["sections"]:
        parts += [f"## {_inert(section['heading'])}", _inert(section["text"])]
    if report["issues"]:
        listed = (f"- {_inert(one_line(found['message']))}" for found in report["issues"])
        parts += [f"## {words['open']}", "\n".join(listed)]
    sources = (f"{n}. {_inert(place_of(p))}" for n, p in enumerate(report["evidence"], 1))
    return "\n\n".join([*parts, f"## {words['sources']}", "\n".join(sources)]) + "\n"


def with_names(message: str, evidence: Sequence[Mapping[str, str]]) -> str:
    """A section's message with its sources named, since their numbers hold only in that section."""

    def names(found: re.Match[str]) -> str:
        known = [n for n in cited_numbers(found[0]) if 0 < n <= len(evidence)]
        return ", ".join(PurePath(evidence[n - 1]["source"]).name for n in known) or found[0]

    return CITATION.sub(names, message)


def one_line(text: str) -> str:
    """With nothing in it that could pass for a citation."""
    return " ".join(defuse_citations(text).split())


def place_of(passage: Mapping[str, str]) -> str:
    return one_line(", ".join(filter(None, [passage["source"], passage["location"]])))


def _as_digest(answer: Mapping[str, Any], said: set[str]) -> dict[str, Any]:
    """Quotations come one a line. Those already made go, and a list ends where its items do."""
    lines = answer["result"].splitlines()
    repeated = said & {without_citations(line) for line in lines if not _ENTRY.match(line)}
    kept = [line for line in lines if without_citations(line) not in repeated]
    text = "".join(
        line + ("\n" if _ENTRY.match(line) and _ENTRY.match(following) else "\n\n")
        for line, following in zip(kept, [*kept[1:], ""], strict=False)
    )
    claims = [claim for claim in answer["claims"] if claim["claim"] not in repeated]
    return {**answer, "result": text.strip(), "claims": claims}


def _with_numbers(text: str, renumbered: Mapping[int, int]) -> str:
    """A citation of nothing becomes `[?]`, since its number may now be a real source's."""

    def marks(found: re.Match[str]) -> str:
        return "".join(f"[{renumbered.get(number, '?')}]" for number in cited_numbers(found[0]))

    return CITATION.sub(marks, text)


def _inert(text: str) -> str:
    return _ACTIVE_MARKDOWN.sub(r"\\\g<0>", text)
