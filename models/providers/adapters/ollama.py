"""Ollama's own API, through `langchain-ollama`."""

import os
from typing import Any

from ..hangup import note_socket
from ..options import RequestOptions
from ..quirks import Quirks
from ..wrappers import Bound
from .base import Adapter, schema_for, with_keywords


class OllamaAdapter(Adapter):
    prefix = "ollama"
    class_name = "ChatOllama"
    key_variables = ("OLLAMA_API_KEY",)
    url_variables = ("OLLAMA_HOST",)
    default_url = "http://127.0.0.1:11434"
    always_gives_reason = True
    owned_by_loop = True

    def connection(self, pool: Any) -> dict[str, Any]:
        return {"sync_client_kwargs": {"event_hooks": {"response": [note_socket]}}}

    def url(self, chat: Any) -> str | None:
        return chat.base_url or os.environ.get(self.url_variables[0]) or self.default_url

    def reply_limit(self, model: Bound) -> int | None:
        return super().reply_limit(Bound(model.chat, model.keywords.get("options") or {}))

    def prepare(self, model: Bound, options: RequestOptions, quirks: Quirks) -> Bound:
        keywords = {} if model.setting("format") else schema_for(options, quirks)
        prepared = super().prepare(model, options, quirks)
        # Bound options take the place of all the model's fields.
        if (bound := model.keywords.get("options")) is not None:
            keywords["options"] = {**bound, "num_predict": options.reply_limit}
            if options.temperature is not None:
                keywords["options"]["temperature"] = options.temperature
        return with_keywords(prepared, keywords)
