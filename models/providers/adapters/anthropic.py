"""Anthropic's Messages API, through `langchain-anthropic`."""

from typing import Any

from ..options import RequestOptions
from ..quirks import Quirks
from ..wrappers import Bound
from .base import Adapter, budget_in, schema_for, temperature_for, with_keywords, with_tools


class AnthropicAdapter(Adapter):
    prefix = "anthropic"
    class_name = "ChatAnthropic"
    key_variables = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
    url_variables = ("ANTHROPIC_API_URL", "ANTHROPIC_BASE_URL")
    default_url = "https://api.anthropic.com"
    always_gives_reason = True
    owned_by_loop = True
    takes_timeout = True

    def connection(self, pool: Any) -> dict[str, Any]:
        from ..pools import sync_pool

        return {"max_retries": 0, "http_client": sync_pool(), "http_async_client": pool}

    def url(self, chat: Any) -> str | None:
        return chat.anthropic_api_url

    def is_hosted(self, chat: Any) -> bool:
        # Local servers copy this API too, for models of other names.
        return "claude" in chat.model

    def caches_schema(self, chat: Any) -> bool:
        return self.is_hosted(chat)

    def takes_cache_marks(self, chat: Any) -> bool:
        return True

    def thinking_budget(self, model: Bound) -> int:
        return budget_in(model.setting("thinking"))

    def prepare(self, model: Bound, options: RequestOptions, quirks: Quirks) -> Bound:
        """Only keywords are used, since each copy of the model would open new connections."""
        keywords: dict[str, Any] = {"max_tokens": options.reply_limit}
        keywords |= temperature_for(model, options, quirks)
        keywords |= schema_for(options, quirks, strict=True)
        return with_keywords(with_tools(model, options), keywords)
