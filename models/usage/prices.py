"""What tokens cost: the user's prices first, then the table that `genai-prices` ships."""

import ipaddress
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple, Protocol
from urllib.parse import urlsplit

from ...state.settings import Price

_BELOW_EVERY_TIER = 30_000
_OLLAMA_PORT = 11434
_PRICED_AS = {"azure_openai": "azure", "bedrock_converse": "aws", "amazon_bedrock": "aws"}
_OPEN_WEIGHTS = re.compile(
    r"gpt-oss|gemma|llama|qwen\d|qwq|mi[xs]tral-(nemo|small|\d)|deepseek-(r\d|v\d|coder)|command-[ra]"
    r"|kimi-k|glm-|minimax-m|phi-?\d|\db\b|gguf|:latest",
    re.IGNORECASE,
)


class CacheWrites(NamedTuple):
    """Input tokens that were written to a prompt cache, and how many of them for an hour."""

    tokens: int = 0
    for_an_hour: int = 0


NO_WRITES = CacheWrites()


class PriceList(Protocol):
    def __call__(
        self, read: int, written: int, cached: int, stored: CacheWrites = NO_WRITES, /
    ) -> float:
        """Return the dollars for a request. `read` includes the `cached` and `stored` tokens."""
        ...


def free(read: int, written: int, cached: int, stored: CacheWrites = NO_WRITES) -> float:
    return 0.0


def at_rates(price: Price) -> PriceList:
    per_cached = price.input if price.cache_read is None else price.cache_read
    per_stored = price.input if price.cache_write is None else price.cache_write

    def cost(read: int, written: int, cached: int, stored: CacheWrites = NO_WRITES) -> float:
        plain = (read - cached - stored.tokens) * price.input + written * price.output
        return (plain + cached * per_cached + stored.tokens * per_stored) / 1e6

    return cost


class Listing(NamedTuple):
    """What the table says of a hosted model."""

    prices: PriceList
    context_window: int | None


def published(name: str, url: str | None, provider: str = "") -> PriceList | None:
    return found.prices if (found := listing(name, url, provider)) else None


@lru_cache(maxsize=256)
def listing(name: str, url: str | None, provider: str = "") -> Listing | None:
    """`provider` is LangChain's name for it, where that is not the prefix of `name`."""
    import genai_prices

    prefix, _, rest = name.partition(":")
    provider, model = (provider, name) if provider else (prefix, rest)
    if provider == "ollama" or _is_self_hosted(name, url):
        return None
    model = model.removeprefix("models/")
    at_provider = [(model, {"provider_id": _PRICED_AS.get(provider, provider)})] if model else []
    # An unknown URL is usually a proxy, which bills as the model's maker does.
    lookups: list[tuple[str, Any]] = [(name, {"provider_api_url": url}), *at_provider, (name, {})]
    for known_as, where in lookups:
        with suppress(LookupError):
            usage = genai_prices.Usage(input_tokens=1)
            found = genai_prices.calc_price(usage, known_as, **where)
            return Listing(_price_list_of(found), found.model.context_window)
    return None


def _is_self_hosted(name: str, url: str | None) -> bool:
    """A model that anyone can download is not billed as its maker's API is, if it runs nearby."""
    try:
        address = urlsplit(url or "")
        host, port = address.hostname, address.port
    except ValueError:
        return False
    if not host:
        return False
    try:
        is_nearby = not ipaddress.ip_address(host).is_global
    except ValueError:
        is_nearby = "." not in host or host.endswith((".local", ".internal", ".lan", ".svc"))
    return port == _OLLAMA_PORT or (is_nearby and bool(_OPEN_WEIGHTS.search(name)))


def _price_list_of(found: Any) -> PriceList:
    from genai_prices import Usage

    def exact(read: int, written: int, cached: int, stored: CacheWrites = NO_WRITES) -> float:
        counts = {"cache_read_tokens": cached, "cache_write_tokens": stored.tokens}
        counts["cache_write_1h_tokens"] = stored.for_an_hour
        used = {name: count for name, count in counts.items() if count}
        usage = Usage(input_tokens=read, output_tokens=written, **used)
        return float(found.model.calc_price(usage, found.provider).total_price)

    base = exact(0, 0, 0)
    per_read, per_written = ((exact(*n, 0) - base) / 1_000 for n in ((1_000, 0), (0, 1_000)))
    # The library takes a tenth of a local call's time, so it is asked only where rates can vary.
    changes_with_time = isinstance(found.model.prices, list)

    def cost(read: int, written: int, cached: int, stored: CacheWrites = NO_WRITES) -> float:
        if cached or stored.tokens or read > _BELOW_EVERY_TIER or changes_with_time:
            return exact(read, written, cached, stored)
        return base + read * per_read + written * per_written

    return cost
