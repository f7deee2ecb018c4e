"""The flags that make up a run's settings, declared once for every command that takes them."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

FLAGS: dict[str, Any] = {
    "model": Annotated[
        str | None, typer.Option(help="For agents that name none. By default ROLEGRAPH_MODEL.")
    ],
    "fallback_models": Annotated[
        list[str] | None,
        typer.Option("--fallback-model", metavar="MODEL", help="To try if the model fails."),
    ],
    "prices": Annotated[
        list[str] | None,
        typer.Option("--price", metavar="MODEL=IN,OUT", help="Dollars for a million tokens."),
    ],
    "max_calls": Annotated[int | None, typer.Option(min=0, help="Most requests to models.")],
    "max_total_tokens": Annotated[int | None, typer.Option(min=0, help="Most tokens, in and out.")],
    "max_cost": Annotated[float | None, typer.Option(min=0, help="Most US dollars.")],
    "max_concurrency": Annotated[int | None, typer.Option(min=1, help="Model calls in flight.")],
    "call_timeout": Annotated[
        float | None, typer.Option(min=0.001, help="Seconds for one model call.")
    ],
    "run_timeout": Annotated[
        float | None, typer.Option(min=0.001, help="Seconds for the whole run.")
    ],
    "escalate": Annotated[
        bool | None,
        typer.Option("--escalate", help="Ask a person at a round cap, a tie or low confidence."),
    ],
    "cache": Annotated[bool | None, typer.Option("--cache", help="Reuse replies kept on disk.")],
    "trace_prompts": Annotated[
        bool | None,
        typer.Option("--trace-prompts", help="Keep each request and reply in the trace."),
    ],
}

# These are no settings, since a remote caller can give those, and must not choose a file.
RECORDING_FLAGS: dict[str, Any] = {
    "record": Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Write the model calls to a file."),
    ],
    "replay": Annotated[
        Path | None,
        typer.Option(metavar="FILE", exists=True, dir_okay=False, help="Answer from a recording."),
    ],
}

Command = Callable[..., None]


def with_settings(
    *names: str, but: tuple[str, ...] = (), recording: bool = False
) -> Callable[[Command], Command]:
    """Gives a command these flags, or by default all, and passes it those given as `context`.

    `recording` adds `--record` and `--replay`, for a command that runs the team itself.
    """
    flags = {name: FLAGS[name] for name in names or FLAGS if name not in but}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_context(**arguments: Any) -> None:
            context = {name: value for name in flags if (value := arguments.pop(name)) is not None}
            if "prices" in context:
                context["prices"] = dict(map(_price, context["prices"]))
            with _recordings(arguments.pop("record", None), arguments.pop("replay", None)):
                command(context, **arguments)

        _, *parameters = inspect.signature(command).parameters.values()
        parameters += [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=flag)
            for name, flag in (flags | (RECORDING_FLAGS if recording else {})).items()
        ]
        return with_parameters(with_context, parameters)

    return decorate


def with_parameters(command: Command, parameters: list[inspect.Parameter]) -> Command:
    # Typer reads a command's flags from these two.
    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {p.name: p.annotation for p in parameters}
    return command


@contextmanager
def _recordings(record: Path | None, replay: Path | None) -> Iterator[None]:
    with ExitStack() as stack:
        if record or replay:
            from ..models import record_replies, replay_replies

            for begin, file in ((replay_replies, replay), (record_replies, record)):
                if file:
                    stack.enter_context(begin(file))
        yield


def _price(flag: str) -> tuple[str, dict[str, float]]:
    model, _, numbers = flag.rpartition("=")
    try:
        read, written = map(float, numbers.split(","))
    except ValueError:
        model, read, written = "", 0, 0
    if not model:
        raise typer.BadParameter(f"{flag!r} is not like llama3=0.5,2", param_hint="--price")
    return model, {"input": read, "output": written}
