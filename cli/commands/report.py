"""`rolegraph report`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from .. import options
from ..execution import start
from ..result_file import check_before_paying
from ..settings import with_settings


@with_settings(recording=True)
def report(
    context: Any,
    topic: Annotated[str, typer.Argument(metavar="TOPIC", help="Its first line is the title.")],
    paths: options.Paths,
    file: Annotated[
        Path, typer.Option("--output", "-o", help="The .html, .md or .docx file to write.")
    ],
    max_sections: Annotated[int, typer.Option(min=1, help="Most sections.")] = 6,
    sources: options.Sources = None,
    instructions: options.Instructions = None,
    semantic: options.Semantic = False,
    rerank: options.Rerank = False,
    entailment: options.Entailment = False,
    max_rounds: options.MaxRounds = 2,
    max_hops: options.MaxHops = 2,
    max_evidence: options.MaxEvidence = 32_000,
    id: options.Id = None,
    store: options.Store = None,
    as_json: options.AsJson = False,
) -> None:
    """Write a cited, checked report from your documents."""
    if not topic.strip():
        raise typer.BadParameter("The topic is empty.", param_hint="TOPIC")
    check_before_paying(file, paths)
    chosen = {"max_sections": max_sections, "sources": sources, "instructions": instructions}
    chosen |= {"max_rounds": max_rounds, "max_hops": max_hops, "entailment": entailment}
    chosen |= {"max_evidence": max_evidence}
    library = {"paths": [*map(str, paths)], "semantic": semantic, "rerank": rerank}
    start(
        "report",
        {"task": topic},
        context,
        id,
        store,
        as_json,
        **library,
        options=chosen,
        file=str(file),
    )
