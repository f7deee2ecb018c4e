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
    as_json: options.AsJson = False,
) -> None:
    """Say what a run can cost, without sending a request."""
    from ... import advice
    from ...runs.targets import target_named

    given = options.input_of(task, variables, items)
    found = advice.estimate(load(target_named(target)), given, context, reply_tokens=reply_tokens)
    if as_json:
        say_json(found)
        return
    for name, form in (
        ("calls", "{:,}"),
        ("tokens", "{:,}"),
        ("cost", "${:.4f}"),
        ("depth", "{:,}"),
    ):
        ends = [form.format(end) if end is not None else "unknown" for end in found[name].values()]
        say(f"{name:<7} {' to '.join(dict.fromkeys(ends))}")
    say("\nThis assumes:\n" + "\n".join(f"  {line}" for line in found["assumes"]))
    if found["unknown"]:
        say("Not known:\n" + "\n".join(f"  {u['member']}: {u['reason']}" for u in found["unknown"]))
