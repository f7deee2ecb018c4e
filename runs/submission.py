"""Turns a run's input, settings and answers into plain data that can be stored or queued."""

from collections.abc import Mapping
from typing import Any

from ..nodes.runtime.inputs import to_json_data, validate_input
from ..state import Settings, abridged, text_of
from .targets import Target


def new_run(target: Target | None, input: Mapping[str, Any], context: Any) -> dict[str, Any]:
    """Return a new run's fields, from which it starts again if killed before its first step."""
    checked = validate_input(input)
    kept = {key: checked[key] for key in ("task", "vars")}
    kept["messages"] = [(turn["speaker"], turn["content"]) for turn in checked["messages"]]
    for key in checked.keys() - kept.keys():
        kept[key] = to_json_data(checked[key], key)
    settings = given_settings(context, "model")
    task = abridged(" ".join(text_of(checked["task"]).split()), 200)
    return {"target": target, "task": task, "input": kept, "orders": {"settings": settings}}


def given_settings(context: Any, *defaults: str) -> dict[str, Any]:
    """Return the given settings that are plain data, and the resolved values of `defaults`."""
    given = Settings.given_in(context)
    stored = Settings.resolve(given).storable()
    return {name: value for name, value in stored.items() if name in {*given, *defaults}}


def match_answers(run: Mapping[str, Any], answer: Any) -> dict[str, Any]:
    if answer is None:
        return {}
    pauses = [pause["id"] for pause in pending_pauses(run)]
    if not pauses:
        raise ValueError(f"The run {run['id']!r} is not waiting for an answer.")
    by_id = isinstance(answer, Mapping) and bool(answer) and answer.keys() <= set(pauses)
    return dict(answer) if by_id else {pauses[0]: answer}


def pending_pauses(run: Mapping[str, Any]) -> list[dict[str, Any]]:
    return run["output"].get("__interrupt__", []) if run["status"] == "waiting" else []
