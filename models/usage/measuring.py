"""What one reply cost, from the usage that its provider reported."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from . import tokens
from .budget import Spend
from .prices import CacheWrites, PriceList


def measure_spend(reply: AIMessage, sent: Sequence[BaseMessage], prices: PriceList | None) -> Spend:
    """Return the usage that the provider reported, or an estimate if it reported none."""
    reported: Mapping[str, Any] = reply.usage_metadata or {}
    read = reported.get("input_tokens") or tokens.typical(sent)
    written = _written(reported) if reported.get("total_tokens") else tokens.typical_in_reply(reply)
    details = reported.get("input_token_details") or {}
    cached = min(_count(details, "cache_read"), read)
    # Anthropic's writes are listed by how long they last, in place of their total.
    for_an_hour = _count(details, "1h_input_tokens")
    stored = _count(details, "cache_creation") or _count(details, "5m_input_tokens") + for_an_hour
    stored = min(stored, read - cached)
    writes = CacheWrites(stored, min(for_an_hour, stored))
    cost = prices(read, written, cached, writes) if prices else None
    return Spend.of_request(read, written, cost, cached)


def _written(reported: Mapping[str, Any]) -> int:
    """xAI bills reasoning as output, but leaves it out of the count of output tokens."""
    written = reported.get("output_tokens", 0)
    reasoning = _count(reported.get("output_token_details") or {}, "reasoning")
    unlisted = reported["total_tokens"] - reported.get("input_tokens", 0) - written
    if unlisted > 0 and reported.get("input_tokens"):
        return written + unlisted
    return written + reasoning if reasoning > written else written


def _count(details: Mapping[str, Any], name: str) -> int:
    """A service tier is put before the name, as in `flex_cache_read`."""
    return sum(count or 0 for key, count in details.items() if key.endswith(name))
