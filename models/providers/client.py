"""A model as the rest of the code sees it, whether it was given by name or as an object."""

import os
import sys
import threading
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from langchain_core.runnables import Runnable, RunnableBinding
from pydantic import SecretStr

from ...state import Settings
from .. import bridge
from ..errors import Fault, redacted
from ..scripted import ScriptedModel
from ..shapes import Shape
from ..usage import prices
from .quirks import Quirks

ModelSpec = str | Runnable
"""A model's name, or any LangChain chat model."""

_OPENAI_URL = "https://api.openai.com/v1"
_LIMIT_FIELDS = ("max_tokens", "max_output_tokens", "num_predict", "max_new_tokens")


@dataclass
class Options:
    """What one request asks for, beside its messages."""

    reply_limit: int
    temperature: float | None
    shape: Shape | None
    timeout: float
    may_stream: bool
    tools: Sequence[dict[str, Any]]
    used: set[str] = field(default_factory=set)
    """Filled in when the request is built: the options that an endpoint might refuse."""


class Model:
    def __init__(self, spec: ModelSpec, quirks: Quirks, endpoint: Any = None) -> None:
        self._runnable: Any = endpoint.chat if endpoint else spec
        self._endpoint = endpoint
        self._chat = _unbound(self._runnable)
        self.quirks = quirks
        self.name = name_of(spec)
        self.url = url_of(spec)
        self.key = id(quirks)
        fields = getattr(type(self._chat), "model_fields", {})
        self._limit_field = next((name for name in _LIMIT_FIELDS if name in fields), None)
        self._has_temperature = "temperature" in fields
        self.own_limit = own_limit_of(spec)
        self.retries_itself = getattr(self._chat, "max_retries", 0) != 0
        self._is_openai = urlsplit(self.url or "").hostname == "api.openai.com"
        self.may_drop_prompt = not self._is_openai

    def redacted(self, text: str) -> str:
        secrets = [v for v in vars(self._chat).values() if isinstance(v, SecretStr)]
        return redacted(text, *(secret.get_secret_value() for secret in secrets))

    async def prepare(self, options: Options) -> tuple[Runnable, dict[str, Any]]:
        """The client to call, and the keywords that make it obey the options."""
        if "temperature" in self.quirks.refused:
            options.temperature = None
        if self._endpoint:
            keywords = self._openai_keywords(options) | {"timeout": options.timeout}
            chat = await self._endpoint.client()
            if "stream_options" in self.quirks.refused:
                chat = chat.model_copy(update={"stream_usage": False})
            return chat, keywords
        if _speaks_openai(self._chat):
            return self._with_fields(self._openai_fields()), self._openai_keywords(options)
        changes: dict[str, Any] = {}
        if self._limit_field:
            changes[self._limit_field] = options.reply_limit
        if self._has_temperature and options.temperature is not None:
            changes["temperature"] = options.temperature
            options.used.add("temperature")
        chat: Any = self._with_fields(changes)
        try:
            return (chat.bind_tools(options.tools) if options.tools else chat), {}
        except NotImplementedError:
            raise Fault("fatal", "It cannot call tools. Choose a model that can.") from None

    def _openai_fields(self) -> dict[str, Any]:
        changes: dict[str, Any] = {"max_tokens": None}
        for name in ("require_finish_signal", "stream_usage"):
            if getattr(self._chat, name) is None:
                changes[name] = True
        if "stream_options" in self.quirks.refused:
            changes["stream_usage"] = False
        return changes | ({"temperature": None} if "temperature" in self.quirks.refused else {})

    def _openai_keywords(self, options: Options) -> dict[str, Any]:
        keywords: dict[str, Any] = {} if options.may_stream else {"stream": False}
        options.used |= {"stream_options", "temperature"} - self.quirks.refused
        if self._is_openai or "max_tokens" in self.quirks.refused or self._chat.use_responses_api:
            keywords["max_tokens"] = options.reply_limit
        else:
            # The client renames it to max_completion_tokens, which Ollama ignores.
            body = self._chat.extra_body or {}
            keywords["extra_body"] = {**body, "max_tokens": options.reply_limit}
            options.used.add("max_tokens")
        if options.temperature is not None:
            keywords["temperature"] = options.temperature
        if options.tools:
            keywords["tools"] = list(options.tools)
        if options.shape and self.quirks.takes_schema(options.shape):
            keywords["response_format"] = options.shape.response_format
            options.used.add("json_schema")
        return keywords

    def _with_fields(self, changes: dict[str, Any]) -> Runnable:
        if not changes:
            return self._runnable
        chat = self._chat.model_copy(update=changes)
        if isinstance(self._runnable, RunnableBinding):
            kwargs = {k: v for k, v in self._runnable.kwargs.items() if k not in changes}
            return self._runnable.model_copy(update={"bound": chat, "kwargs": kwargs})
        return chat


