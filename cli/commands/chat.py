"""`rolegraph chat`"""

from typing import Annotated, Any

import typer

from .. import options
from ..settings import with_settings


@with_settings(but=("escalate",))
def chat(
    context: Any,
    paths: options.Paths,
    thread: Annotated[
        str | None, typer.Option(help="The conversation to go on with, or a name for a new one.")
    ] = None,
    sources: options.Sources = None,
    instructions: options.Instructions = None,
    semantic: options.Semantic = False,
    rerank: options.Rerank = False,
    entailment: options.Entailment = False,
    max_rounds: options.MaxRounds = 2,
    max_hops: options.MaxHops = 2,
    max_evidence: options.MaxEvidence = 32_000,
    store: options.Store = None,
) -> None:
    """Ask your documents one question after another. A budget holds for each question."""
    from ...runs import Runs
    from ...runs.targets import target_named
    from ..conversation.session import ChatSession

    chosen: dict[str, Any] = {"sources": sources, "instructions": instructions}
    chosen |= {"max_rounds": max_rounds, "max_hops": max_hops, "entailment": entailment}
    chosen |= {"max_evidence": max_evidence}
    library = {"paths": [*map(str, paths)], "semantic": semantic, "rerank": rerank}
    ChatSession(Runs(store), target_named("ask", **library, options=chosen), thread, context).talk()
