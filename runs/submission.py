"""Turns a run's input, settings and answers into plain data that can be stored or queued."""

import re
from collections.abc import Mapping
from typing import Any

from ..knowledge.search.limits import joined, limits_in_force
from ..nodes.runtime.call_settings import settings_in_config
from ..nodes.runtime.document_limits import limits_in_settings
from ..nodes.runtime.inputs import to_json_data, validate_input
from ..state import Settings, abridged, text_of
from .store.errors import RunCancelled, RunNotWaiting
from .targets import Target

_PAUSE_ID = re.compile(r"[0-9a-f]{32}")


def new_run(
    target: Target | None, input: Mapping[str, Any], context: Any, config: Any = None
) -> dict[str, Any]:
    """Return a new run's fields, from which it starts again if killed before its first step."""
    checked = validate_input(input)
    kept = {key: checked[key] for key in ("task", "vars")}
    kept["messages"] = [(turn["speaker"], turn["content"]) for turn in checked["messages"]]
    for key in checked.keys() - kept.keys():
        kept[key] = to_json_data(checked[key], key)
    given = Settings.given_in(context)
    limits = joined(limits_in_force(), limits_in_settings(settings_in_config(config or {}), given))
    settings = given_settings(context, "model")
    orders = {
        "settings": settings,
        "limits": to_json_data([list(limit) for limit in limits], "A limit on documents"),
        "objects": [n for n in ("model", "deps") if given.get(n) is not None and n not in settings],
    }
    task = abridged(" ".join(text_of(checked["task"]).split()), 200)
    return {"target": target, "task": task, "input": kept, "orders": orders}


def starting_settings(run: Mapping[str, Any], context: Any) -> dict[str, Any]:
    """Return the settings for a run that has no checkpoint, and so no journal to give them."""
    given = Settings.given_in(context)
    if missing := [name for name in run["orders"].get("objects", ()) if name not in given]:
        raise ValueError(
            f"This run was given {missing[0]} as an object, which is never stored. "
            f"Pass it again in context={{{missing[0]!r}: ...}}."
        )
    return run["orders"]["settings"] | given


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


def with_plain_pauses(output: Mapping[str, Any]) -> dict[str, Any]:
    pauses = [{"id": pause.id, "value": pause.value} for pause in output.get("__interrupt__", ())]
    return {**output, "__interrupt__": pauses} if pauses else dict(output)
