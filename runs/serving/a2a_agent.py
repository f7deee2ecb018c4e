"""A team as an A2A agent."""

from collections import OrderedDict
from importlib.metadata import version
from typing import Any

from a2a import helpers, types
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.context import ServerCallContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from starlette.routing import Route

from ...nodes.members.remote import JSON
from ...state import as_text
from .service import Refused, Service

_REMEMBERED = 1_000
_TURNS_KEPT = 40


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
        default_input_modes=["text/plain"],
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
    handler = DefaultRequestHandler(_Executor(service), _LatestTasks(), card)
    return [
        *create_agent_card_routes(card),
        *create_jsonrpc_routes(handler, "/", enable_v0_3_compat=True),
    ]


class _Executor(AgentExecutor):
    def __init__(self, service: Service) -> None:
        self._service = service
        self._conversations: OrderedDict[str, list[Any]] = OrderedDict()

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message is not None
        task = context.current_task or helpers.new_task_from_user_message(context.message)
        if context.current_task is None:
            await event_queue.enqueue_event(task)
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        await updater.start_work()
        said = context.get_user_input()
        turns = [*self._conversations.get(task.context_id, ()), ("user", said)]
        try:
            if "run_id" in task.metadata:
                output = await self._service.answer(str(task.metadata["run_id"]), said)
            else:
                given = helpers.get_data_parts(context.message.parts)
                extra = {
                    k: d[k]
                    for d in given
                    if isinstance(d, dict)
                    for k in ("vars", "items")
                    if k in d
                }
                output = await self._service.start({"messages": turns, **extra})
        except Refused as refusal:
            await updater.reject(_message(updater, str(refusal)))
            return
        if output["result"] is not None:
            self._remember(task.context_id, [*turns, ("assistant", as_text(output["result"]))])
        await _report(updater, output)

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        await TaskUpdater(event_queue, context.task_id or "", context.context_id or "").cancel()

    def _remember(self, context_id: str, turns: list[Any]) -> None:
        self._conversations[context_id] = turns[-_TURNS_KEPT:]
        self._conversations.move_to_end(context_id)
        if len(self._conversations) > _REMEMBERED:
            self._conversations.popitem(last=False)


async def _report(updater: TaskUpdater, output: dict[str, Any]) -> None:
    result = output["result"]
    about = {key: value for key, value in output.items() if key != "result"}
    if output["status"] == "waiting":
        asked = (
            output.get("question") or f"The run {output['run_id']} waits for the server's operator."
        )
        state, message = types.TaskState.TASK_STATE_INPUT_REQUIRED, _message(updater, asked)
        await updater.update_status(state, message, metadata={"run_id": output["run_id"]})
    elif result is None:
        said = " ".join(found["message"] for found in output["issues"])
        await updater.failed(_message(updater, said, about))
    else:
        # Data goes as JSON text, since a data part turns every integer into a float.
        part = helpers.new_text_part(as_text(result), None if isinstance(result, str) else JSON)
        await updater.add_artifact([part], name="result", metadata={"rolegraph": about})
        await updater.complete()


def _message(updater: TaskUpdater, text: str, about: Any = None) -> types.Message:
    return updater.new_agent_message([helpers.new_text_part(text)], about and {"rolegraph": about})


class _LatestTasks(InMemoryTaskStore):
    """The SDK's store keeps every task for as long as the server runs."""

    def __init__(self) -> None:
        super().__init__()
        self._saved: OrderedDict[str, ServerCallContext] = OrderedDict()

    async def save(self, task: types.Task, context: ServerCallContext) -> None:
        await super().save(task, context)
        self._saved[task.id] = context
        self._saved.move_to_end(task.id)
        if len(self._saved) > _REMEMBERED:
            await self.delete(*self._saved.popitem(last=False))
