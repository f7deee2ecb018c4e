"""What can be learnt about a model, given by name or as an object, without connecting to it."""

import os

from langchain_core.runnables import Runnable

from ...state import Settings
from ..scripted import ScriptedModel
from ..usage import prices
from .adapters import adapter_for, adapter_for_prefix
from .wrappers import first_chat

ModelSpec = str | Runnable
"""A model's name, such as `gpt-5-mini` or `anthropic:claude-haiku-4-5`, or a chat model object."""

OPENAI_URL = "https://api.openai.com/v1"
_NAME_FIELDS = ("model_name", "model", "model_id", "deployment_name")


def model_name(spec: ModelSpec) -> str:
    if isinstance(spec, str):
        return spec
    chat = first_chat(spec).chat
    names = (getattr(chat, name, None) for name in _NAME_FIELDS)
    return next((name for name in names if isinstance(name, str)), type(chat).__name__)


def openai_url() -> str:
    return os.environ.get("OPENAI_BASE_URL", "").strip() or OPENAI_URL


def model_url(spec: ModelSpec) -> str | None:
    if not isinstance(spec, str):
        chat = first_chat(spec).chat
        return adapter_for(chat).url(chat)
    adapter = adapter_for_prefix(prefix_of(spec))
    if adapter.prefix in ("", "openai"):
        return openai_url()
    return next(filter(None, map(os.environ.get, adapter.url_variables)), adapter.default_url)


def prefix_of(name: str) -> str:
    """Return what may be a provider's name. A colon is also part of names such as qwen3:14b."""
    prefix, _, model = name.partition(":")
    return prefix if model else ""


def model_prices(spec: ModelSpec, settings: Settings) -> prices.PriceList | None:
    name = model_name(spec)
    if given := settings.prices.get(name):
        return prices.at_rates(given)
    return published_prices(spec)


def published_prices(spec: ModelSpec) -> prices.PriceList | None:
    return found.prices if (found := _listing(spec)) else None


def context_window(spec: ModelSpec) -> int | None:
    """Return the tokens that a model can read, if its object or the table of prices says so."""
    if not isinstance(spec, str):
        first = first_chat(spec)
        profile = getattr(first.chat, "profile", None) or {}
        if own := first.setting("num_ctx") or profile.get("max_input_tokens"):
            return own
    return found.context_window if (found := _listing(spec)) else None


def _listing(spec: ModelSpec) -> prices.Listing | None:
    if isinstance(spec, str):
        return prices.listing(spec, model_url(spec))
    chat = first_chat(spec).chat
    if isinstance(chat, ScriptedModel):
        return prices.Listing(prices.free, None)
    adapter = adapter_for(chat)
    # Many providers' models are reached through OpenAI's class, so only their URL tells.
    provider = "" if adapter.prefix == "openai" else adapter.prefix
    name = getattr(chat, "base_model_id", None) or model_name(chat)
    return prices.listing(name, adapter.url(chat), provider)


def configured_reply_limit(spec: ModelSpec) -> int | None:
    """Return the limit on reply tokens that a model object was made with, if any."""
    if isinstance(spec, str):
        return None
    first = first_chat(spec)
    return adapter_for(first.chat).reply_limit(first)
