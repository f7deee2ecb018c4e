"""`rolegraph new`"""

import json
import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from ..starter import starter_files
from ..terminal import say


def _schema() -> str:
    from ...graphs import team_schema

    return json.dumps(team_schema(), indent=1)


def _say_schema(asked: bool) -> None:
    if asked:
        say(_schema())
        raise typer.Exit


_SCHEMA = typer.Option(
    "--schema",
    callback=_say_schema,
    is_eager=True,
    help="Only print the JSON Schema of team files.",
)


def new(
    folder: Annotated[Path, typer.Argument(metavar="NAME", help="The project's folder.")],
    schema: Annotated[bool, _SCHEMA] = False,
) -> None:
    """Write a small project: a team in YAML, a tool, documents and a test."""
    files = starter_files(folder.resolve().name, f"{_schema()}\n")
    if folder.exists() and not folder.is_dir():
        raise FileExistsError(f"{folder} is a file. Choose another name.")
    outermost = dict.fromkeys(Path(name).parts[0] for name in files)
    if taken := [name for name in outermost if os.path.lexists(folder / name)]:
        raise FileExistsError(
            f"{folder} already has {', '.join(taken)}, so nothing was written. Choose another name."
        )
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("x", encoding="utf-8") as file:
            file.write(text)
    say(f"Wrote a project in {folder}. Its README has more to try than this, which needs no key:\n")
    say(f"  cd {shlex.quote(str(folder))}")
    say('  rolegraph run team.yaml:lookup "How long do refunds take?"')
