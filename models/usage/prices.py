"""What tokens cost: the user's prices first, then the table that `genai-prices` ships."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from ...state import Settings

PriceList = Callable[[int, int, int], float]
"""Returns the dollars for input tokens, output tokens, and input tokens read from a cache."""

_BELOW_EVERY_TIER = 30_000


def price_list(name: str, url: str | None, settings: Settings) -> PriceList | None:
    if given := settings.prices.get(name):
        return lambda read, written, _: (read * given.input + written * given.output) / 1e6
    return published(name, url)


@lru_cache(maxsize=256)
def published(name: str, url: str | None) -> PriceList | None:
    import genai_prices

    provider, _, model = name.partition(":")
    # An unknown URL is usually a proxy, which bills as the model's maker does.
    lookups: list[tuple[str, Any]] = [(name, {"provider_api_url": url}), (name, {})]
    lookups += [(model, {"provider_id": provider})] if model else []
    for known_as, where in lookups:
        with suppress(LookupError):
            usage = genai_prices.Usage(input_tokens=1)
            return _price_list_of(genai_prices.calc_price(usage, known_as, **where))
    return None


def _price_list_of(found: Any) -> PriceList:
    from genai_prices import Usage

    def exact(read: int, written: int, cached: int) -> float:
        usage = Usage(input_tokens=read, output_tokens=written, cache_read_tokens=min(cached, read))
        return float(found.model.calc_price(usage, found.provider).total_price)

    base = exact(0, 0, 0)
    per_read, per_written = ((exact(*n, 0) - base) / 1_000 for n in ((1_000, 0), (0, 1_000)))
    # The library takes a tenth of a local call's time, so it is asked only where rates can vary.
    changes_with_time = isinstance(found.model.prices, list)

    def cost(read: int, written: int, cached: int) -> float:
        if cached or read > _BELOW_EVERY_TIER or changes_with_time:
            return exact(read, written, cached)
        return base + read * per_read + written * per_written

    return cost
