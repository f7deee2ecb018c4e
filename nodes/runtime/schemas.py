"""Helpers for JSON Schemas that wrap a member's result, as a message or a board's entry does."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...models import Shape

TEXT = {"type": "string"}
NULL = {"type": "null"}


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def wrapper_shape(
    name: str,
    parse: Callable[[Any], Any],
    inner: Shape | None,
    fields: Callable[[dict[str, Any]], dict[str, Any]],
) -> Shape:
    """Make a shape around `inner`. `fields` takes the inner schema, and gives the outer fields."""
    schema = dict(inner.schema) if inner else dict(TEXT)
    # References are resolved from the root.
    definitions = {"$defs": schema.pop("$defs")} if "$defs" in schema else {}
    own = fields(schema)
    form = Shape.with_fields(name, parse)
    return replace(form, schema=form.schema | {"properties": own, "required": [*own]} | definitions)


def reject_unparsed_json(given: Any, field: str) -> None:
    """Reject text that holds the wrapper's JSON, so that `Shape.read` goes on to parse it."""
    if isinstance(given, str) and re.search(rf'[{{,]\s*"{field}"\s*:', given):
        raise ValueError("It must be JSON.")
