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
        shown = {k: "unknown" if v is None else form.format(v) for k, v in found[name].items()}
        span = " to ".join(dict.fromkeys([shown["min"], shown["max"]]))
        has_likely = "likely" in shown and shown["min"] != shown["max"]
        say(f"{name:<7} {span}" + (f", likely {shown['likely']}" if has_likely else ""))
    say("\nThis assumes:\n" + "\n".join(f"  {line}" for line in found["assumes"]))
    if found["unknown"]:
        say("Not known:\n" + "\n".join(f"  {u['member']}: {u['reason']}" for u in found["unknown"]))
