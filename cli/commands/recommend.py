"""`rolegraph recommend`"""

import os
import sys
from typing import Annotated, Any, Literal, get_args

import typer

from .. import options
from ..settings import with_settings
from ..terminal import say, say_json, warn


@with_settings("model")
def recommend(
    context: Any,
    task: options.Task,
    documents: Annotated[bool | None, typer.Option(help="It rests on your documents.")] = None,
    conversation: Annotated[bool | None, typer.Option(help="It is a conversation.")] = None,
    many_items: Annotated[bool | None, typer.Option(help="It is one job for many items.")] = None,
    side_by_side: Annotated[bool | None, typer.Option(help="Its parts can run at once.")] = None,
    steps: Annotated[
        Literal["one", "known", "unknown"] | None, typer.Option(help="One step, or several.")
    ] = None,
    second_opinion: Annotated[
        Literal["none", "review", "vote", "debate"] | None, typer.Option(help="What kind it needs.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Recommend a pattern, or one agent. A model, or else you, answers what the flags leave out."""
    given = dict(locals())
    from ... import advice
    from ...advice.recommendation.recommender import ASKED, Answers

    answers = {name: given[name] for name in Answers.model_fields}
    if not (context or os.environ.get("ROLEGRAPH_MODEL")) and sys.stdin.isatty():
        answers |= {
            name: _ask(Answers.model_fields[name]) for name in ASKED if answers[name] is None
        }
    found = advice.recommend(options.input_of(task, None, None)["task"], context, **answers)
    if as_json:
        say_json(found)
        return
    if found["assumed"]:
        taken = (f"{name}={found['answers'][name]}" for name in found["assumed"])
        warn(f"Assumed {', '.join(taken)}. See --help to say otherwise.")
    say(f"{found['pattern']}: {found['reason']}\n\n{found['code']}")


def _ask(field: Any) -> Any:
    choices = {c: c for c in get_args(field.annotation)} or {"no": False, "yes": True}
    while True:
        typer.echo(f"{field.description} ({', '.join(choices)}) ", err=True, nl=False)
        said = input().strip().lower()
        if matching := [choice for choice in choices if choice.startswith(said)]:
            return choices[matching[0]]
