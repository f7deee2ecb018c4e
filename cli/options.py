"""The flags of every command that runs a team."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer


def _like_a_target(target: str) -> str:
    if ":" not in target:
        raise typer.BadParameter(f"{target!r} is not like team.py:graph")
    return target


Target = Annotated[
    str,
    typer.Argument(metavar="TARGET", help="file.py:name or module:name", callback=_like_a_target),
]
Task = Annotated[str, typer.Argument(metavar="TASK", help="Text, or - for standard input.")]
RunId = Annotated[str, typer.Argument(metavar="ID")]
Id = Annotated[str | None, typer.Option(help="The run's name.")]
Store = Annotated[
    str | None,
    typer.Option(help="A postgresql:// URL or a SQLite file. By default ROLEGRAPH_STORE."),
]
Temporal = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="By default TEMPORAL_ADDRESS.")
]
QueueName = Annotated[str, typer.Option(help="Keeps apart the workers of different stores.")]
Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files and folders.")]
Sources = Annotated[
    list[str] | None, typer.Option("--only", metavar="FILE", help="Search only these documents.")
]
Instructions = Annotated[str | None, typer.Option(help="For the answer's language and style.")]
Semantic = Annotated[bool, typer.Option("--semantic", help="Search by meaning as well.")]

Model = Annotated[
    str | None, typer.Option(help="For agents that name none. By default ROLEGRAPH_MODEL.")
]
MaxCalls = Annotated[int | None, typer.Option(min=0, help="Most requests to models.")]
MaxTotalTokens = Annotated[int | None, typer.Option(min=0, help="Most tokens, in and out.")]
MaxCost = Annotated[float | None, typer.Option(min=0, help="Most US dollars.")]
MaxConcurrency = Annotated[int | None, typer.Option(min=1, help="Model calls in flight.")]
CallTimeout = Annotated[float | None, typer.Option(min=0.001, help="Seconds for one model call.")]
Prices = Annotated[
    list[str] | None,
    typer.Option("--price", metavar="MODEL=IN,OUT", help="Dollars for a million tokens."),
]
Escalate = Annotated[
    bool | None,
    typer.Option("--escalate", help="Ask a person at a round cap, a tie or low confidence."),
]
Cache = Annotated[bool | None, typer.Option("--cache", help="Reuse replies kept on disk.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
Variables = Annotated[
    list[str] | None, typer.Option("--var", metavar="NAME=TEXT", help="Fills {{NAME}}.")
]
Items = Annotated[
    list[str] | None, typer.Option("--item", metavar="TEXT", help="One item for map_reduce.")
]

_SETTINGS = (
    "model",
    "max_calls",
    "max_total_tokens",
    "max_cost",
    "max_concurrency",
    "call_timeout",
    "escalate",
    "cache",
)


def context_of(arguments: dict[str, Any]) -> dict[str, Any]:
    """The settings among a command's arguments, where they were given."""
    context = {name: arguments[name] for name in _SETTINGS if arguments.get(name) is not None}
    prices = arguments.get("prices")
    return context | ({"prices": dict(map(_price, prices))} if prices else {})


def input_of(task: str, variables: list[str] | None, items: list[str] | None) -> dict[str, Any]:
    task = sys.stdin.buffer.read().decode("utf-8-sig") if task == "-" else task
    if not task.strip():
        raise typer.BadParameter("The task is empty.", param_hint="TASK")
    return {"task": task, "vars": vars_of(variables), "items": items}


def vars_of(variables: list[str] | None) -> dict[str, str]:
    pairs = [variable.partition("=") for variable in variables or ()]
    if not all(equals for _, equals, _ in pairs):
        raise typer.BadParameter("Give each as NAME=TEXT.", param_hint="--var")
    return {name: text for name, _, text in pairs}


def _price(flag: str) -> tuple[str, dict[str, float]]:
    model, _, numbers = flag.rpartition("=")
    try:
        read, written = map(float, numbers.split(","))
    except ValueError:
        model, read, written = "", 0, 0
    if not model:
        raise typer.BadParameter(f"{flag!r} is not like llama3=0.5,2", param_hint="--price")
    return model, {"input": read, "output": written}
