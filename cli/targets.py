"""Finds the graph or agent that `file.py:name` or `module:name` stands for."""

import importlib
import importlib.util
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

Target = Annotated[str, typer.Argument(metavar="TARGET", help="file.py:name or module:name")]


def load_team(target: str) -> Any:
    """A graph of this library. Any other member is made the one stage of a pipeline."""
    from ..graphs import pipeline
    from ..nodes import Agent, TeamGraph

    found = _lookup(target)
    if isinstance(found, Agent):
        return found.graph
    return found if isinstance(found, TeamGraph) else pipeline(found)


def _lookup(target: str) -> Any:
    place, _, name = target.rpartition(":")
    if not place or not name.isidentifier():
        raise typer.BadParameter(f"{target!r} is not like team.py:graph", param_hint="TARGET")
    is_file = place.endswith(".py")
    if is_file and not Path(place).is_file():
        raise FileNotFoundError(f"There is no file {place}.")
    # As `python` itself would, so that the target can import its neighbours.
    sys.path.insert(0, str(Path(place).resolve().parent if is_file else Path.cwd()))
    try:
        with redirect_stdout(sys.stderr):
            names = _run_file(Path(place)) if is_file else vars(importlib.import_module(place))
    except Exception as error:
        raise ValueError(f"Cannot load {place}: {type(error).__name__}: {error}") from None
    if name not in names:
        teams = [key for key, value in names.items() if hasattr(value, "astream")]
        teams = [key for key in teams if not isinstance(names[key], type)]
        raise ValueError(f"{place} has no {name!r}. Its teams are: {', '.join(teams) or 'none'}.")
    return names[name]


def _run_file(path: Path) -> dict[str, Any]:
    spec = importlib.util.spec_from_file_location(f"rolegraph_target_{path.stem}", path.resolve())
    assert spec is not None and spec.loader is not None
    # Registered, since pydantic and dataclasses look a class's module up by name.
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return vars(module)
