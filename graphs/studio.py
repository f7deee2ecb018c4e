"""Lets `langgraph.json` name a team's file, as in `"rolegraph.graphs.studio:team.yaml"`.

LangGraph's server imports the module before the last colon, and looks the rest up in its
`__dict__`. A named team is therefore written `team.yaml#name`.
"""

import sys
from types import ModuleType
from typing import Any

from .declarative import load


class _TeamFiles(dict[str, Any]):
    def __missing__(self, target: str) -> Any:
        path, _, name = target.partition("#")
        if not path.lower().endswith((".yaml", ".yml")):
            raise KeyError(target)
        return load(path, name or None)


class _Module(ModuleType):
    @property
    def __dict__(self) -> dict[str, Any]:  # pyright: ignore[reportIncompatibleVariableOverride]
        return _TeamFiles(globals())


sys.modules[__name__].__class__ = _Module
