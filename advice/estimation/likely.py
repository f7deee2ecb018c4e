"""What a run is likely to spend: what the team's stored runs did, or else the typical figures."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any

from ...nodes.runtime.blueprint import Blueprint
from ...nodes.runtime.inputs import validate_input
from ...state import Settings, Step
from .agents import AgentProfile
from .history import PastRun
from .spans import Amount, fieldwise, one_after_another
from .typical import TypicalRun


def likely_spending(
    team: Blueprint,
    given: Mapping[str, Any],
    settings: Settings,
    reply_tokens: int | None,
    past: Sequence[PastRun],
) -> tuple[Amount, int]:
    """Return the likely spending, and the number of stored runs that it rests on."""
    now = TypicalRun(team, given, settings, reply_tokens)
    # A run with no call had no model, or had its replies from the cache.
    past = [run for run in past if any(step["calls"] for step in run.trace)]
    models = {profile.model for profile in now.agents.values()}
    alike = [run for run in past if all(s["model"] in models for s in run.trace if s["calls"])]
    forecasts = [
        _carried_over(
            one_after_another(_at_todays_prices(step, now.agents) for step in run.trace),
            TypicalRun(team, validate_input(run.input), settings, reply_tokens).spent,
            now.spent,
        )
        for run in alike or past
    ]
    return fieldwise(median, forecasts) if forecasts else now.spent, len(forecasts)


def _at_todays_prices(step: Step, agents: Mapping[str, AgentProfile]) -> Amount:
    read, written, cost = step["input_tokens"], step["output_tokens"], step["cost"] or 0
    if step["calls"] and (agent := agents.get(step["member"])) and agent.prices:
        # Some prices rise with the size of a request, so the step is priced as its mean request.
        calls, cached = step["calls"], step.get("cached_tokens", 0)
        cost = agent.prices(read // calls, written // calls, cached // calls) * calls
    return Amount(step["calls"], read + written, cost)


def _carried_over(spent: Amount, typical_then: Amount, typical_now: Amount) -> Amount:
    """Adjust what a run spent for another input: more items add calls, and a longer task tokens."""
    if not (typical_then.calls and typical_now.calls):
        return spent
    calls = spent.calls * typical_now.calls / typical_then.calls
    in_a_call = [
        spent.times(1 / spent.calls),
        typical_now.times(1 / typical_now.calls),
        typical_then.times(-1 / typical_then.calls),
    ]
    return one_after_another(in_a_call).times(calls)
