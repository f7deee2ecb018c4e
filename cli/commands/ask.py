"""`rolegraph ask`"""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from .. import options
from ..execution import start
from ..research_flags import with_research_flags
from ..result_file import check_before_paying, check_not_among
from ..settings import with_settings


@with_settings(recording=True)
@with_research_flags
def ask(
    context: Any,
    question: Annotated[
        str,
        typer.Argument(metavar="QUESTION", help="In the documents' language, if no model is set."),
    ],
    paths: options.Paths,
    file: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Also write it to this .html, .md or .docx file."),
    ] = None,
    *,
    target: dict[str, Any],
    id: options.Id = None,
    store: options.Store = None,
    as_json: options.AsJson = False,
) -> None:
    """Give a cited, checked answer from your documents."""
    if not question.strip():
        raise typer.BadParameter("The question is empty.", param_hint="QUESTION")
    if os.path.exists(question) and not all(map(os.path.exists, paths)):
        raise typer.BadParameter("The question comes first, and then the documents.")
    if file:
        check_before_paying(file, paths)
        check_not_among(file, paths)
        # The stored target names the file, so that `resume` writes it too.
        target |= {"file": str(file), "question": question}
    start("ask", {"task": question}, context, id, store, as_json, **target)
