"""What a run will spend: the least, a likely figure and the most."""

from typing import Any

from ...models.calls.retries import DEFAULT_REPLY_LIMIT
from ...nodes import MemberLike
from ...nodes.runtime.arguments import require_int
from ...nodes.runtime.inputs import validate_input
from ...runs.targets import as_team
from ...state import Content, Context, Settings
from ...state.team import FullInput
from .bounds import ADDED_BY_CODE, find_bounds
from .history import Store, past_runs
from .likely import likely_spending
from .spans import Amount
from .typical import REPLY_TOKENS, TOOL_CALLS


def estimate(
    graph: MemberLike,
    task: Content | FullInput,
    context: Context = None,
    *,
    reply_tokens: int | None = None,
    store: Store = None,
) -> dict[str, Any]:
    """Return what a run will spend, without sending a request.

    `calls`, `tokens`, `cost` and `depth` are each `{"min", "max"}`, and `likely` has a figure for
    each of the first three. `likely_from` is "stored runs", if `store` has some of this team, and
    then `stored_runs` counts them, or else "typical figures". `assumes` says what the figures rest
    on, and `unknown` names what they cannot account for. `task` is a task or a whole input. For the
    maximum, replies are taken to reach their limit, or `reply_tokens`.
    """
    team, settings = as_team(graph), Settings.resolve(Settings.given_in(context))
    if reply_tokens is not None:
        require_int("reply_tokens", reply_tokens, least=1)
    given = validate_input(task if isinstance(task, dict) else {"task": task})
    span, unknown, is_priced = find_bounds(team.builder, given, settings, reply_tokens)
    past = past_runs(team, store)
    likely, runs = likely_spending(team.builder, given, settings, reply_tokens, past)

    caps = {
        "calls": settings.max_calls,
        "tokens": settings.max_total_tokens,
        "cost": settings.max_cost,
    }
    figures: dict[str, Any] = {}
    usual_run: dict[str, float | None] = {}
    for name, least, usual, most in zip(Amount._fields, span.least, likely, span.most, strict=True):
        most = most if (cap := caps.get(name)) is None else min(most, cap)
        rounded = float if name == "cost" else _nearest_whole
        figures[name] = {"min": rounded(min(least, most)), "max": rounded(most)}
        if name != "depth":
            usual_run[name] = rounded(min(max(usual, least), most))
    if not is_priced:
        figures["cost"], usual_run["cost"] = {"min": None, "max": None}, None
    return figures | {
        "likely": usual_run,
        "likely_from": "stored runs" if runs else "typical figures",
        "stored_runs": runs,
        "assumes": _assumptions(reply_tokens, runs),
        "unknown": [{"member": member, "reason": why} for member, why in unknown.items()],
    }


def _nearest_whole(value: float) -> int:
    return int(value + 0.5)  # `round` would take a half to the even side.


def _assumptions(reply_tokens: int | None, runs: int) -> list[str]:
    reply = (
        f"{reply_tokens:,} tokens"
        if reply_tokens
        else f"its limit ({DEFAULT_REPLY_LIMIT:,} tokens by default)"
    )
    likely = (
        f"A likely run is like the median of {runs} stored run{'s' * (runs > 1)} of this team, "
        "adjusted for this input and these prices."
        if runs
        else "No stored run of this team was found, so a likely run has typical figures: replies "
        f"of {min(REPLY_TOKENS, reply_tokens or REPLY_TOKENS)} tokens, loops that end early, and "
        f"{TOOL_CALLS} tool calls by an agent that has tools."
    )
    return [
        "No request is repeated, and no member fails or declines.",
        f"A reply has from one token up to {reply}.",
        f"A function or a tool calls no model, and adds at most {ADDED_BY_CODE:,} tokens "
        "to what it is given.",
        likely,
    ]
