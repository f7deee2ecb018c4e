"""Prints a checked draft: each unsupported claim, its place, and what the documents say."""

from typing import Any

import typer

from .output import place_of, who_vouched
from .terminal import harmless, say, usage_line, warn

_MEANING_UNCHECKED = (
    "Of a reworded claim, code checks the figures, names and dates, but not the meaning. "
    "--model or --entailment checks that."
)


def say_checked_draft(output: dict[str, Any], name: str) -> None:
    claims, evidence = output["claims"], output["evidence"]
    placed = zip(claims, output["locations"], strict=True)
    flagged = [(claim, place) for claim, place in placed if claim["verdict"] == "unsupported"]
    for claim, place in flagged:
        verdict = "suspected" if claim["suspected"] and claim["cites"] else "unsupported"
        typer.secho(harmless(f"{', '.join(filter(None, [name, place]))}: {verdict}"), bold=True)
        say(f"  > {claim['claim']}\n  {claim['reason']}")
        for number in claim["cites"]:
            say(f"  [{number}] {place_of(evidence[number - 1])}")
        say()
    if claims:
        say(who_vouched(claims))
        if any(claim["verdict"] == "unverified" and not claim["vouched_by"] for claim in claims):
            warn(_MEANING_UNCHECKED)
    elif output["result"] is not None:
        say("No claim was found: the draft has only headings and opinions.")
    for found in output["issues"]:
        if found["code"] != "unsupported_claim":
            warn(f"Not finished: {found['code']} ({found['member']}): {found['message']}")
    if output["usage"]["calls"]:
        say(f"{usage_line(output['usage'])}.")
