"""Amazon Bedrock's Converse and InvokeModel APIs, through `langchain-aws`."""

from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage

from ..options import RequestOptions
from ..quirks import Quirks
from ..wrappers import Bound
from .base import Adapter, budget_in, schema_for, with_keywords

# The SDK would stop at 60 seconds and 10 connections. A call's deadline is kept elsewhere.
_READ_TIMEOUT = 3_600
_CONNECTIONS = 100


class _BedrockAdapter(Adapter):
    key_variables = (
        "AWS_ACCESS_KEY_ID",
        "AWS_SECRET_ACCESS_KEY",
        "AWS_SESSION_TOKEN",
        "AWS_BEARER_TOKEN_BEDROCK",
    )
    url_variables = ("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_ENDPOINT_URL")
    other_variables = ("AWS_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION")
    only_blocks = True

    def connection(self, pool: Any) -> dict[str, Any]:
        try:
            from botocore.config import Config
        except ImportError:
            # LangChain's own error then names the package to install.
            return {}
        config = Config(read_timeout=_READ_TIMEOUT, max_pool_connections=_CONNECTIONS)
        return {"max_retries": 0, "config": config}

    def url(self, chat: Any) -> str | None:
        url = getattr(getattr(chat.client, "meta", None), "endpoint_url", None)
        return url if isinstance(url, str) else None

    def retries(self, chat: Any) -> bool:
        config = getattr(getattr(chat.client, "meta", None), "config", None)
        return (getattr(config, "retries", None) or {}).get("total_max_attempts") != 1

    def is_hosted(self, chat: Any) -> bool:
        return True

    def takes_cache_marks(self, chat: Any) -> bool:
        """A model with no prompt cache refuses a request that has a mark."""
        return "explicit" in (chat.profile or {}).get("cache", {})


class BedrockConverseAdapter(_BedrockAdapter):
    prefix = "bedrock_converse"
    class_name = "ChatBedrockConverse"
    always_gives_reason = True

    def caches_schema(self, chat: Any) -> bool:
        return self.takes_cache_marks(chat)

    def with_own_marks(self, chat: Any, messages: list[BaseMessage]) -> list[BaseMessage]:
        # Nova refuses a cache point after a tool's result.
        after_tools = "nova" not in (chat.base_model_id or chat.model_id)
        return [
            _with_cache_points(message, after_tools or not isinstance(message, ToolMessage))
            for message in messages
        ]

    def thinking_budget(self, model: Bound) -> int:
        return budget_in((model.setting("additional_model_request_fields") or {}).get("thinking"))

    def prepare(self, model: Bound, options: RequestOptions, quirks: Quirks) -> Bound:
        prepared = super().prepare(model, options, quirks)
        if not (model.chat.profile or {}).get("structured_output"):
            return prepared
        return with_keywords(prepared, schema_for(options, quirks, strict=True))


class BedrockInvokeAdapter(_BedrockAdapter):
    prefix = "bedrock"
    class_name = "ChatBedrock"

    def takes_cache_marks(self, chat: Any) -> bool:
        is_claude = "claude" in (chat.base_model_id or chat.model_id)
        return is_claude and not chat.beta_use_converse_api and super().takes_cache_marks(chat)

    def thinking_budget(self, model: Bound) -> int:
        return budget_in((model.chat.model_kwargs or {}).get("thinking"))


def _with_cache_points(message: BaseMessage, allowed: bool) -> BaseMessage:
    if isinstance(message.content, str):
        return message
    blocks: list[Any] = []
    for block in message.content:
        if isinstance(block, dict) and "cache_control" in block:
            blocks.append({key: value for key, value in block.items() if key != "cache_control"})
            blocks += [{"cachePoint": {"type": "default"}}] if allowed else []
        else:
            blocks.append(block)
    return message.model_copy(update={"content": blocks})
