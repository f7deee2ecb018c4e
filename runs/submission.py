"""Turns a run's input, settings and answers into plain data that can be stored or queued."""

import re
from collections.abc import Mapping
from typing import Any

from ..nodes.runtime.inputs import to_json_data, validate_input
from ..state import Settings, abridged, text_of
from .store.errors import RunCancelled, RunNotWaiting
from .targets import Target

_PAUSE_ID = re.compile(r"[0-9a-f]{32}")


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
    """Return the answers by pause, or raise if the run cannot be resumed with this one."""
    id = run["id"]
    if run["status"] == "cancelled":
        raise RunCancelled(f"The run {id!r} was cancelled, and cannot go on.", id)
    if answer is None:
        return {}
    pauses = [pause["id"] for pause in pending_pauses(run)]
    if not pauses:
        raise RunNotWaiting(f"The run {id!r} is not waiting for an answer.", id)
    if not _is_by_pause(answer):
        return {pauses[0]: answer}
    if closed := answer.keys() - set(pauses):
        raise RunNotWaiting(f"The run {id!r} is not waiting for an answer to {min(closed)}.", id)
    return dict(answer)


def _is_by_pause(answer: Any) -> bool:
    keys = answer.keys() if isinstance(answer, Mapping) else ()
    return bool(keys) and all(_PAUSE_ID.fullmatch(str(key)) for key in keys)


def pending_pauses(run: Mapping[str, Any]) -> list[dict[str, Any]]:
    return run["output"].get("__interrupt__", []) if run["status"] == "waiting" else []
