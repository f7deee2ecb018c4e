"""`rolegraph ask`"""

from typing import Annotated, Any

import typer

from . import options
from .progress import run_showing_progress
from .terminal import exit_with, plain_errors, say, say_json, usage_line, warn, warn_of_issues

_EXTRACTIVE = "Extractive answer: no model is set, so these are quotations. --model writes one."


def ask(
    question: Annotated[str, typer.Argument(metavar="QUESTION")],
    paths: options.Paths,
    sources: options.Sources = None,
    instructions: options.Instructions = None,
    semantic: options.Semantic = False,
    model: options.Model = None,
    max_rounds: Annotated[int, typer.Option(min=0, help="Most revisions of the answer.")] = 2,
    max_calls: options.MaxCalls = None,
    max_total_tokens: options.MaxTotalTokens = None,
    max_cost: options.MaxCost = None,
    max_concurrency: options.MaxConcurrency = None,
    call_timeout: options.CallTimeout = None,
    prices: options.Prices = None,
    escalate: options.Escalate = None,
    as_json: options.AsJson = False,
) -> None:
    """Give a cited, checked answer from your documents."""
    if not question.strip():
        raise typer.BadParameter("The question is empty.", param_hint="QUESTION")
    context = options.context_of(locals())
    from ..graphs import research
    from .library import open_library

    with plain_errors():
        library = open_library(paths, semantic)
        team = research(library, max_rounds=max_rounds, sources=sources, instructions=instructions)
        output = run_showing_progress(team, {"task": question}, context)
    if as_json:
        say_json(output)
    else:
        _say_answer(output)
    exit_with(output)


def _say_answer(output: dict[str, Any]) -> None:
    warn("")
    if output["result"] is not None:
        say(output["result"])
        cited = {number for claim in output["claims"] for number in claim["cites"]}
        say("\nSources:")
        for number, passage in enumerate(output["evidence"], 1):
            if number in cited:
                say(f"  [{number}] {passage['source']}, {passage['location']}")
    warn_of_issues(output)
    say()
    if output["mode"] == "extractive" and output["result"] is not None:
        say(_EXTRACTIVE)
    say(usage_line(output["usage"]))
