"""`rolegraph draw`"""

from pathlib import Path
from typing import Annotated

import typer

from .. import options
from ..execution import load
from ..terminal import say


def draw(
    target: options.Target,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .svg or .mmd file to write.")
    ] = None,
    nested: Annotated[bool, typer.Option(help="Show the graphs inside it.")] = True,
) -> None:
    """Draw a graph on this machine. With no file, print it as Mermaid."""
    suffix = output.suffix.lower() if output else ""
    if output and suffix not in (".svg", ".mmd", ".mermaid"):
        raise typer.BadParameter("The name must end in .svg or .mmd", param_hint="--output")
    from ...nodes.runtime.drawing import to_mermaid
    from ...runs.targets import target_named

    graph = load(target_named(target))
    drawing = graph.svg(nested=nested) if suffix == ".svg" else to_mermaid(graph, nested=nested)
    if output:
        output.write_text(drawing, "utf-8")
    else:
        say(drawing)
