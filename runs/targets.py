"""A target names a team, such as `team.py:graph`, so that a stored run can load it again."""

import re
from collections.abc import Callable
from importlib import import_module
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from .. import graphs
from ..graphs.declarative import as_team, load_member
from ..graphs.declarative.imports import add_to_import_path, described, run_file
from ..knowledge import Library, LocalEntailment
from ..nodes import TeamGraph

Target = dict[str, Any]
"""`name` is a TARGET of the commands, or `ask` or `report`, as given in the folder `cwd`."""

OpenLibrary = Callable[..., Library]

_IN_YAML = re.compile(r"(.+?\.ya?ml)(?::(.+))?", re.IGNORECASE)


def target_named(name: str, **arguments: Any) -> Target:
    return {"name": name, "cwd": str(Path.cwd()), **arguments}


def target_and_team(given: Any) -> tuple[Target | None, TeamGraph]:
    if isinstance(given, str | PathLike):
        target = target_named(fspath(given))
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
    if declared := _IN_YAML.fullmatch(target):
        folder = Path() if cwd == Path.cwd() else cwd
        return load_member(folder / Path(declared[1]).expanduser(), declared[2])
    place, _, name = target.rpartition(":")
    if not place or not name.isidentifier():
        raise ValueError(f"{target!r} is not like team.yaml, team.py:graph or module:graph.")
    file = (cwd / place).resolve() if place.endswith(".py") else None
    if file and not file.is_file():
        raise FileNotFoundError(f"There is no file {file}.")
    add_to_import_path(file.parent if file else cwd)
    try:
        module = run_file(file, f"rolegraph_target_{file.stem}") if file else import_module(place)
    except Exception as error:
        raise ValueError(f"Cannot load {place}: {described(error)}") from error
    if name not in (names := vars(module)):
        teams = [key for key, value in names.items() if hasattr(value, "astream")]
        teams = [key for key in teams if not isinstance(names[key], type)]
        raise ValueError(f"{place} has no {name!r}. Its teams are: {', '.join(teams) or 'none'}.")
    return names[name]
