"""Catches the keys of a call that would be ignored, and so leave a run without a limit."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any

from ...state.settings import BUDGET
from ...state.team import FullInput
from .document_limits import INPUT_KEYS, SETTING

# One letter added, left out, changed or swapped, in a word of five letters or more.
_ALIKE = 0.8


def check_keys(input: Mapping[str, Any], keywords: Mapping[str, Any]) -> None:
    for given, meant in _near_misses(input):
        raise ValueError(f"The input has the key {given!r}. Did you mean {meant!r}?")
    for name in INPUT_KEYS:
        if name in keywords:
            raise TypeError(f"{name} limits nothing as a keyword. Put it in the input.")
    for name in (SETTING, *BUDGET):
        if input.get(name) is None and keywords.get(name) is None:
            continue
        if name == SETTING:
            raise ValueError(f"{name} limits nothing here. Pass it in context={{{name!r}: ...}}.")
        said = f"{name} limits nothing here. As a budget, pass it in context={{{name!r}: ...}}."
        warnings.warn(said, stacklevel=1)


def warn_of_near_limits(state: Mapping[str, Any], namesakes: Iterable[str]) -> None:
    """The state of a user's graph may hold any key, so what looks like a mistake may be meant."""
    for given, meant in _near_misses(state):
        if meant in INPUT_KEYS and state[given]:
            warnings.warn(f"{given!r} does not limit the documents. {meant!r} would.", stacklevel=1)
    for key in namesakes:
        warnings.warn(
            f"{key!r} does not limit the documents, as it has another form.", stacklevel=1
        )


def _near_misses(input: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    known = [*FullInput.__annotations__, SETTING]
    for given in (key for key in input if isinstance(key, str) and key not in known):
        for meant in known:
            if input.get(meant) is None and _is_near(given.strip().casefold(), meant):
                yield given, meant


def _is_near(given: str, meant: str) -> bool:
    if abs(len(given) - len(meant)) > 1:
        return False
    return SequenceMatcher(None, given, meant).ratio() >= _ALIKE
