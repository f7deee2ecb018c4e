"""`load`, which makes the team that a YAML file declares."""

import os
import warnings
from pathlib import Path
from typing import Any

from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer

from ...knowledge.loaders.plain_text import open_text
from ...nodes import Agent, TeamGraph
from ..pipeline import pipeline
from .builder import Builder
from .document import MOST_BYTES, parse
from .mistakes import Mistake, nearest
from .planner import Planner


def load(
    path: str | os.PathLike[str],
    name: str | None = None,
    *,
    checkpointer: Checkpointer = None,
    store: BaseStore | None = None,
) -> TeamGraph[Any]:
    """Return the team that a YAML file declares. Its import paths run code, as a script would.

    Args:
        path: The file. The paths in it are relative to its folder.
        name: One of its named teams or agents, in place of its `team`.
        checkpointer: Lets the team remember a thread's turns, and pause.
        store: A LangGraph store for its tools and functions.

    Raises:
        FileNotFoundError: There is no such file.
        ValueError: The file has a mistake. The message names the line and the likely cure.
    """
    team = as_team(load_member(Path(path), name))
    if checkpointer is None and store is None:
        return team
    return team.builder.compile(  # pyright: ignore[reportReturnType]
        team.checkpointer if checkpointer is None else checkpointer,
        store=team.store if store is None else store,
    )


def load_member(path: Path, name: str | None = None) -> Any:
    """Return what the file declares as it is, which may be an agent or a function."""
    file = path.expanduser().absolute()
    if not file.is_file():
        near = nearest(file.name, [one.name for one in file.parent.glob("*.y*ml")])
        cure = f" Did you mean {near}?" if near else ""
        raise FileNotFoundError(f"There is no file {file}.{cure}")
    if file.stat().st_size > MOST_BYTES:
        raise ValueError(f"{path} is over the limit of {MOST_BYTES:,} bytes for a team's file.")
    text = open_text(file).read()
    try:
        planner = Planner(parse(text), file.parent)
        plan = planner.plan(name)
        for line, doubt in sorted(planner.doubts):
            warnings.warn_explicit(doubt, UserWarning, str(path), line)
        member = Builder(file.parent).build(plan)
        if not (callable(member) or hasattr(member, "astream") or hasattr(member, "perform")):
            kind = type(member).__name__
            raise Mistake(getattr(plan, "line", 0), f"Name a team. This {kind} cannot be run.")
    except Mistake as mistake:
        place = f"{path}, line {mistake.line}" if mistake.line else path
        raise ValueError(f"{place}: {mistake}") from mistake.__cause__
    except RecursionError:
        raise ValueError(f"{path} is nested too deeply to load.") from None
    return member


def as_team(member: Any) -> TeamGraph:
    """Return a rolegraph graph. Any other member becomes the only stage of a pipeline."""
    if isinstance(member, Agent):
        return member.graph
    return member if isinstance(member, TeamGraph) else pipeline(member)
