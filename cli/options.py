"""Arguments and flags that several commands share."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer


def is_target(text: str) -> bool:
    return ":" in text or text.lower().endswith((".yaml", ".yml"))


def _like_a_target(target: str) -> str:
    if not is_target(target):
        raise typer.BadParameter(f"{target!r} is not like team.yaml or team.py:graph")
    return target


Target = Annotated[
    str,
    typer.Argument(
        metavar="TARGET",
        help="file.yaml, file.yaml:name, file.py:name or module:name",
        callback=_like_a_target,
    ),
]
Task = Annotated[str, typer.Argument(metavar="TASK", help="Text, or - for standard input.")]
RunId = Annotated[str, typer.Argument(metavar="ID", help="As `rolegraph runs` lists it.")]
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
    list[str] | None,
    typer.Option("--source", "--only", metavar="FILE", help="Search only these documents."),
]
Entailment = Annotated[
    bool, typer.Option("--entailment", help="Check what claims mean, with a local model.")
]

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
Variables = Annotated[
    list[str] | None, typer.Option("--var", metavar="NAME=TEXT", help="Fills {{NAME}}.")
]
Items = Annotated[
    list[str] | None, typer.Option("--item", metavar="TEXT", help="One item for map_reduce.")
]


def input_of(task: str, variables: list[str] | None, items: list[str] | None) -> Any:
    task = sys.stdin.buffer.read().decode("utf-8-sig") if task == "-" else task
    if not task.strip():
        raise typer.BadParameter("The task is empty.", param_hint="TASK")
    return {"task": task, "vars": vars_of(variables), "items": items}


def vars_of(variables: list[str] | None) -> dict[str, str]:
    pairs = [variable.partition("=") for variable in variables or ()]
    if not all(equals for _, equals, _ in pairs):
        raise typer.BadParameter("Give each as NAME=TEXT.", param_hint="--var")
    return {name: text for name, _, text in pairs}
