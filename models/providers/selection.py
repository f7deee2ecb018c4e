"""Chooses the provider for a model's name, and keeps one client for each model."""

import os
import threading
import weakref

from langchain_core.runnables import Runnable

from .. import bridge
from ..errors import Fault, redact
from ..scripted import ScriptedModel
from ..usage import prices
from .client import ModelClient
from .quirks import Quirks
from .specs import OPENAI_URL, ModelSpec, model_name, model_url

_named: dict[tuple[str, str, str], ModelClient] = {}
_quirks_by_id: dict[int, Quirks] = {}
_connecting = threading.Lock()


async def connect(spec: ModelSpec) -> ModelClient:
    """Return the model's client. Its first use loads slow libraries, so that runs in a thread."""
    if isinstance(spec, str):
        address = (spec, model_url(spec) or "", os.environ.get("OPENAI_API_KEY", "").strip())
        return _named.get(address) or await bridge.off_loop(lambda: _connect_named(*address))
    if id(spec) not in _quirks_by_id:
        await bridge.off_loop(lambda: _register_object(spec))
    return ModelClient(model_name(spec), spec, _quirks_by_id[id(spec)])


def _connect_named(name: str, url: str, key: str) -> ModelClient:
    with _connecting:
        if (name, url, key) not in _named:
            prices.published(name, url)
            _named[name, url, key] = _other_provider(name, url) or _openai_client(name, url, key)
        return _named[name, url, key]


def _other_provider(name: str, url: str) -> ModelClient | None:
    """Return a client for `provider:model`, or `None` if the name is one for OpenAI's API."""
    provider, _, model = name.partition(":")
    if not model or provider == "openai":
        return None
    from langchain.chat_models import init_chat_model

    try:
        return ModelClient(name, init_chat_model(model, model_provider=provider), Quirks())
    except Exception as error:
        # A colon is also part of names such as qwen3:14b, and a gateway may know any name.
        for_gateway = isinstance(error, ImportError) and url != OPENAI_URL
        if for_gateway or str(error).startswith("Unsupported provider"):
            return None
        raise Fault("fatal", redact(" ".join(str(error).split()))) from None


def _openai_client(name: str, url: str, key: str) -> ModelClient:
    if not key and url == OPENAI_URL:
        cure = "Set OPENAI_API_KEY, or OPENAI_BASE_URL for a local server."
        raise Fault("fatal", f"There is no key. {cure}")
    if not (key.isascii() and key.isprintable()):
        raise Fault("fatal", "OPENAI_API_KEY holds characters that no key has. Copy it again.")
    from .connections import Endpoint

    model = name.removeprefix("openai:")
    endpoint = Endpoint(model, url, key, official=url == OPENAI_URL or model != name)
    return ModelClient(name, endpoint.chat, Quirks(), endpoint.current_chat)


def _register_object(chat: Runnable) -> None:
    with _connecting:
        if id(chat) not in _quirks_by_id:
            if not isinstance(chat, ScriptedModel):
                prices.published(model_name(chat), model_url(chat))
            # Chat models cannot be hashed, so each is known by its id for as long as it lives.
            weakref.finalize(chat, _quirks_by_id.pop, id(chat))
            _quirks_by_id[id(chat)] = Quirks()
