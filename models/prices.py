"""What tokens cost: the user's prices first, then the table that `genai-prices` ships."""

from collections.abc import Callable
from functools import lru_cache

from ..state import Settings

PriceList = Callable[[int, int, int], float]
"""Dollars for input tokens, output tokens, and the input tokens that were read from a cache."""


def price_list(name: str, url: str | None, settings: Settings) -> PriceList | None:
    if given := settings.prices.get(name):
        return lambda read, written, _: (read * given.input + written * given.output) / 1e6
    return published(name, url)


@lru_cache(maxsize=256)
def published(name: str, url: str | None) -> PriceList | None:
    import genai_prices

    # An unknown URL is usually a proxy, which bills as the model's maker does.
    for known_url in dict.fromkeys([url, None]):
        try:
            found = genai_prices.calc_price(
                genai_prices.Usage(input_tokens=1), name, provider_api_url=known_url
            )
        except LookupError:
            continue

        def cost(read: int, written: int, cached: int, found=found) -> float:  # noqa: ANN001
            usage = genai_prices.Usage(
                input_tokens=read, output_tokens=written, cache_read_tokens=min(cached, read)
            )
            return float(found.model.calc_price(usage, found.provider).total_price)

        return cost
    return None
