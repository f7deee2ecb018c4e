"""Write a report or an answer as a Word file."""

from collections.abc import Mapping
from datetime import UTC, datetime
from io import BytesIO
from typing import Any

from .assembly import one_line
from .labels import labels_in, language_of
from .quoted_lines import laid_out

_LONGEST_PROPERTY = 255


def report_docx(output: Mapping[str, Any], *, question: str | None = None) -> bytes:
    """Return a report or an answer as the bytes of a Word file.

    Citations become footnotes. An unsupported sentence is marked, with the reason in a comment.

    Args:
        output: The output of a `report` or a `research` graph.
        question: The title. A report has one of its own, which this replaces.

    Raises:
        ValueError: The output has no cited text, as when the run failed.
    """
    from .word_blocks import Body
    from .word_markup import storable
    from .word_scripts import mark_scripts
    from .word_styles import styled_document

    sections = _sections_of(output)
    title = one_line(storable(question or output.get("title") or ""))
    language = language_of({"title": title, "sections": sections})
    labels = labels_in(language)
    document = styled_document(language)
    body = Body(document, output["evidence"], labels)
    if title:
        body.add_plain(title, "Title")
    if output.get("mode") == "extractive":
        body.add_plain(labels.digest, "Remark")
    body.add_key({claim["verdict"] for claim in output["claims"]})
    for section in sections:
        if section["heading"]:
            body.add_plain(section["heading"], "Heading1")
        body.add_markdown(section["text"], section["claims"], 2 if section["heading"] else 1)
    if output["issues"]:
        body.add_plain(labels.open_issues, "Heading1")
        body.add_bullets(body.notes.named_in(found["message"]) for found in output["issues"])
    body.add_sources()
    for root in (document.element, body.notes.root):
        mark_scripts(root, language)

    about = document.core_properties
    about.title, about.language = title[:_LONGEST_PROPERTY], language
    about.author = about.comments = about.last_modified_by = ""
    about.created = about.modified = datetime.now(UTC)
    document.save(file := BytesIO())
    return file.getvalue()


def _sections_of(output: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    if not (isinstance(output.get("result"), str) and output.keys() >= {"claims", "evidence"}):
        raise ValueError("report_docx takes the output of a report or research that did not fail.")
    if output.get("sections"):
        return output["sections"]
    answer = laid_out(output, set()) if output.get("mode") == "extractive" else output
    return [{"heading": "", "text": answer["result"], "claims": answer["claims"]}]
