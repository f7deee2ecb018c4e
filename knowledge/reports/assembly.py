"""Join sections that each cite their own evidence into a report with one list of sources."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

from ..text.citations import CITATION, cited_numbers, defuse_citations, without_citations
from ..text.terms import CJK

_LABELS = {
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
# Escaping these characters stops a document's text from being rendered as HTML, an image or a link.
_ACTIVE_MARKDOWN = re.compile(r"[<\\]|(?<=\])[(:]")


def detect_language(title: str) -> str:
    return "zh" if re.search(f"[{CJK}]", title) else "en"


def labels_for(title: str) -> Mapping[str, str]:
    return _LABELS[detect_language(title)]


def merge_sections(answers: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Merge research results into `sections`, `claims` and one numbered list of `evidence`."""
    numbers: dict[tuple[str, str, str], int] = {}
    seen: set[str] = set()
    sections = []
    for answer in answers:
        sentences = {claim["claim"] for claim in answer["claims"]}
        if sentences <= seen:
            continue
        if answer["mode"] == "extractive":
            answer = _as_digest(answer, seen)
        seen |= sentences
        renumbered: dict[int, int] = {}
        for cited in (number for claim in answer["claims"] for number in claim["cites"]):
            if 0 < cited <= len(answer["evidence"]):
                passage = answer["evidence"][cited - 1]
                key = (passage["source"], passage["location"], passage["text"])
                renumbered[cited] = numbers.setdefault(key, len(numbers) + 1)
        claims = [
            {**claim, "cites": [renumbered[n] for n in claim["cites"] if n in renumbered]}
            | {"reason": citations_to_file_names(claim["reason"], answer["evidence"])}
            for claim in answer["claims"]
        ]
        text = _renumber_citations(answer["result"], renumbered)
        sections.append({"heading": one_line(answer["heading"]), "text": text, "claims": claims})
    return {
        "sections": sections,
        "evidence": [{"source": s, "location": at, "text": text} for s, at, text in numbers],
        "claims": [claim for section in sections for claim in section["claims"]],
    }


def as_markdown(report: Mapping[str, Any]) -> str:
    words = labels_for(report["title"])
    parts = [f"# {_escape(report['title'])}"]
    if report["mode"] == "extractive":
        parts.append(f"*{words['digest']}*")
    for section in report["sections"]:
        parts += [f"## {_escape(section['heading'])}", _escape(section["text"])]
    if report["issues"]:
        listed = (f"- {_escape(one_line(found['message']))}" for found in report["issues"])
        parts += [f"## {words['open']}", "\n".join(listed)]
    sources = (f"{n}. {_escape(source_label(p))}" for n, p in enumerate(report["evidence"], 1))
    return "\n\n".join([*parts, f"## {words['sources']}", "\n".join(sources)]) + "\n"


def citations_to_file_names(message: str, evidence: Sequence[Mapping[str, str]]) -> str:
    """Replace citations by file names, since the numbers are valid only within one section."""

    def names(found: re.Match[str]) -> str:
        known = [n for n in cited_numbers(found[0]) if 0 < n <= len(evidence)]
        return ", ".join(PurePath(evidence[n - 1]["source"]).name for n in known) or found[0]

    return CITATION.sub(names, message)


def one_line(text: str) -> str:
    """Join text onto one line, and defuse anything in it that looks like a citation."""
    return " ".join(defuse_citations(text).split())


def source_label(passage: Mapping[str, str]) -> str:
    return one_line(", ".join(filter(None, [passage["source"], passage["location"]])))


def _as_digest(answer: Mapping[str, Any], seen: set[str]) -> dict[str, Any]:
    """Drop the quotations that earlier sections made, and space the rest as Markdown blocks."""
    lines = answer["result"].splitlines()
    repeated = seen & {without_citations(line) for line in lines if not _ENTRY.match(line)}
    kept = [line for line in lines if without_citations(line) not in repeated]
    text = "".join(
        line + ("\n" if _ENTRY.match(line) and _ENTRY.match(following) else "\n\n")
        for line, following in zip(kept, [*kept[1:], ""], strict=False)
    )
    claims = [claim for claim in answer["claims"] if claim["claim"] not in repeated]
    return {**answer, "result": text.strip(), "claims": claims}


def _renumber_citations(text: str, renumbered: Mapping[int, int]) -> str:
    """Renumber citations. An invalid one becomes `[?]`, so that it cannot hit a real source."""

    def marks(found: re.Match[str]) -> str:
        return "".join(f"[{renumbered.get(number, '?')}]" for number in cited_numbers(found[0]))

    return CITATION.sub(marks, text)


def _escape(text: str) -> str:
    return _ACTIVE_MARKDOWN.sub(r"\\\g<0>", text)
