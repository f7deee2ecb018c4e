"""The `rolegraph` command. Commands import the library when they run, so that help is quick."""

import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Annotated

import typer

from .commands.cache import cache
from .errors import plain_errors

_COMMANDS = (
    "ask chat check report new run resume runs show draw estimate recommend compare serve worker "
    "submit"
)

app = typer.Typer(
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for name in _COMMANDS.split():
    app.command()(plain_errors()(getattr(import_module(f".commands.{name}", __name__), name)))
app.add_typer(cache, name="cache")


def _say_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"rolegraph {version('rolegraph')}")
        raise typer.Exit


_VERSION = typer.Option(
    "--version", callback=_say_version, is_eager=True, help="Show the version and exit."
)


@app.callback()
def _about(version: Annotated[bool, _VERSION] = False) -> None:
    """Teams of AI agents that nest, stay within budget and check their claims."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    app(prog_name="rolegraph")
