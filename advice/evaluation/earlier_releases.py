"""Works out the keys under which earlier releases saved runs, so that those can be carried over.

Their keys hash their own bytecode along with the user's team, and say nothing else. So only their
own code can tell that a team is the same. It is read from the git clone that rolegraph was
installed from, and the team is made again with it.
"""

import io
import json
import subprocess
import sys
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from ...knowledge import Library
from ...models.providers.specs import model_name
from ...nodes import TeamGraph
from ...state import Settings, as_text
from ...state.recipe import recipe_of
from .arguments import arguments_of, is_ours
from .fingerprint import libraries_in, snapshot_of

_FOLDERS = ("advice", "graphs", "knowledge", "models", "nodes", "runs", "state")
_SETUP = ("model", "max_calls", "max_total_tokens", "max_cost", "call_timeout", "prices", "cache")


class _Release(NamedTuple):
    commit: str
    module: str
    function: str


_RELEASES = (
    _Release("71111d663d6a6bc78cd85a3019fd904dbef570c8", "evaluation.fingerprint", "fingerprint"),
    _Release("4fb6bd4c69654a3ea6caee795d207b9e30be5a04", "makeup", "makeup_of"),
)


def earlier_setup(settings: Settings) -> list[Any]:
    return [model_name(settings.model or ""), *map(settings.storable().get, _SETUP)]


def earlier_fingerprints(team: Any, saved_at: float) -> list[str]:
    """Return what each earlier release called this team, of those that can be found and tell."""
    if not all(_is_unchanged(library, saved_at) for library in libraries_in(team)):
        return []
    found = []
    for release in _RELEASES:
        # Whatever it cannot make, such as a team with a newer argument, it cannot have saved.
        with suppress(Exception):
            package = _imported(release.commit)
            hashing: Any = import_module(f"{package}.advice.{release.module}")
            hashing._OURS = (f"{package}.graphs", f"{package}.nodes")
            found.append(as_text(getattr(hashing, release.function)(_remade(team, package, {}))))
    return found


def _is_unchanged(library: Library, since: float) -> bool:
    """Their keys left documents out. The dates of files, and of their folders, tell of a change."""
    files = [Path(document.source) for document in snapshot_of(library).documents]
    try:
        stats = [path.stat() for path in {*files, *(file.parent for file in files)}]
    except (OSError, ValueError):
        return False
    return all(max(stat.st_mtime, stat.st_ctime) <= since for stat in stats)


def _remade(value: Any, package: str, known: dict[int, Any]) -> Any:
    """An object that the team holds twice is made once, since the keys tell the two apart."""
    if id(value) not in known:
        known[id(value)] = (value, _make(value, package, known))
    return known[id(value)][1]


def _make(value: Any, package: str, known: dict[int, Any]) -> Any:
    def remade(part: Any) -> Any:
        return _remade(part, package, known)

    def public(folder: str, name: str) -> Any:
        return getattr(import_module(f"{package}.{folder}"), name)

    if isinstance(value, TeamGraph):
        if value.builder.pattern == "single":
            return remade(next(iter(value.builder.roster))).graph
        if (recipe := recipe_of(value.builder)) is None:
            raise TypeError("A pattern of the user's own cannot be made again.")
        given = recipe.arguments
        return public("graphs", recipe.factory)(*map(remade, given.args), **remade(given.kwargs))
    if isinstance(value, Library):
        stand_in = object.__new__(public("knowledge", "Library"))
        vars(stand_in)["search"] = value.search
        return stand_in
    if is_ours(value) and (folder := type(value).__module__.split(".")[1]) == "nodes":
        if (arguments := arguments_of(value)) is None:
            raise TypeError("It does not keep its arguments.")
        return public(folder, type(value).__name__)(**remade(arguments))
    if isinstance(value, Mapping):
        return {key: remade(part) for key, part in value.items()}
    return type(value)(map(remade, value)) if type(value) in (list, tuple) else value


@cache
def _imported(commit: str) -> str:
    """Import a release beside this one, and return its package's name."""
    archive, name = _archive(commit), f"_rolegraph_{commit[:7]}"
    package: Any = sys.modules.setdefault(name, ModuleType(name))
    package.folder = TemporaryDirectory()
    archive.extractall(package.folder.name)
    package.__path__ = [package.folder.name]
    if "state/aliases.py" in archive.namelist():
        # They are found by the package's real name.
        vars(import_module(f"{name}.state.aliases"))["add_old_paths"] = lambda _: None
    return name


def _archive(commit: str) -> zipfile.ZipFile:
    for clone in _clones():
        command = ["git", "-C", clone, "archive", "--format=zip", commit, *_FOLDERS]
        done = subprocess.run(command, capture_output=True, check=False)
        if done.returncode == 0:
            return zipfile.ZipFile(io.BytesIO(done.stdout))
    raise FileNotFoundError(f"No clone of rolegraph has the commit {commit}.")


def _clones() -> list[str]:
    """Return the folder that this code is in, and the one that pip noted as its origin."""
    noted = (one.read_text("direct_url.json") for one in distributions(name="rolegraph"))
    origins = [urlsplit(json.loads(note)["url"]) for note in noted if note]
    here = str(Path(__file__).parents[2])
    return [here, *(url2pathname(url.path) for url in origins if url.scheme == "file")]
