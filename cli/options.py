"""The flags of every command that runs a team."""

from typing import Annotated, Any

import typer

Model = Annotated[
    str | None, typer.Option(help="For agents that name none. By default ROLEGRAPH_MODEL.")
]
MaxCalls = Annotated[int | None, typer.Option(min=0, help="Most requests to models.")]
MaxTotalTokens = Annotated[int | None, typer.Option(min=0, help="Most tokens, in and out.")]
MaxCost = Annotated[float | None, typer.Option(min=0, help="Most US dollars.")]
MaxConcurrency = Annotated[int | None, typer.Option(min=1, help="Model calls in flight.")]
CallTimeout = Annotated[float | None, typer.Option(min=0.001, help="Seconds for one model call.")]
Prices = Annotated[
    list[str] | None,
    typer.Option("--price", metavar="MODEL=IN,OUT", help="Dollars for a million tokens."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the output dict and nothing else.")]


def context_of(prices: list[str] | None, **flags: Any) -> dict[str, Any]:
    """The settings that were given."""
    context = {name: value for name, value in flags.items() if value is not None}
    return context | ({"prices": dict(map(_price, prices))} if prices else {})


def _price(flag: str) -> tuple[str, dict[str, float]]:
    model, _, numbers = flag.rpartition("=")
    try:
        read, written = map(float, numbers.split(","))
    except ValueError:
        model, read, written = "", 0, 0
    if not model:
        raise typer.BadParameter(f"{flag!r} is not like llama3=0.5,2", param_hint="--price")
    return model, {"input": read, "output": written}
