"""`rolegraph report`"""

from pathlib import Path
from typing import Annotated

import typer

from . import options
from .progress import run_showing_progress
from .terminal import exit_with, harmless, plain_errors, say_json, usage_line, warn, warn_of_issues

_PAGES, _MARKDOWN = (".html", ".htm"), (".md", ".markdown")


def report(
    topic: Annotated[str, typer.Argument(metavar="TOPIC")],
    paths: options.Paths,
    file: Annotated[Path, typer.Option("--output", "-o", help="The .html or .md file to write.")],
    max_sections: Annotated[int, typer.Option(min=1, help="Most sections.")] = 6,
    sources: options.Sources = None,
    instructions: options.Instructions = None,
    semantic: options.Semantic = False,
    model: options.Model = None,
    max_calls: options.MaxCalls = None,
    max_total_tokens: options.MaxTotalTokens = None,
    max_cost: options.MaxCost = None,
    max_concurrency: options.MaxConcurrency = None,
    call_timeout: options.CallTimeout = None,
    prices: options.Prices = None,
    escalate: options.Escalate = None,
    as_json: options.AsJson = False,
) -> None:
    """Write a cited, checked report from your documents."""
    context = options.context_of(locals())
    if not topic.strip():
        raise typer.BadParameter("The topic is empty.", param_hint="TOPIC")
    _check_before_paying(file, paths)
    from .. import graphs
    from .library import open_library

    with plain_errors():
        library = open_library(paths, semantic)
        team = graphs.report(
            library, max_sections=max_sections, sources=sources, instructions=instructions
        )
        output = run_showing_progress(team, {"task": topic}, context)
        if as_json:
            say_json(output)
        if output["result"] is not None:
            is_page = file.suffix.lower() in _PAGES
            file.write_text(
                harmless(graphs.report_html(output) if is_page else output["result"]), "utf-8"
            )
            digest = ", a digest of quotations since no model is set" * (
                output["mode"] == "extractive"
            )
            warn(f"Wrote {file}{digest}.")
    warn_of_issues(output)
    warn(usage_line(output["usage"]))
    exit_with(output)


def _check_before_paying(file: Path, paths: list[Path]) -> None:
    if file.suffix.lower() not in (*_PAGES, *_MARKDOWN) or file.is_dir():
        problem = "It must be a file whose name ends in .html or .md."
    elif not file.parent.is_dir():
        problem = f"There is no folder {file.parent}."
    elif file.resolve() in map(Path.resolve, paths):
        problem = "It would overwrite one of the documents."
    else:
        return
    raise typer.BadParameter(problem, param_hint="--output")
