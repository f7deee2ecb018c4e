"""An A2A agent on another machine, as a member."""

import asyncio
import json
from contextlib import suppress
from functools import partial
from typing import Any, get_args
from urllib.parse import urlsplit

from ...models.errors import redact
from ...state import Issue, IssueCode, issue
from ...state.extras import needs_extra
from ..runtime.brief import Brief
from ..runtime.member import Member, Scope
from ..runtime.results import Refusal, Work
from .function import call_function

JSON = "application/json"
_FIRST_POLL_SECONDS = 0.02
_POLL_SECONDS = 0.5
_SECONDS_TO_CANCEL = 5


class RemoteAgent(Member):
    """An agent on an A2A server, as a member. It has the run's `call_timeout` to answer.

    It is sent, as text, what a local agent would read. Its spending is not in the run's usage.
    When the time is up or the run is stopped, its task is cancelled.
    """

    reads_prompt = True

    def __init__(
        self, name: str, url: str, *, token: str | None = None, description: str = ""
    ) -> None:
        needs_extra("serve", "a2a")
        if urlsplit(url).scheme not in ("http", "https"):
            raise ValueError("A remote agent's URL starts with http:// or https://.")
        self.name = name
        self.description = description
        self._url = url
        self._token = token or ""

    async def perform(self, brief: Brief, scope: Scope, work: Work) -> None:
        text = "\n\n".join(
            [brief.prompt.transcript(), *([brief.shape.instruction] if brief.shape else [])]
        )
        ask = partial(self._ask, text, scope.settings.call_timeout)
        work.result, work.issues = await call_function(self.name, ask, scope, work)

    async def _ask(self, text: str, seconds: float) -> tuple[Any, list[Issue]]:
        try:
            async with asyncio.timeout(seconds):
                return self._read(await self._send(text))
        except TimeoutError:
            return Refusal(
                "timeout", f"No answer came within call_timeout={seconds:g} seconds."
            ), []
        except Exception as error:
            said = f"Cannot use the agent at {self._url.partition('?')[0]}: {error}"
            return Refusal("error", redact(said, self._token)), []

    async def _send(self, text: str) -> Any:
        import httpx
        from a2a import client, helpers, types

        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        async with httpx.AsyncClient(headers=headers, timeout=None) as http:
            card = await client.A2ACardResolver(http, self._url).get_agent_card()
            # Wherever the card says that it is, the task and the token go only where the user said.
            here = urlsplit(self._url)
            for interface in card.supported_interfaces:
                interface.url = (
                    urlsplit(interface.url)
                    ._replace(scheme=here.scheme, netloc=here.netloc)
                    .geturl()
                )
            # With polling the task's id comes at once, and it is needed to cancel the task.
            agent = await client.create_client(
                card, client.ClientConfig(streaming=False, polling=True, httpx_client=http)
            )
            message = helpers.new_text_message(text, role=types.Role.ROLE_USER)
            [*_, reply] = [
                r async for r in agent.send_message(types.SendMessageRequest(message=message))
            ]
            return await _finished(reply.task, agent) if reply.HasField("task") else reply.message

    def _read(self, reply: Any) -> tuple[Any, list[Issue]]:
        from a2a import helpers, types

        if isinstance(reply, types.Message):
            return _result_in([reply]), []
        state, said = reply.status.state, helpers.get_message_text(reply.status.message)
        holders = [*reply.artifacts] or [reply.status.message]
        if state == types.TaskState.TASK_STATE_COMPLETED:
            return _result_in(holders), self._issues_in(holders)
        if state == types.TaskState.TASK_STATE_INPUT_REQUIRED:
            return Refusal("needs_info", said or "It asks for more."), []
        if issues := self._issues_in([reply.status.message]):
            return None, issues
        return Refusal("error", said or f"Its task ended as {types.TaskState.Name(state)}."), []

    def _issues_in(self, holders: list[Any]) -> list[Issue]:
        """Return the issues that a remote rolegraph team left open."""
        listed = [
            i
            for h in holders
            if "rolegraph" in h.metadata
            for i in h.metadata["rolegraph"]["issues"]
        ]
        known = get_args(IssueCode)
        return [
            issue(i["code"] if i["code"] in known else "error", self.name, str(i["message"]))
            for i in listed
        ]


async def _finished(task: Any, agent: Any) -> Any:
    from a2a import types

    busy = (types.TaskState.TASK_STATE_SUBMITTED, types.TaskState.TASK_STATE_WORKING)
    pause = _FIRST_POLL_SECONDS
    try:
        while task.status.state in busy:
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, _POLL_SECONDS)
            task = await agent.get_task(types.GetTaskRequest(id=task.id))
    except BaseException:
        # Nobody will read its result, and it would go on spending and acting.
        with suppress(Exception):
            async with asyncio.timeout(_SECONDS_TO_CANCEL):
                await agent.cancel_task(types.CancelTaskRequest(id=task.id))
        raise
    return task


def _result_in(holders: list[Any]) -> Any:
    from a2a import helpers

    parts = [part for holder in holders for part in holder.parts]
    if len(parts) == 1 and parts[0].media_type == JSON and parts[0].text:
        return json.loads(parts[0].text)
    data = helpers.get_data_parts(parts)
    return "\n".join(helpers.get_text_parts(parts)) or (data[0] if len(data) == 1 else data or None)
