"""Says how to install an extra, when something needs one that is missing."""

from importlib.util import find_spec


def install_hint(extra: str) -> str:
    return f'rolegraph\'s {extra} extra. In the rolegraph folder, run: pip install ".[{extra}]"'


def needs_extra(extra: str, *modules: str) -> None:
    for module in modules:
        try:
            found = find_spec(module)
        except ModuleNotFoundError:
            found = None
        if found is None:
            raise ImportError(f"This needs {install_hint(extra)}")
