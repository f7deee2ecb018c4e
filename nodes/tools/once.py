"""Keeps a tool that is not repeatable from running again when its agent's work is redone.

Within one attempt every call is deliberate, and runs. A later attempt that makes the same call
gets the earlier result. One with other arguments may be the same act in other words, so it runs
only once the model has been told what was done before.
"""

import json
import threading
import time
from collections.abc import Awaitable, Callable
from typing import Any, cast

from langchain_core.messages import AIMessage

from ...models import bridge
from ...state import abridged, as_text
from ...state.content import digest_of
from ..builder import Scope
from ..members.attempts import attempts_around, place_of, repeats
from .request import RECALLED, ToolOutcome, ToolRequest, refused

_POLL_SECONDS = 0.05
_LONGEST_SUMMARY = 500
_claiming = threading.Lock()


class OnlyOnce:
    """One call of such a tool, checked against the run's record of earlier calls."""

    def __init__(self, tool: str, request: ToolRequest, scope: Scope) -> None:
        self._tool = tool
        self._request = request
        self._scope = scope
        self._kept = scope.frame.run.kept
        self._key = f"call {place_of(scope)}"
        self._journal = scope.frame.run.journal
        self._restarts = self._journal.restarts if self._journal else 0

    async def already_done(self) -> ToolOutcome | None:
        """Return what to tell the model in place of running the tool, if it must not run."""
        earlier = self._earlier()
        if key := self._same_call_before_restart(earlier):
            return await self._take_over(key)
        # Attempts can run side by side, as the samples of a vote do.
        deadline = time.monotonic() + self._scope.settings.call_timeout
        while any(self._kept[key].get("running") for key in earlier):
            if time.monotonic() > deadline:
                break
            await bridge.sleep(_POLL_SECONDS)
        asked = _digest(self._request.arguments)
        if same := [key for key in earlier if asked in self._kept[key]["asked"]]:
            return self._same_again(same)
        return self._held_back(unknown) if (unknown := self._unknown_to_model(earlier)) else None

    async def run(
        self, arguments: dict[str, Any], call: Callable[[], Awaitable[ToolOutcome]]
    ) -> ToolOutcome:
        """`arguments` are those that the tool gets, which a person may have edited."""
        entry = {
            "tool": self._tool,
            "position": self._request.position,
            "restarts": self._restarts,
            "attempts": attempts_around(self._scope),
            "asked": [_digest(self._request.arguments), _digest(arguments)],
            "arguments": abridged(as_text(arguments), _LONGEST_SUMMARY),
        }
        while True:
            seen = self._earlier()
            if done := await self.already_done():
                return done
            with _claiming:
                if self._earlier() == seen:
                    self._kept[self._key] = entry | {"running": True}
                    break
        try:
            await self._store(self._key, entry)
            outcome = await call()
            entry = entry | {"outcome": outcome, "steps": list(self._scope.steps)}
        finally:
            self._kept[self._key] = entry
        await self._store(self._key, entry)
        return outcome

    def _earlier(self) -> list[str]:
        # A call that had begun before a resume was checked then.
        if self._key in self._kept:
            return []
        return [
            key
            for key, entry in self._kept.copy().items()
            if key.startswith("call ")
            and entry["tool"] == self._tool
            and repeats(self._scope, entry["attempts"])
        ]

    def _same_call_before_restart(self, earlier: list[str]) -> str | None:
        """A run that goes on after a limit reuses its model's replies, and so meets calls again."""
        asked = (self._request.position, _digest(self._request.arguments))
        for key, entry in self._kept.copy().items() if self._restarts else ():
            if key.startswith("call ") and (entry["position"], entry["asked"][0]) == asked:
                is_older = key in earlier and entry["restarts"] < self._restarts
                if "outcome" in entry and (is_older or entry.get("taken_by") == self._key):
                    return key
        return None

    async def _take_over(self, key: str) -> ToolOutcome:
        """Make the call this attempt's own, so that the agent goes on as if it had not stopped."""
        own = {"attempts": attempts_around(self._scope), "restarts": self._restarts}
        entry = self._kept[key] = self._kept[key] | own | {"taken_by": self._key}
        await self._store(key, entry)
        self._scope.steps.extend(entry["steps"])
        return entry["outcome"]

    def _unknown_to_model(self, earlier: list[str]) -> list[str]:
        request = self._request
        replies = [message for message in request.messages if isinstance(message, AIMessage)]
        replies = [reply for reply in replies if RECALLED not in reply.response_metadata]
        made = {
            _digest(c["args"]) for r in replies for c in r.tool_calls if c["name"] == request.name
        }
        known = {key for key in earlier if made.intersection(self._kept[key]["asked"])}
        return [key for key in earlier if key not in known and key not in request.told]

    def _same_again(self, same: list[str]) -> ToolOutcome:
        entry = self._kept[same[-1]]
        if "outcome" in entry and entry["outcome"]["result"] is not None:
            return {**cast(ToolOutcome, entry["outcome"]), "told": same}
        said = f"Not run again. An earlier attempt made this call, and {_ending(entry)}"
        return {**refused(self._tool, said), "told": same}

    def _held_back(self, unknown: list[str]) -> ToolOutcome:
        entries = [self._kept[key] for key in unknown]
        lines = [
            "Not run. This tool must not do the same thing twice, and an earlier attempt at this "
            "task has already called it:",
            *(f"- With {entry['arguments']}, and {_ending(entry)}" for entry in entries),
            "If that is what you meant to do, go on without it. Call the tool again only for "
            "something else that the task needs.",
        ]
        return {**refused(self._tool, "\n".join(lines)), "told": unknown}

    async def _store(self, key: str, entry: dict[str, Any]) -> None:
        if self._journal:
            await self._journal.keep(key, entry)


def _digest(arguments: Any) -> str:
    return digest_of(json.dumps(arguments, sort_keys=True, default=str))[:32]


def _ending(entry: dict[str, Any]) -> str:
    if (outcome := entry.get("outcome")) is None:
        return "it may have been carried out."
    if outcome["result"] is None:
        said = " ".join(found["message"] for found in outcome["issues"])
        return f"it may have been carried out, though it failed: {said}"
    return f"its result was: {abridged(as_text(outcome['result']), _LONGEST_SUMMARY)}"
