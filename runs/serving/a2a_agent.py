"""A team as an A2A agent.

The SDK's own handler keeps a task's state beside the agent's. Here the stored run is the only
state, since an operator or another server may move it on.
"""

from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any, NoReturn
from uuid import uuid4

from a2a import types
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import RequestHandler, validate_request_params
from a2a.server.routes import (
    DefaultServerCallContextBuilder,
    create_agent_card_routes,
    create_jsonrpc_routes,
)
from a2a.utils import errors
from a2a.utils.constants import DEFAULT_LIST_TASKS_PAGE_SIZE
from a2a.utils.task import (
    apply_history_length,
    decode_page_token,
    encode_page_token,
    validate_history_length,
    validate_page_size,
)
from starlette.requests import Request
from starlette.routing import Route

from ...nodes.members.remote import JSON
from ..store import catalogue
from ..store.errors import RunNotFound
from .a2a_messages import answer_in, as_a2a, input_in, rejected, state_of
from .callers import Caller
from .service import Refused, Service
from .tasks import FINAL, Task


def a2a_routes(service: Service, url: str, *, needs_token: bool) -> list[Route]:
    card = types.AgentCard(
        name=service.name,
        description=service.description,
        version=version("rolegraph"),
        supported_interfaces=[
            types.AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version=protocol)
            for protocol in ("1.0", "0.3")
        ],
        capabilities=types.AgentCapabilities(streaming=True),
        default_input_modes=["text/plain", JSON],
        default_output_modes=["text/plain", JSON],
        skills=[
            types.AgentSkill(
                id="task", name=service.name, description=service.description, tags=["team"]
            )
        ],
    )
    if needs_token:
        card.security_schemes["token"].http_auth_security_scheme.scheme = "bearer"
        card.security_requirements.add().schemes["token"].SetInParent()
    return [
        *create_agent_card_routes(card),
        *create_jsonrpc_routes(_Handler(service), "/", _WithCaller(), enable_v0_3_compat=True),
    ]


class _WithCaller(DefaultServerCallContextBuilder):
    def build(self, request: Request) -> ServerCallContext:
        context = super().build(request)
        context.state["caller"] = request.state.caller
        # The SDK writes the context to its debug log.
        context.state["headers"].pop("authorization", None)
        return context


