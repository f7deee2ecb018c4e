"""`rolegraph ask`"""

from typing import Annotated

import typer

from . import options
from .execution import start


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
    cache: options.Cache = None,
    id: options.Id = None,
    store: options.Store = None,
    as_json: options.AsJson = False,
) -> None:
    """Give a cited, checked answer from your documents."""
    arguments = dict(locals())
    if not question.strip():
        raise typer.BadParameter("The question is empty.", param_hint="QUESTION")
    chosen = {name: arguments[name] for name in ("max_rounds", "sources", "instructions")}
    start(
        "ask",
        {"task": question},
        arguments,
        paths=[*map(str, paths)],
        semantic=semantic,
        options=chosen,
    )
