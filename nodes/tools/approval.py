"""Decides which calls of a tool wait for a person."""

import inspect
from collections.abc import Awaitable, Callable, Collection
from functools import partial
from typing import Any

from langgraph.errors import GraphBubbleUp
from pydantic_core import to_jsonable_python

from ...models import ModelError, bridge
from ..builder import Brief, Scope, Work
from ..members.function import call_function, step_context

NeedsApproval = bool | Callable[..., bool | Awaitable[bool]]


class ApprovalRule:
    """A user's function of a call's arguments, which it takes by name or as one dict."""

    def __init__(self, rule: Callable[..., Any], tool: str, arguments: Collection[str]) -> None:
        self._rule = rule
        self._tool = tool
        parameters = dict(inspect.signature(rule).parameters)
        self._takes_step = "step" in parameters and "step" not in arguments
        self._takes_any = any(p.kind == p.VAR_KEYWORD for p in parameters.values())
        self._named = [name for name in parameters if name in arguments]
        others = [
            p
            for p in parameters.values()
            if p.name not in (*arguments, "step")
            and p.default is p.empty
            and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
        ]
        self._takes_dict = bool(others)
        if len(others) > 1 or (others and self._named):
            raise TypeError(
                f"needs_approval takes {others[-1].name}, which is no argument of {tool}. It can "
                f"take any of {', '.join(arguments)} by name, or all of them as one dict."
            )

    async def applies(self, arguments: dict[str, Any], caller: Brief, scope: Scope) -> bool:
        if self._takes_dict:
            ask = partial(self._rule, to_jsonable_python(arguments, fallback=str))
        else:
            named = {n: v for n, v in arguments.items() if self._takes_any or n in self._named}
            ask = partial(self._rule, **named)
        if self._takes_step:
            ask = partial(ask, step=step_context(caller, scope))
        try:
            return bool(await call_function(self._tool, ask, scope, Work()))
        except (GraphBubbleUp, ModelError, bridge.Cancelled):
            raise
        except Exception:
            # A rule that cannot decide must not let the call through.
            return True