class _Handler(RequestHandler):
    def __init__(self, service: Service) -> None:
        self._service = service

    @validate_request_params
    async def on_message_send(
        self, params: types.SendMessageRequest, context: ServerCallContext
    ) -> types.Task:
        caller, options = context.state["caller"], params.configuration
        with _as_a2a_errors():
            if isinstance(id := await self._accept(params, caller), types.Task):
                return id
            wait = self._service.read if options.return_immediately else self._service.settled
            return self._told(await wait(caller, id), options)

    @validate_request_params
    async def on_message_send_stream(
        self, params: types.SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[Any]:
        caller = context.state["caller"]
        with _as_a2a_errors():
            if isinstance(id := await self._accept(params, caller), types.Task):
                yield id
                return
            # Clients look for the result in the events, however soon the task has ended.
            task = await self._service.read(caller, id)
            yield self._told(replace(task, state="working"), params.configuration)
            for event in _updates(self._told(await self._service.settled(caller, id))):
                yield event

    @validate_request_params
    async def on_subscribe_to_task(
        self, params: types.SubscribeToTaskRequest, context: ServerCallContext
    ) -> AsyncGenerator[Any]:
        with _as_a2a_errors():
            async with aclosing(self._service.follow(context.state["caller"], params.id)) as tasks:
                if (task := await anext(tasks)).state in FINAL:
                    raise errors.UnsupportedOperationError("That task has already ended.")
                yield self._told(task)
                async for task in tasks:
                    for event in _updates(self._told(task)):
                        yield event
                    if task.state == "waiting":
                        return

    @validate_request_params
    async def on_get_task(
        self, params: types.GetTaskRequest, context: ServerCallContext
    ) -> types.Task:
        validate_history_length(params)
        with _as_a2a_errors():
            return self._told(await self._service.get(context.state["caller"], params.id), params)

    @validate_request_params
    async def on_cancel_task(
        self, params: types.CancelTaskRequest, context: ServerCallContext
    ) -> types.Task:
        with _as_a2a_errors(errors.TaskNotCancelableError):
            return self._told(await self._service.cancel(context.state["caller"], params.id))

    @validate_request_params
    async def on_list_tasks(
        self, params: types.ListTasksRequest, context: ServerCallContext
    ) -> types.ListTasksResponse:
        validate_history_length(params)
        size = params.page_size if params.HasField("page_size") else DEFAULT_LIST_TASKS_PAGE_SIZE
        validate_page_size(size)
        caller, after = context.state["caller"], decode_page_token(params.page_token)
        with _as_a2a_errors():
            found = [task for task in await self._service.summaries(caller) if _fits(task, params)]
            left = [task for task in found if not after or _position(task) < after]
            page = [self._told(await self._service.read(caller, t.id), params) for t in left[:size]]
        for task in () if params.include_artifacts else page:
            task.ClearField("artifacts")
        token = encode_page_token(_position(left[size - 1])) if len(left) > size else ""
        return types.ListTasksResponse(
            tasks=page, next_page_token=token, page_size=size, total_size=len(found)
        )

    async def on_get_extended_agent_card(self, params: Any, context: Any) -> NoReturn:
        raise errors.UnsupportedOperationError("This agent has no extended card.")

    async def _no_push(self, params: Any, context: Any) -> NoReturn:
        raise errors.PushNotificationNotSupportedError

    on_create_task_push_notification_config = on_get_task_push_notification_config = _no_push
    on_list_task_push_notification_configs = on_delete_task_push_notification_config = _no_push

    async def _accept(self, params: types.SendMessageRequest, caller: Caller) -> str | types.Task:
        """Act on a message. Return its task's id, or a rejected task if nothing was done."""
        message = params.message
        validate_history_length(params.configuration)
        if params.configuration.HasField("task_push_notification_config"):
            raise errors.PushNotificationNotSupportedError
        id, context_id = catalogue.new_id(), message.context_id or str(uuid4())
        for name, given in (("contextId", context_id), ("messageId", message.message_id)):
            try:
                catalogue.require_name(name, given)
            except ValueError as error:
                raise errors.InvalidParamsError(str(error)) from None
        try:
            if not message.task_id:
                input = input_in(message)
                await self._service.start(caller, id, input, context_id, message.message_id)
                return id
            task = await self._service.read(caller, message.task_id)
            context_id = _require_open(task, message).context_id
            await self._service.answer(caller, task.id, answer_in(message))
        except Refused as refusal:
            # A refused answer gets an id of its own, since the task that it was for still waits.
            return rejected(id, context_id, str(refusal))
        return task.id

    def _told(self, task: Task, history: Any = None) -> types.Task:
        return apply_history_length(as_a2a(task, self._service), history)


def _require_open(task: Task, message: types.Message) -> Task:
    if message.context_id not in ("", task.context_id):
        raise errors.InvalidParamsError("That task is in another context.")
    if task.state != "waiting":
        state = "has already ended" if task.state in FINAL else "is still working"
        raise errors.UnsupportedOperationError(
            f"That task {state}. Send the message without a taskId, as a new task in its context."
        )
    return task


def _updates(task: types.Task) -> Iterator[Any]:
    ids: dict[str, Any] = {"task_id": task.id, "context_id": task.context_id}
    for artifact in task.artifacts:
        yield types.TaskArtifactUpdateEvent(artifact=artifact, last_chunk=True, **ids)
    yield types.TaskStatusUpdateEvent(status=task.status, metadata=task.metadata, **ids)


def _fits(task: Task, asked: types.ListTasksRequest) -> bool:
    return (
        asked.context_id in ("", task.context_id)
        and asked.status in (types.TaskState.TASK_STATE_UNSPECIFIED, state_of(task))
        and datetime.fromisoformat(task.updated) >= asked.status_timestamp_after.ToDatetime(UTC)
    )


def _position(task: Task) -> str:
    return f"{task.updated} {task.id}"


@contextmanager
def _as_a2a_errors(refusal: type[errors.A2AError] = errors.InternalError) -> Iterator[None]:
    try:
        yield
    except RunNotFound:
        raise errors.TaskNotFoundError from None
    except Refused as error:
        raise refusal(str(error)) from None
