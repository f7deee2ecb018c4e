"""Chooses the provider for a model's name, and keeps one client for each model."""

import os
import threading
import weakref
from functools import cache, partial
from typing import Any

from langchain_core.runnables import Runnable

from .. import bridge
from ..errors import Fault, redact
from .adapters import adapter_for_prefix
from .client import ModelClient
from .quirks import Quirks
from .specs import OPENAI_URL, ModelSpec, model_name, openai_url, prefix_of, published_prices
from .wrappers import chats_in

_named: dict[tuple[str | None, ...], ModelClient] = {}
_quirks_by_id: dict[int, Quirks] = {}
_connecting = threading.Lock()


async def connect(spec: ModelSpec) -> ModelClient:
    """Return the model's client. Its first use loads slow libraries, so that runs in a thread."""
    if isinstance(spec, str):
        url, key = openai_url(), os.environ.get("OPENAI_API_KEY", "").strip()
        address = (spec, url, key, *_environment_of(spec))
        connect_once = partial(_connect_named, address, spec, url, key)
        return _named.get(address) or await bridge.off_loop(connect_once)
    if id(spec) not in _quirks_by_id:
        await bridge.off_loop(lambda: _register_object(spec))
    return ModelClient(model_name(spec), spec, _quirks_by_id[id(spec)])


def _environment_of(name: str) -> list[str | None]:
    """Return what a provider's package reads, so that a new key or URL gets a new client."""
    adapter = adapter_for_prefix(prefix_of(name))
    variables = (*adapter.key_variables, *adapter.url_variables, *adapter.other_variables)
    return [os.environ.get(variable) for variable in variables]


def _connect_named(address: tuple[str | None, ...], name: str, url: str, key: str) -> ModelClient:
    with _connecting:
        if address not in _named:
            published_prices(name)
            _named[address] = _other_provider(name, url) or _openai_client(name, url, key)
        return _named[address]


def _other_provider(name: str, url: str) -> ModelClient | None:
    """Return a client for `provider:model`, or `None` if the name is one for OpenAI's API."""
    if (prefix := prefix_of(name)) in ("", "openai"):
        return None
    from .connections import provider_endpoint

    try:
        endpoint = provider_endpoint(prefix, name.removeprefix(f"{prefix}:"))
    except Exception as error:
        # A gateway may know any name.
        for_gateway = isinstance(error, ImportError) and url != OPENAI_URL
        if for_gateway or str(error).startswith("Unsupported provider"):
            return None
        raise Fault("fatal", redact(_reason_in(error))) from None
    return ModelClient(name, endpoint.chat, Quirks(), lambda _: endpoint.current_chat())


def _reason_in(error: Any) -> str:
    """A validation error also quotes the model's fields, which can hold its key."""
    said = error.errors()[0]["msg"] if hasattr(error, "errors") else str(error)
    return " ".join(said.removeprefix("Value error, ").split())


def _openai_client(name: str, url: str, key: str) -> ModelClient:
    if not key and url == OPENAI_URL:
        cure = "Set OPENAI_API_KEY, or OPENAI_BASE_URL for a local server."
        raise Fault("fatal", f"There is no key. {cure}")
    if not (key.isascii() and key.isprintable()):
        raise Fault("fatal", "OPENAI_API_KEY holds characters that no key has. Copy it again.")
    from .connections import compatible_endpoint, openai_endpoint

    model = name.removeprefix("openai:")
    official = cache(partial(openai_endpoint, model, url, key))
    is_official = url == OPENAI_URL or model != name
    usual = official() if is_official else compatible_endpoint(model, url, key)

    async def current_chat(needs_responses: bool) -> Any:
        # Only OpenAI's own package speaks the Responses API, which a gateway may pass on.
        endpoint = await bridge.off_loop(official) if needs_responses else usual
        return await endpoint.current_chat()

    return ModelClient(name, usual.chat, Quirks(), current_chat)


def _register_object(model: Runnable) -> None:
    with _connecting:
        if id(model) not in _quirks_by_id:
            for chat, _ in chats_in(model):
                published_prices(chat)
            # Chat models cannot be hashed, so each is known by its id for as long as it lives.
            weakref.finalize(model, _quirks_by_id.pop, id(model))
            _quirks_by_id[id(model)] = Quirks()
