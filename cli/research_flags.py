"""The flags with which `ask`, `chat` and `report` describe their team, declared once."""

from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any

import typer

from . import options
from .settings import Command, with_parameters

_Instructions = Annotated[str | None, typer.Option(help="For the answer's language and style.")]
_Semantic = Annotated[bool, typer.Option("--semantic", help="Search by meaning as well.")]
_Rerank = Annotated[bool, typer.Option("--rerank", help="Reorder passages with a local model.")]
_MaxRounds = Annotated[int, typer.Option(min=0, help="Most revisions of a draft.")]
_MaxHops = Annotated[int, typer.Option(min=0, help="Most times to search again.")]
_MaxEvidence = Annotated[int, typer.Option(min=500, help="Most characters of evidence.")]

_FLAGS: dict[str, tuple[Any, Any]] = {
    "sources": (options.Sources, None),
    "instructions": (_Instructions, None),
    "semantic": (_Semantic, False),
    "rerank": (_Rerank, False),
    "entailment": (options.Entailment, False),
    "max_rounds": (_MaxRounds, 2),
    "max_hops": (_MaxHops, 2),
    "max_evidence": (_MaxEvidence, 32_000),
}
_OF_THE_LIBRARY = ("semantic", "rerank")


def with_research_flags(command: Command) -> Command:
    """Puts the flags in place of a command's keyword `target`, and passes it what they make.

    That is all of a stored run's target but its name. The command must take `paths` too.
    """

    @wraps(command)
    def with_target(context: Any, **arguments: Any) -> None:
        chosen = {name: arguments.pop(name) for name in _FLAGS}
        library = {name: chosen.pop(name) for name in _OF_THE_LIBRARY}
        target = {"paths": [*map(str, arguments["paths"])], **library, "options": chosen}
        command(context, **arguments, target=target)

    flags = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=flag)
        for name, (flag, default) in _FLAGS.items()
    ]
    own = signature(command).parameters.values()
    return with_parameters(
        with_target, [new for old in own for new in (flags if old.name == "target" else [old])]
    )
