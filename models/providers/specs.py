"""What can be learnt about a model, given by name or as an object, without connecting to it."""

import os
from typing import Any

from langchain_core.runnables import Runnable, RunnableBinding

from ...state import Settings
from ..scripted import ScriptedModel
from ..usage import prices

ModelSpec = str | Runnable
"""A model's name, such as `gpt-5-mini` or `anthropic:claude-haiku-4-5`, or a chat model object."""

OPENAI_URL = "https://api.openai.com/v1"
LIMIT_FIELDS = ("max_tokens", "max_output_tokens", "num_predict", "max_new_tokens")
"""The names that LangChain's chat models give to their limit on a reply's tokens."""


def model_name(spec: ModelSpec) -> str:
    if isinstance(spec, str):
        return spec
    chat = unbound(spec)
    names = (getattr(chat, name, None) for name in ("model_name", "model", "model_id"))
    return next((name for name in names if isinstance(name, str)), type(chat).__name__)


def model_url(spec: ModelSpec) -> str | None:
    if isinstance(spec, str):
        return os.environ.get("OPENAI_BASE_URL", "").strip() or OPENAI_URL
    chat = unbound(spec)
    url = getattr(getattr(chat, "root_client", chat), "base_url", None)
    return str(url) if url else None


def model_prices(spec: ModelSpec, settings: Settings) -> prices.PriceList | None:
    if isinstance(spec, ScriptedModel) and spec.model_name not in settings.prices:
        return lambda *_: 0.0
    return prices.price_list(model_name(spec), model_url(spec), settings)


def configured_reply_limit(spec: ModelSpec) -> int | None:
    """Return the limit on reply tokens that a model object was made with, if any."""
    limits = [getattr(spec, "kwargs", {}).get("max_tokens")]
    limits += [getattr(unbound(spec), name, None) for name in LIMIT_FIELDS]
    return next((limit for limit in limits if isinstance(limit, int) and limit > 0), None)


def unbound(runnable: Any) -> Any:
    """Return the chat model inside the result of `model.bind(...)`."""
    return runnable.bound if isinstance(runnable, RunnableBinding) else runnable
