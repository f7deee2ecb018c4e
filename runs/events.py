"""What `Runs.stream` yields. Each event is a dict, whose `event` says which kind it is."""

from collections.abc import AsyncGenerator, Generator
from contextlib import aclosing
from typing import Any, Literal, cast

from typing_extensions import TypedDict

from ..models import bridge
from ..nodes.agent import AnswerStream, Withdrawn
from ..nodes.runtime.cancelling import stream_apart
from ..state import StepEvent
from .execution import Chunks


class RunStarted(TypedDict):
    event: Literal["run"]
    run_id: str


class StepProgress(TypedDict):
    event: Literal["step"]
    data: StepEvent


class CustomChunk(TypedDict):
    """What a tool or a node wrote to LangGraph's `custom` stream."""

    event: Literal["custom"]
    data: Any


class AnswerText(TypedDict):
    """A piece of the answer, or with `withdrawn` all the text so far, which is not the answer."""

    event: Literal["text", "withdrawn"]
    text: str


class RunOutput(TypedDict):
    event: Literal["output"]
    output: dict[str, Any]


RunEvent = RunStarted | StepProgress | CustomChunk | AnswerText | RunOutput
"""One event of a streamed run."""


def sync_events(chunks: Chunks) -> Generator[RunEvent]:
    events = _events(chunks)
    try:
        while event := bridge.drive(_next(events)):
            yield event
    finally:
        bridge.drive(events.aclose())


async def async_events(chunks: Chunks) -> AsyncGenerator[RunEvent]:
    async with aclosing(stream_apart(_events(chunks))) as events:
        while event := await bridge.suspending(_next(events)):
            yield event


async def _next(events: AsyncGenerator[RunEvent]) -> RunEvent | None:
    return await anext(events, None)


async def _events(chunks: Chunks) -> AsyncGenerator[RunEvent]:
    answer = AnswerStream()
    async with aclosing(chunks):
        async for mode, chunk in chunks:
            if mode == "run":
                yield {"event": "run", "run_id": chunk}
            elif mode != "custom":
                for piece in answer.take(mode, chunk):
                    yield _answer_event(piece)
            elif isinstance(chunk, dict) and "rolegraph" in chunk:
                yield {"event": "step", "data": cast(StepEvent, chunk)}
            else:
                yield {"event": "custom", "data": chunk}


def _answer_event(piece: Any) -> RunEvent:
    if isinstance(piece, Withdrawn):
        return {"event": "withdrawn", "text": piece.text}
    if isinstance(piece, str):
        return {"event": "text", "text": piece}
    return {"event": "output", "output": piece}
