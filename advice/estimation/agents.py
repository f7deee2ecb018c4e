"""What can be known of an agent before it runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from ...models.calls.retries import DEFAULT_REPLY_LIMIT
from ...models.providers.specs import configured_reply_limit, model_name, model_prices
from ...models.usage.prices import PriceList
from ...nodes import Agent, Member
from ...state import Settings, as_text
from .spans import Amount


@dataclass(frozen=True)
class AgentProfile:
    model: str | None
    prices: PriceList | None
    longest_reply: int
    told: str
    """What it reads in every request: its instructions and schemas, where those are fixed."""
    tools: Sequence[Member]
    most_turns: int
    made_at_run_time: Sequence[str]
    """Which of its instructions and tools are functions of the step, and so cannot be read."""

    @classmethod
    def of(cls, agent: Agent, settings: Settings, reply_tokens: int | None) -> Self:
        model = agent.model or settings.model
        limit = (
            agent.max_output_tokens
            or (model and configured_reply_limit(model))
            or DEFAULT_REPLY_LIMIT
        )
        parts: dict[str, Any] = {"instructions": agent.instructions, "tools": agent.tools}
        unread = [name for name, part in parts.items() if callable(part)]
        tools = [] if "tools" in unread else parts["tools"]
        told = [
            "" if "instructions" in unread else agent.instructions,
            agent.not_responsible_for or "",
            agent.output.model_json_schema() if agent.output else "",
            [tool.schema for tool in tools],
        ]
        return cls(
            model_name(model) if model else None,
            model_prices(model, settings) if model else None,
            min(limit, reply_tokens or limit),
            as_text(told),
            [tool.member for tool in tools],
            agent.max_turns if tools or "tools" in unread else 1,
            unread,
        )

    def request(self, read: float, written: float) -> Amount:
        cost = self.prices(round(read), round(written), 0) if self.prices else 0
        return Amount(1, read + written, cost, 1)
