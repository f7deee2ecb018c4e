"""Fills `{{name}}` in instructions from the input's `vars`."""

import re
from collections.abc import Mapping
from typing import Any

from ...state import as_text

_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def fill_template(instructions: str, vars: Mapping[str, Any], whose: str) -> str:
    if missing := sorted({*_VARIABLE.findall(instructions)} - vars.keys()):
        raise ValueError(
            f"The instructions of {whose!r} use {', '.join(missing)}, "
            "which the input's vars does not have. At the command line, add --var NAME=TEXT."
        )
    return _VARIABLE.sub(lambda found: as_text(vars[found[1]]), instructions)
