"""`rolegraph chat`"""

from typing import Annotated, Any

import typer

from .. import options
from ..research_flags import with_research_flags
from ..settings import with_settings


@with_settings(but=("escalate",))
@with_research_flags
def chat(
    context: Any,
    paths: options.Paths,
    thread: Annotated[
        str | None, typer.Option(help="The conversation to go on with, or a name for a new one.")
    ] = None,
    *,
    target: dict[str, Any],
    store: options.Store = None,
) -> None:
    """Ask your documents one question after another. A budget holds for each question."""
    from ...runs import Runs
    from ...runs.targets import target_named
    from ..conversation.session import ChatSession

    ChatSession(Runs(store), target_named("ask", **target), thread, context).talk()
