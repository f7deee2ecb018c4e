"""A team as remote callers see it. They give tasks, and have no say in the settings."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from ...models import ModelError
from ...nodes import TeamGraph
from ...nodes.members.person import describe_pause
from ..manager import Runs
from ..store import catalogue
from ..targets import Target

_SHARED = ("result", "status", "issues", "usage", "run_id", "evidence", "claims")
_log = logging.getLogger("rolegraph.serve")


class Refused(Exception):
    """A request was refused. The message is safe to show to the caller."""


class Service:
    def __init__(
        self,
        team: TeamGraph,
        target: Target | None,
        runs: Runs,
        context: Mapping[str, Any],
        *,
        description: str | None,
        max_runs: int,
        callers_answer: bool,
    ) -> None:
        self.name = team.name or "team"
        members = ", ".join(member.name for member in team.builder.roster)
        self.description = description or f"Give a task to a team of agents: {members}."
        self.callers_answer = callers_answer
        self._team = team
        self._target = target
        self._runs = runs
        self._context = dict(context)
        self._slots = asyncio.Semaphore(max_runs)
        self._paused: set[str] = set()

    async def start(self, input: Mapping[str, Any]) -> dict[str, Any]:
        id = catalogue.new_id()
        return await self._run(
            lambda: self._runs.begin(self._target, self._team, input, id, self._context, None)
        )

    async def answer(self, id: str, answer: str) -> dict[str, Any]:
        if not self.callers_answer or id not in self._paused:
            raise Refused("That run is not waiting for an answer from you.")
        return await self._run(lambda: self._runs.aresume(id, answer, team=self._team))

    async def _run(self, begin: Callable[[], Awaitable[dict[str, Any]]]) -> dict[str, Any]:
        if self._slots.locked():
            raise Refused("The server is running as many tasks as it can. Try again later.")
        try:
            async with self._slots:
                output = await begin()
        except (TypeError, ValueError) as error:
            raise Refused(str(error)) from None
        except (ModelError, OSError) as error:
            _log.error("%s", error)
            raise Refused(
                "The server cannot reach its model or its store. Its log says why."
            ) from None
        shared = {key: output[key] for key in _SHARED if key in output}
        self._paused.discard(output["run_id"])
        if self.callers_answer and (pauses := output.get("__interrupt__")):
            self._paused.add(output["run_id"])
            shared["question"] = describe_pause(pauses[0].value)
        return shared
