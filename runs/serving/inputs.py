"""The keys of a run's input that a remote caller may set."""

from collections.abc import Mapping
from typing import Any

from ...nodes.runtime.misplaced import check_keys
from ...state.settings import BUDGET
from .service import Refused

_OPEN_KEYS = ("vars", "items", "sources", "where")


def split_data(data: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the keys of the input, and the rest. Refuse a key that looks meant as one of those."""
    try:
        check_keys({key: value for key, value in data.items() if key not in BUDGET}, {})
    except ValueError as error:
        raise Refused(str(error)) from None
    rest = {key: value for key, value in data.items() if key not in _OPEN_KEYS}
    return {key: data[key] for key in _OPEN_KEYS if key in data}, rest
