"""Prints a run's output as its command does, whether it has just begun or was resumed."""

from collections import Counter
from collections.abc import Mapping
from textwrap import indent
from typing import Any, NoReturn

from ..state import abridged, has_code
from .result_file import write_result
from .terminal import exit_with, say, say_json, usage_line, warn, warn_of_issues

_EXTRACTIVE = "Extractive answer: no model is set, so these are quotations. --model writes one."
_CLOSEST, _EXCERPT = 3, 600
_VOUCHED = {
    "code": "matched word for word by code",
    "entailment": "vouched for by the entailment model",
    "reviewer": "vouched for by the reviewer",
    None: "with no fault found",
    "unsupported": "unsupported",
}


def present(target: dict[str, Any] | None, output: dict[str, Any], *, as_json: bool) -> NoReturn:
    from ..nodes.runtime.replay import ended_on_limit

    command = target["name"] if target else None
    if as_json:
        say_json(output)
    elif command != "report":
        say_result(output, cited=command == "ask")
    if target and command in ("ask", "report") and target.get("file"):
        write_result(target, output)
    if not as_json:
        warn_of_issues(output)
        (say if command == "ask" else warn)(
            f"{usage_line(output['usage'])}. Run {output['run_id']}"
        )
    if output["status"] == "waiting":
        warn(f"Waiting for a person. To answer: rolegraph resume {output['run_id']} --answer TEXT")
    elif ended_on_limit(output):
        warn(f"To go on, give a larger limit to: rolegraph resume {output['run_id']}")
    exit_with(output)


def say_result(output: dict[str, Any], *, cited: bool) -> None:
    result = output["result"]
    if result is None:
        if cited and output.get("evidence") and has_code(output["issues"], "no_evidence"):
            say(closest_passages(output["evidence"]))
    elif not isinstance(result, str):
        say_json(result)
    elif not cited:
        say(result)
        # Standard output holds the result alone, for programs that read it.
        if output.get("mode") and output.keys() >= {"claims", "evidence"}:
            warn(_sources(output))
    else:
        warn("")
        say(f"{result}\n{_sources(output)}")
        is_extractive = output["mode"] == "extractive"
        say(f"\n{_EXTRACTIVE if is_extractive else who_vouched(output['claims'])}")


def _sources(output: dict[str, Any]) -> str:
    cited = {number for claim in output["claims"] for number in claim["cites"]}
    passages = [(n, passage) for n, passage in enumerate(output["evidence"], 1) if n in cited]
    lines = [f"  [{n}] {place_of(passage)}" for n, passage in passages]
    return "\n".join(["\nSources:", *lines])


def place_of(passage: Mapping[str, Any]) -> str:
    return ", ".join(filter(None, [passage["source"], passage["location"]]))


def closest_passages(evidence: list[dict[str, str]]) -> str:
    lines = ["No answer was found. These are only the closest passages, and may not answer it:"]
    for number, passage in enumerate(evidence[:_CLOSEST], 1):
        place = place_of(passage)
        lines += [f"\n[{number}] {place}", indent(abridged(passage["text"], _EXCERPT), "    ")]
    return "\n".join(lines) + "\n"


def who_vouched(claims: list[dict[str, Any]]) -> str:
    counts = Counter(
        "unsupported" if claim["verdict"] == "unsupported" else claim.get("vouched_by")
        for claim in claims
    )
    told = (f"{counts[who]} {words}" for who, words in _VOUCHED.items() if counts[who])
    return f"Claims: {', '.join(told)}."
