"""Lay out an answer that has a quotation on each line as Markdown paragraphs, tables and code."""

from collections.abc import Mapping, Set
from itertools import groupby
from typing import Any

from ..text.citations import defuse_citations, restore_citations, without_citations
from ..text.layout import find_sentences
from ..text.tables import cells_of


def laid_out(answer: Mapping[str, Any], seen: Set[str]) -> dict[str, Any]:
    """Sentences that earlier sections quoted, which are `seen`, are dropped."""
    texts = (defuse_citations(passage["text"]) for passage in answer["evidence"])
    kinds = {sentence.text: sentence.kind for text in texts for sentence in find_sentences(text)}

    def kind_of(line: str) -> str:
        kind = "item" if line.startswith("- ") else kinds.get(without_citations(line), "paragraph")
        return "row" if line.startswith("|") and kind != "code" else kind

    lines = [*filter(None, answer["result"].splitlines())]
    repeated = seen & {without_citations(line) for line in lines if kind_of(line) == "paragraph"}
    blocks: list[str] = []
    for kind, run in groupby((s for s in lines if without_citations(s) not in repeated), kind_of):
        if kind == "code":
            code = "\n".join(restore_citations(without_citations(line)) for line in run)
            blocks.append(f"```\n{code}\n```")
        elif kind == "row":
            blocks.append(_tables([*run], kinds))
        else:
            blocks.append(("\n" if kind == "item" else "\n\n").join(run))
    claims = [claim for claim in answer["claims"] if claim["claim"] not in repeated]
    return {**answer, "result": "\n\n".join(blocks), "claims": claims}


def _tables(rows: list[str], kinds: Mapping[str, str]) -> str:
    lines: list[str] = []
    for row in rows:
        cells, _, marks = row.rpartition("|")
        width = len(cells_of(row))
        cited = f"{cells.rstrip()}{marks} |"
        if kinds.get(without_citations(row)) == "table header":
            lines += ["", cited, "|" + " --- |" * width]
        else:
            lines += [cited] if lines else ["|" + "  |" * width, "|" + " --- |" * width, cited]
    return "\n".join(lines).strip()
