"""`rolegraph estimate`"""

from typing import Annotated, Any

import typer

from .. import options
from ..execution import load
from ..settings import with_settings
from ..terminal import say, say_json


@with_settings("model", "prices", "max_calls", "max_total_tokens", "max_cost")
def estimate(
    context: Any,
    target: options.Target,
    task: options.Task,
    reply_tokens: Annotated[
        int | None, typer.Option(min=1, help="The longest reply to expect.")
    ] = None,
    variables: options.Variables = None,
    items: options.Items = None,
    store: options.Store = None,
    as_json: options.AsJson = False,
) -> None:
    """Say what a run is likely to cost, and at least and at most, without sending a request."""
    from ... import advice
    from ...runs.targets import target_named

    given = options.input_of(task, variables, items)
    found = advice.estimate(
        load(target_named(target)), given, context, reply_tokens=reply_tokens, store=store
    )
    if as_json:
        say_json(found)
        return
    for name, form in (
        ("calls", "{:,}"),
        ("tokens", "{:,}"),
        ("cost", "${:.4f}"),
        ("depth", "{:,}"),
    ):
        bounds = found[name]["min"], found[name]["max"]
        least, most = ("unknown" if bound is None else form.format(bound) for bound in bounds)
        shown = least if least == most else f"{least} to {most}"
        if least != most and name in found["likely"]:
            shown += f", likely {form.format(found['likely'][name])}"
        say(f"{name:<7} {shown}")
    say("\nThis assumes:\n" + "\n".join(f"  {line}" for line in found["assumes"]))
    if found["unknown"]:
        say("Not known:\n" + "\n".join(f"  {u['member']}: {u['reason']}" for u in found["unknown"]))
