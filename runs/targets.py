"""A target names a team, such as `team.py:graph`, so that a stored run can load it again."""

import importlib
import importlib.util
import sys
import sysconfig
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .. import graphs
from ..knowledge import Library, LocalEntailment
from ..nodes import Agent, TeamGraph

Target = dict[str, Any]
"""`name` is `file.py:name`, `module:name`, `ask` or `report`, as given in the folder `cwd`."""

OpenLibrary = Callable[..., Library]


def target_named(name: str, **arguments: Any) -> Target:
    return {"name": name, "cwd": str(Path.cwd()), **arguments}


def as_team(member: Any) -> TeamGraph:
    """Return a rolegraph graph. Any other member becomes the only stage of a pipeline."""
    if isinstance(member, Agent):
        return member.graph
    return member if isinstance(member, TeamGraph) else graphs.pipeline(member)


def target_and_team(given: Any) -> tuple[Target | None, TeamGraph]:
    if isinstance(given, str):
        target = target_named(given)
        return target, load_team(target)
    return None, as_team(given)


def load_team(target: Target, open_library: OpenLibrary | None = None) -> TeamGraph:
    name, cwd = target["name"], Path(target["cwd"])
    if name not in ("ask", "report") or "paths" not in target:
        return as_team(lookup(name, cwd))
    folder = Path() if cwd == Path.cwd() else cwd
    paths = [folder / Path(path).expanduser() for path in target["paths"]]
    library = (open_library or Library)(paths, **_search_models(target))
    options = dict(target["options"])
    if options["sources"]:
        options["sources"] = [
            str(folder / s) if (folder / s).exists() else s for s in options["sources"]
        ]
    options["entailment"] = LocalEntailment() if options.get("entailment") else None
    return (graphs.research if name == "ask" else graphs.report)(library, **options)


def _search_models(target: Target) -> dict[str, Any]:
    from ..knowledge import LocalEmbeddings, LocalReranker

    return {
        "embeddings": LocalEmbeddings() if target["semantic"] else None,
        "reranker": LocalReranker() if target.get("rerank") else None,
    }


def lookup(target: str, cwd: Path) -> Any:
    place, _, name = target.rpartition(":")
    if not place or not name.isidentifier():
        raise ValueError(f"{target!r} is not like team.py:graph or module:graph.")
    file = (cwd / place).resolve() if place.endswith(".py") else None
    if file and not file.is_file():
        raise FileNotFoundError(f"There is no file {file}.")
    # `python` adds this folder too, so that the target can import its neighbours.
    if (folder := str(file.parent if file else cwd)) not in sys.path:
        sys.path.insert(0, folder)
    try:
        names = _run_file(file) if file else vars(importlib.import_module(place))
    except Exception as error:
        said = f"{type(error).__name__}: {error}{place_in_users_code(error)}"
        raise ValueError(f"Cannot load {place}: {said}") from error
    if name not in names:
        teams = [key for key, value in names.items() if hasattr(value, "astream")]
        teams = [key for key in teams if not isinstance(names[key], type)]
        raise ValueError(f"{place} has no {name!r}. Its teams are: {', '.join(teams) or 'none'}.")
    return names[name]


def place_in_users_code(error: BaseException) -> str:
    """Return the last line of the user's code that the error passed through, in brackets."""
    installed = [sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib", "scripts")]
    for frame, line in reversed([*traceback.walk_tb(error.__traceback__)]):
        file, module = frame.f_code.co_filename, frame.f_globals.get("__name__", "")
        if not (module.startswith("rolegraph.") or file.startswith(("<", *installed))):
            return f" ({Path(file).name}, line {line})"
    return ""


def _run_file(path: Path) -> dict[str, Any]:
    spec = importlib.util.spec_from_file_location(f"rolegraph_target_{path.stem}", path)
    assert spec is not None and spec.loader is not None
    # The module is registered, since pydantic and dataclasses look a class's module up by name.
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return vars(module)
