"""Turns A2A messages into a run's input, and stored tasks into A2A tasks."""

from typing import Any

from a2a import helpers, types
from a2a.utils.errors import ContentTypeNotSupportedError, InvalidParamsError

from ...nodes.members.remote import JSON
from ...state import as_text
from .inputs import split_data
from .service import UNAVAILABLE, Service
from .tasks import State, Task

_EXACT = 2**53
_STATES: dict[State, types.TaskState] = {
    "working": types.TaskState.TASK_STATE_WORKING,
    "waiting": types.TaskState.TASK_STATE_INPUT_REQUIRED,
    "completed": types.TaskState.TASK_STATE_COMPLETED,
    "failed": types.TaskState.TASK_STATE_FAILED,
    "cancelled": types.TaskState.TASK_STATE_CANCELED,
    "stopped": types.TaskState.TASK_STATE_REJECTED,
}


def input_in(message: types.Message) -> dict[str, Any]:
    """Data that is not a key of the input is added to the task as JSON, so that none is dropped."""
    texts, input = [], {}
    for content in _contents(message):
        if isinstance(content, dict):
            keys, content = split_data(content)
            if doubled := keys.keys() & input.keys():
                raise InvalidParamsError(f"Two data parts have {min(doubled)!r}.")
            input |= keys
        if content != {}:
            texts.append(as_text(content))
    return input | {"task": "\n".join(texts)}


def answer_in(message: types.Message) -> Any:
    contents = _contents(message)
    if all(isinstance(content, str) for content in contents):
        return "\n".join(contents)
    if len(contents) > 1 or contents[0] is None:
        raise InvalidParamsError("An answer is text, or one data part.")
    return contents[0]


def _contents(message: types.Message) -> list[Any]:
    kinds = [part.WhichOneof("content") for part in message.parts]
    if {"raw", "url"} & {*kinds}:
        raise ContentTypeNotSupportedError("This agent takes text and data parts, and no files.")
    return [
        _with_integers(helpers.get_data_parts([part])[0]) if kind == "data" else part.text
        for part, kind in zip(message.parts, kinds, strict=True)
    ]


def _with_integers(data: Any) -> Any:
    """A data part has only floats, so the order 12345 would reach the model as 12345.0."""
    if isinstance(data, dict):
        return {key: _with_integers(value) for key, value in data.items()}
    if isinstance(data, list):
        return [*map(_with_integers, data)]
    is_whole = isinstance(data, float) and data.is_integer() and abs(data) < _EXACT
    return int(data) if is_whole else data


def state_of(task: Task) -> types.TaskState:
    return _STATES[task.state]


def as_a2a(task: Task, service: Service) -> types.Task:
    told = types.Task(id=task.id, context_id=task.context_id, metadata={"run_id": task.id})
    told.status.state = state_of(task)
    told.status.timestamp.FromJsonString(task.updated)
    asked = [helpers.new_text_part(as_text(task.run["input"]["task"]))]
    ids = {"task_id": task.id, "context_id": task.context_id}
    told.history.add(message_id=task.message_id, role=types.Role.ROLE_USER, parts=asked, **ids)
    if task.state == "stopped":
        _say(told, UNAVAILABLE)
    elif task.state == "waiting":
        waits = f"The run {task.id} waits for the server's operator."
        _say(told, service.shown(task).get("question") or waits)
    elif task.state in ("completed", "failed"):
        about = service.shown(task)
        if (result := about.pop("result")) is None:
            _say(told, " ".join(found["message"] for found in about["issues"]))
            told.status.message.metadata.update({"rolegraph": about})
        else:
            # Data goes as JSON text, since a data part turns every integer into a float.
            part = helpers.new_text_part(as_text(result), None if isinstance(result, str) else JSON)
            told.artifacts.add(
                artifact_id="result", name="result", parts=[part], metadata={"rolegraph": about}
            )
    return told


def rejected(id: str, context_id: str, reason: str) -> types.Task:
    """Return a task that was never begun, and so is not stored."""
    told = types.Task(id=id, context_id=context_id)
    told.status.state = types.TaskState.TASK_STATE_REJECTED
    told.status.timestamp.GetCurrentTime()
    _say(told, reason)
    return told


def _say(task: types.Task, text: str) -> None:
    message = helpers.new_text_message(text, context_id=task.context_id, task_id=task.id)
    # It keeps its id for as long as the status does, however often the task is read.
    message.message_id = f"{task.id}-{task.status.timestamp.ToMicroseconds()}"
    task.status.message.CopyFrom(message)
