"""OpenAI's two APIs, Azure's copy of them, and the servers that copy Chat Completions."""

import re
from typing import Any
from urllib.parse import urlsplit

from ..options import RequestOptions
from ..quirks import NEW_LIMIT, OLD_LIMIT, Quirks
from ..wrappers import Bound
from .base import Adapter, schema_for, temperature_for, with_fields

_LIMITS = (OLD_LIMIT, NEW_LIMIT)
_OWN_HOST = re.compile(r"(^|\.)(api\.openai\.com|(openai|cognitiveservices)\.azure\.com)$")
_REASONING_MODEL = re.compile(r"gpt-[5-9]|o\d|.*codex")
# ChatOpenAI goes over to the Responses API for these models, and when any of these is set.
_RESPONSES_MODEL = re.compile(r"codex|^gpt-5.*-(pro|sol)|^gpt-6")
_RESPONSES_SETTINGS = ("use_responses_api", "reasoning", "include", "truncation")


class OpenAIAdapter(Adapter):
    prefix = "openai"
    class_name = "BaseChatOpenAI"
    url_variables = ("OPENAI_BASE_URL",)
    owned_by_loop = True
    takes_timeout = True

    def connection(self, pool: Any) -> dict[str, Any]:
        from ..pools import sync_pool

        pools = {"http_client": sync_pool(), "http_async_client": pool}
        return pools | {"max_retries": 0, "stream_usage": True, "require_finish_signal": True}

    def url(self, chat: Any) -> str | None:
        return super().url(chat.root_client or chat.root_async_client)

    def is_hosted(self, chat: Any) -> bool:
        return bool(_OWN_HOST.search(urlsplit(self.url(chat) or "").hostname or ""))

    def caches_schema(self, chat: Any) -> bool:
        return self.is_hosted(chat)

    def reply_limit(self, model: Bound) -> int | None:
        more = {**(model.setting("model_kwargs") or {}), **(model.setting("extra_body") or {})}
        return super().reply_limit(Bound(model.chat, {**more, **model.keywords}))

    def prepare(self, model: Bound, options: RequestOptions, quirks: Quirks) -> Bound:
        chat = model.chat
        fields: dict[str, Any] = {"max_tokens": None} | self._stream_fields(chat, options, quirks)
        keywords = schema_for(options, quirks) | temperature_for(model, options, quirks)
        if keywords.get("temperature", 0) is None:
            fields["temperature"] = keywords.pop("temperature")
        if quirks.needs_responses_api(with_tools=bool(options.tools)):
            fields["use_responses_api"] = True
        else:
            options.used.add("chat_completions")
        if getattr(chat, "model_kwargs", {}).keys() & _LIMITS:
            fields["model_kwargs"] = _without_limits(chat.model_kwargs)
        if "plain_request" in quirks.refused or not options.may_stream:
            keywords["stream"] = "plain_request" in quirks.refused
        if options.tools:
            keywords["tools"] = list(options.tools)
        model = with_fields(model, fields)
        body = _without_limits(model.setting("extra_body") or {})
        body |= {"enable_thinking": False} if "thinking" in quirks.refused else {}
        options.used |= {"plain_request", "thinking"} - quirks.refused
        limit = self._limit_name(model, quirks)
        options.used.add(limit)
        # As a keyword the old name would be changed to the new one, which Ollama ignores.
        (body if limit == OLD_LIMIT else keywords)[limit] = options.reply_limit
        if options.tools and "response_format" in keywords and self._uses_parser(model):
            # The SDK's parser, which this keyword turns on, refuses tools that are not strict.
            body["response_format"] = keywords.pop("response_format")
        if body or model.setting("extra_body"):
            keywords["extra_body"] = body
        return Bound(model.chat, _without_limits(model.keywords) | keywords)

    def _stream_fields(self, chat: Any, options: RequestOptions, quirks: Quirks) -> dict[str, Any]:
        """On a custom URL, ChatOpenAI asks for no usage and takes any stream as whole."""
        wanted = ("require_finish_signal", "stream_usage")
        fields = {name: True for name in wanted if getattr(chat, name) is None}
        if "stream_options" in quirks.refused:
            return fields | {"stream_usage": False}
        options.used.add("stream_options")
        return fields

    def _uses_parser(self, model: Bound) -> bool:
        return not (
            _is_set_to_responses(model) or _RESPONSES_MODEL.search(model.chat.model_name or "")
        )

    def _limit_name(self, model: Bound, quirks: Quirks) -> str:
        if _is_set_to_responses(model):
            return NEW_LIMIT
        is_new = _REASONING_MODEL.match(model.chat.model_name or "") or self.is_hosted(model.chat)
        return quirks.limit_name or (NEW_LIMIT if is_new else OLD_LIMIT)


class AzureAdapter(OpenAIAdapter):
    prefix = "azure_openai"
    class_name = "AzureChatOpenAI"
    key_variables = ("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN")
    url_variables = ("AZURE_OPENAI_ENDPOINT",)
    other_variables = ("OPENAI_API_VERSION",)

    def is_hosted(self, chat: Any) -> bool:
        return True


class CompatibleAdapter(OpenAIAdapter):
    prefix = ""
    class_name = "CompatibleChat"
    key_variables = ("OPENAI_API_KEY",)

    def prepare(self, model: Bound, options: RequestOptions, quirks: Quirks) -> Bound:
        chat, keywords = super().prepare(model, options, quirks)
        echoes = "reasoning_fields" not in quirks.refused
        if echoes and options.tools:
            options.used.add("reasoning_fields")
        return Bound(chat, {**keywords, "echo_reasoning": echoes})

    def _limit_name(self, model: Bound, quirks: Quirks) -> str:
        return quirks.limit_name or OLD_LIMIT


def _is_set_to_responses(model: Bound) -> bool:
    return any(map(model.setting, _RESPONSES_SETTINGS))


def _without_limits(options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in _LIMITS}
