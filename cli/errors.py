"""Turns an error into a line on standard error, with no traceback."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from .terminal import warn

_SELF_EXPLAINING = (ImportError, OSError, TypeError, ValueError)


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except (typer.Exit, typer.Abort, typer.BadParameter):
        raise
    except Exception as error:
        from ..graphs.declarative.imports import place_in_users_code
        from ..models import ModelError
        from ..models.errors import redact
        from ..runs.launch import STORED_AS

        if os.environ.get("ROLEGRAPH_DEBUG"):
            raise
        explains_itself = isinstance(error, (ModelError, *_SELF_EXPLAINING))
        kind = "" if explains_itself else f"{type(error).__name__}: "
        warn(redact(f"Error: {kind}{error}{place_in_users_code(error)}"))
        hints = [note for note in getattr(error, "__notes__", ()) if note.startswith(STORED_AS)]
        if not explains_itself:
            hints.append("Set ROLEGRAPH_DEBUG=1 for the traceback.")
        if hints:
            warn(" ".join(hints))
        raise typer.Exit(1) from None
