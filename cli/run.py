"""`rolegraph run`"""

from typing import Annotated

import typer

from . import options
from .progress import run_showing_progress
from .targets import Target, load_team
from .terminal import exit_with, plain_errors, say_json, say_result


def run(
    target: Target,
    task: Annotated[str, typer.Argument(metavar="TASK", help="Text, or - for standard input.")],
    variables: options.Variables = None,
    items: options.Items = None,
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
    """Run a graph or an agent on a task."""
    context = options.context_of(locals())
    with plain_errors():
        given = options.input_of(task, variables, items)
        output = run_showing_progress(load_team(target), given, context)
    if as_json:
        say_json(output)
    else:
        say_result(output)
    exit_with(output)
