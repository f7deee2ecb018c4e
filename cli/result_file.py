"""Writes an answer or a report to the file that `--output` names."""

import os
from pathlib import Path
from typing import Any

import typer

from .terminal import harmless, warn

_PAGES, _MARKDOWN, _WORD = (".html", ".htm"), (".md", ".markdown"), ".docx"


def check_before_paying(file: Path, paths: list[Path]) -> None:
    documents = [path.expanduser().resolve() for path in paths]
    if file.suffix.lower() not in (*_PAGES, *_MARKDOWN, _WORD) or file.is_dir():
        problem = "It must be a file whose name ends in .html, .md or .docx."
    elif not file.parent.is_dir():
        problem = f"There is no folder {file.parent}."
    elif file.resolve() in documents:
        problem = "It would overwrite one of the documents."
    elif not os.access(file if file.exists() else file.parent, os.W_OK):
        problem = f"You may not write to {file if file.exists() else file.parent}."
    else:
        return
    raise typer.BadParameter(problem, param_hint="--output")


def check_not_among(file: Path, paths: list[Path]) -> None:
    """Any file in a folder of documents is read as one, even the page of an earlier answer."""
    folders = (path.expanduser().resolve() for path in paths)
    if file.exists() and any(map(file.resolve().is_relative_to, folders)):
        problem = "It would overwrite one of the documents. Choose a file outside their folder."
        raise typer.BadParameter(problem, param_hint="--output")


def write_result(target: dict[str, Any], output: dict[str, Any]) -> None:
    """Only the page of an answer has something to show without a result: the closest passages."""
    file = Path(target["cwd"], target["file"])
    shows_closest = target["name"] == "ask" and file.suffix.lower() in _PAGES
    if output["result"] is None and not shows_closest:
        return warn(f"There is no result, so {file} was not written.")
    contents = _contents(file, output, target)
    try:
        file.write_bytes(contents)
    except OSError as error:
        cure = f"The result is kept. To write it again: rolegraph resume {output['run_id']}"
        raise OSError(f"{file} cannot be written ({error.strerror}). {cure}") from error
    is_digest = target["name"] == "report" and output["mode"] == "extractive"
    return warn(f"Wrote {file}{', a digest of quotations since no model is set' * is_digest}.")


def _contents(file: Path, output: dict[str, Any], target: dict[str, Any]) -> bytes:
    from ..knowledge.reports import answer_html
    from ..knowledge.reports.answer_markdown import answer_markdown

    question = target.get("question")
    if file.suffix.lower() == _WORD:
        from ..knowledge.reports.word import report_docx

        return report_docx(output, question=question)
    if file.suffix.lower() in _PAGES:
        text = answer_html(output, question=question, folder=target["cwd"])
    else:
        text = answer_markdown(output, question) if question else output["result"]
    return harmless(text).encode(errors="replace")
