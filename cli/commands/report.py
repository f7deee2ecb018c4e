"""`rolegraph report`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from .. import options
from ..execution import start
from ..research_flags import with_research_flags
from ..result_file import check_before_paying
from ..settings import with_settings


@with_settings(recording=True)
@with_research_flags
def report(
    context: Any,
    topic: Annotated[str, typer.Argument(metavar="TOPIC", help="Its first line is the title.")],
    paths: options.Paths,
    file: Annotated[
        Path, typer.Option("--output", "-o", help="The .html, .md or .docx file to write.")
    ],
    max_sections: Annotated[int, typer.Option(min=1, help="Most sections.")] = 6,
    *,
    target: dict[str, Any],
    id: options.Id = None,
    store: options.Store = None,
    as_json: options.AsJson = False,
) -> None:
    """Write a cited, checked report from your documents."""
    if not topic.strip():
        raise typer.BadParameter("The topic is empty.", param_hint="TOPIC")
    check_before_paying(file, paths)
    target["options"]["max_sections"] = max_sections
    start("report", {"task": topic}, context, id, store, as_json, **target, file=str(file))
