"""The list that a `map_reduce` works through, when the stage before it supplies it."""

from typing import Any

from ...models import Shape
from .brief import Brief
from .schemas import TEXT


def find_list(given: Any) -> list[Any] | None:
    """Return a list as it is, or the only list in a dict such as an agent's structured output."""
    if isinstance(given, dict):
        lists = [value for value in given.values() if isinstance(value, list)]
        return lists[0] if len(lists) == 1 else None
    return given if isinstance(given, list) else None


def find_items(brief: Brief) -> list[Any] | None:
    """Return the stage's input if it is a list, or else the run's items, or a list in a dict."""
    if isinstance(brief.input, list) or brief.items is None:
        return find_list(brief.input)
    return brief.items


def _items(given: Any) -> Any:
    if find_list(given) is None:
        raise ValueError("The next stage needs a list of items.")
    return given["items"] if isinstance(given, dict) and given.keys() == {"items"} else given


ITEMS = Shape.with_fields("list", _items, items={"type": "array", "items": TEXT})
