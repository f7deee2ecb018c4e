"""Prints text safely. Documents and models wrote it, so control characters are replaced."""

import json
import re
from collections.abc import Mapping
from typing import Any, NoReturn

import typer

EXIT_CODES = {"success": 0, "failed": 1, "partial": 3, "waiting": 4}
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def say(text: str = "") -> None:
    typer.echo(harmless(text))


def warn(text: str) -> None:
    typer.echo(harmless(text), err=True)


def say_json(output: Any) -> None:
    text = json.dumps(output, ensure_ascii=False, indent=2, default=_plain)
    typer.echo(_CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text))


def _plain(value: Any) -> Any:
    """A pause is the one thing in an output that is not plain data."""
    return {"id": value.id, "value": value.value} if hasattr(value, "id") else str(value)


def warn_of_issues(output: Mapping[str, Any]) -> None:
    if output["issues"]:
        warn("\nOpen issues:" if output["result"] is not None else "No result:")
    for found in output["issues"]:
        item = f", item {found['item']}" if "item" in found else ""
        warn(f"  {found['code']} ({found['member']}{item}): {found['message']}")


def warn_of_lost_requests(run: Mapping[str, Any]) -> None:
    is_capped = any(run["settings"].get(cap) for cap in ("max_total_tokens", "max_cost"))
    if run["status"] == "stopped" and is_capped and (lost := run.get("in_flight")):
        warn(
            f"{lost} request{'s' * (lost > 1)} in flight when it stopped count{'s' * (lost == 1)} "
            "against the budget in full. If too little is left, resume with a larger one."
        )


def usage_line(usage: Mapping[str, Any]) -> str:
    cost = "price unknown" if usage["cost"] is None else f"${usage['cost']:.4f}"
    tokens = f"{usage['input_tokens']:,} tokens in, {usage['output_tokens']:,} out"
    return f"Usage: {usage['calls']} model call{'s' * (usage['calls'] != 1)}, {tokens}, {cost}"


def exit_with(output: Mapping[str, Any]) -> NoReturn:
    raise typer.Exit(EXIT_CODES[output["status"]])