def name_of(spec: ModelSpec) -> str:
    if isinstance(spec, str):
        return spec
    chat = _unbound(spec)
    names = (getattr(chat, name, None) for name in ("model_name", "model", "model_id"))
    return next((name for name in names if isinstance(name, str)), type(chat).__name__)


def own_limit_of(spec: ModelSpec) -> int | None:
    """The reply limit that a model object was made with."""
    limits = [getattr(spec, "kwargs", {}).get("max_tokens")]
    limits += [getattr(_unbound(spec), name, None) for name in _LIMIT_FIELDS]
    return next((limit for limit in limits if isinstance(limit, int) and limit > 0), None)


def url_of(spec: ModelSpec) -> str | None:
    if isinstance(spec, str):
        return os.environ.get("OPENAI_BASE_URL", "").strip() or _OPENAI_URL
    chat = _unbound(spec)
    url = getattr(getattr(chat, "root_client", chat), "base_url", None)
    return str(url) if url else None


def price_list_of(spec: ModelSpec, settings: Settings) -> prices.PriceList | None:
    if isinstance(spec, ScriptedModel) and spec.model_name not in settings.prices:
        return lambda *_: 0.0
    return prices.price_list(name_of(spec), url_of(spec), settings)


_named: dict[tuple[str, str | None, str], Model] = {}
_quirks_of_objects: dict[int, Quirks] = {}
_connecting = threading.Lock()


async def connect(spec: ModelSpec) -> Model:
    """The model, with what has been learnt about it. The first use loads slow libraries."""
    if isinstance(spec, str):
        address = (spec, url_of(spec), os.environ.get("OPENAI_API_KEY", "").strip())
        return _named.get(address) or await bridge.off_loop(lambda: _connect_named(*address))
    if id(spec) not in _quirks_of_objects:
        await bridge.off_loop(lambda: _meet(spec))
    return Model(spec, _quirks_of_objects[id(spec)])


def _connect_named(name: str, url: str | None, key: str) -> Model:
    if not key and url == _OPENAI_URL:
        raise Fault(
            "fatal", "There is no key. Set OPENAI_API_KEY, or OPENAI_BASE_URL for a local server."
        )
    if not (key.isascii() and key.isprintable()):
        raise Fault("fatal", "OPENAI_API_KEY holds characters that no key has. Copy it again.")
    with _connecting:
        if (name, url, key) not in _named:
            from .compatible import Endpoint

            prices.published(name, url)
            # A local server needs no key, but the client will not start without one.
            endpoint = Endpoint(name, url or _OPENAI_URL, key or "none", url == _OPENAI_URL)
            _named[name, url, key] = Model(name, Quirks(), endpoint)
        return _named[name, url, key]


def _meet(chat: Runnable) -> None:
    with _connecting:
        if id(chat) not in _quirks_of_objects:
            if not isinstance(chat, ScriptedModel):
                prices.published(name_of(chat), url_of(chat))
            # Chat models cannot be hashed, so they are known by id for as long as they live.
            weakref.finalize(chat, _quirks_of_objects.pop, id(chat))
            _quirks_of_objects[id(chat)] = Quirks()


def _unbound(runnable: Any) -> Any:
    return runnable.bound if isinstance(runnable, RunnableBinding) else runnable


def _speaks_openai(chat: Any) -> bool:
    # Whoever made such an object has imported the module, which is too slow to import to ask.
    module = sys.modules.get("langchain_openai.chat_models.base")
    return module is not None and isinstance(chat, module.BaseChatOpenAI)
