"""Finds the Python object that an import path names: `file.py:name` or `module:name`."""

import importlib
import importlib.util
import re
import sys
import sysconfig
import traceback
from functools import reduce
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

from .mistakes import nearest, suggestion

IMPORT_PATH = re.compile(r"(.+\.py|[\w.]+):([^\W\d][\w.]*)")


def import_object(path: str, folder: Path) -> Any:
    """A file, or a module that is beside the team's file, is looked for from `folder`."""
    place, _, name = path.rpartition(":")
    file = (folder / (place if place.endswith(".py") else f"{place}.py")).resolve()
    if place.endswith(".py") and not file.is_file():
        near = nearest(file.name, [one.name for one in file.parent.glob("*.py")])
        raise ValueError(f"There is no file {file}." + (f" Did you mean {near}?" if near else ""))
    add_to_import_path(file.parent)
    try:
        module = _import_file(file) if file.is_file() else importlib.import_module(place)
    except Exception as error:
        is_absent = isinstance(error, ModuleNotFoundError)
        cure = ". Install its package, or correct the name." if is_absent else ""
        raise ValueError(f"Cannot load {place}: {described(error)}{cure}") from error
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        cure = suggestion(name, _offered_by(module), "It has")
        raise ValueError(f"{place} has no {name!r}. {cure}") from None


def add_to_import_path(folder: Path) -> None:
    """`python` adds a script's folder too, so that it can import its neighbours."""
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def run_file(path: Path, name: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    # The module is registered, since pydantic and dataclasses look a class's module up by name.
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}{place_in_users_code(error)}"


def place_in_users_code(error: BaseException) -> str:
    """Return the last line of the user's code that the error passed through, in brackets."""
    installed = [sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib", "scripts")]
    for frame, line in reversed([*traceback.walk_tb(error.__traceback__)]):
        file, module = frame.f_code.co_filename, frame.f_globals.get("__name__", "")
        if not (module.startswith("rolegraph.") or file.startswith(("<", *installed))):
            return f" ({Path(file).name}, line {line})"
    return ""


def _import_file(file: Path) -> ModuleType:
    """Give the module that `import tools` gives, unless another project's `tools` has the name."""
    private = f"rolegraph_{sha256(bytes(file)).hexdigest()[:8]}_{file.stem}"
    if private in sys.modules:
        return sys.modules[private]
    importlib.invalidate_caches()
    if file.stem.isidentifier():
        loaded = sys.modules.get(file.stem)
        spec = loaded.__spec__ if loaded else importlib.util.find_spec(file.stem)
        if spec and spec.origin and Path(spec.origin).resolve() == file:
            return importlib.import_module(file.stem)
    return run_file(file, private)


def _offered_by(module: ModuleType) -> list[str]:
    public = {name: one for name, one in vars(module).items() if not name.startswith("_")}
    return [*getattr(module, "__all__", ())] or [
        name for name, one in public.items() if not isinstance(one, ModuleType)
    ]
