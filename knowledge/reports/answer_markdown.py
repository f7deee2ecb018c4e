"""Write one answer as a Markdown file, with the numbers that its citations already have."""

from collections.abc import Mapping
from typing import Any

from ..text.languages import detect_language
from .assembly import inert_markdown, one_line, source_label
from .labels import labels_in
from .quoted_lines import laid_out


def answer_markdown(output: Mapping[str, Any], question: str) -> str:
    labels = labels_in(detect_language(f"{question}\n{output['result']}"))
    parts = [f"# {one_line(question)}"]
    if output["mode"] == "extractive":
        parts += [f"*{labels.digest}*", laid_out(output, set())["result"]]
    else:
        parts.append(output["result"])
    if output["issues"]:
        listed = (f"- {' '.join(found['message'].split())}" for found in output["issues"])
        parts += [f"## {labels.open_issues}", "\n".join(listed)]
    cited = {number for claim in output["claims"] for number in claim["cites"]}
    numbered = enumerate(output["evidence"], 1)
    sources = (f"- [{n}] {source_label(passage)}" for n, passage in numbered if n in cited)
    return inert_markdown("\n\n".join([*parts, f"## {labels.sources}", "\n".join(sources)])) + "\n"
