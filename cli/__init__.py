"""The `rolegraph` command. Commands import the library when they run, so that help is quick."""

import sys
from io import TextIOWrapper
from typing import Annotated

import typer

from .commands.ask import ask
from .commands.compare import compare
from .commands.draw import draw
from .commands.estimate import estimate
from .commands.recommend import recommend
from .commands.report import report
from .commands.resume import resume
from .commands.run import run
from .commands.runs import runs
from .commands.serve import serve
from .commands.show import show
from .commands.submit import submit
from .commands.worker import worker

app = typer.Typer(
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    ask,
    report,
    run,
    resume,
    runs,
    show,
    draw,
    estimate,
    recommend,
    compare,
    serve,
    worker,
    submit,
):
    app.command()(command)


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
