"""Google's Gemini API, through `langchain-google-genai`."""

import os
from typing import Any

from ..options import RequestOptions
from ..quirks import Quirks
from ..wrappers import Bound
from .base import Adapter, schema_for, temperature_for, with_keywords, with_tools


class GeminiAdapter(Adapter):
    prefix = "google_genai"
    class_name = "ChatGoogleGenerativeAI"
    key_variables = ("GOOGLE_API_KEY", "GEMINI_API_KEY")
    url_variables = ("GOOGLE_GEMINI_BASE_URL",)
    other_variables = ("GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION")
    default_url = "https://generativelanguage.googleapis.com"
    always_gives_reason = True
    owned_by_loop = True

    def connection(self, pool: Any) -> dict[str, Any]:
        return {"max_retries": 0}

    def url(self, chat: Any) -> str | None:
        given = chat.base_url
        given = given.get("api_endpoint") if isinstance(given, dict) else given
        if given or (chat.client and chat.client.vertexai):
            return given
        return os.environ.get(self.url_variables[0]) or self.default_url

    def retries(self, chat: Any) -> bool:
        # This package counts attempts.
        return chat.max_retries > 1

    def is_hosted(self, chat: Any) -> bool:
        return True

    def thinking_budget(self, model: Bound) -> int:
        return max(model.setting("thinking_budget") or 0, 0)

    def prepare(self, model: Bound, options: RequestOptions, quirks: Quirks) -> Bound:
        keywords: dict[str, Any] = {"max_output_tokens": options.reply_limit}
        keywords |= temperature_for(model, options, quirks) | schema_for(options, quirks)
        return with_keywords(with_tools(model, options), keywords)
