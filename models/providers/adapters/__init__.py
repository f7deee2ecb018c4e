"""What differs between the providers' LangChain packages. Any other package gets `Adapter`."""

from functools import lru_cache
from typing import Any

from .anthropic import AnthropicAdapter
from .base import Adapter
from .bedrock import BedrockConverseAdapter, BedrockInvokeAdapter
from .gemini import GeminiAdapter
from .ollama import OllamaAdapter
from .openai import AzureAdapter, CompatibleAdapter, OpenAIAdapter

_GENERIC = Adapter()
_ADAPTERS = (
    AnthropicAdapter(),
    AzureAdapter(),
    BedrockConverseAdapter(),
    BedrockInvokeAdapter(),
    CompatibleAdapter(),
    GeminiAdapter(),
    OllamaAdapter(),
    OpenAIAdapter(),
)
_BY_PREFIX = {adapter.prefix: adapter for adapter in _ADAPTERS if adapter.prefix}
_BY_CLASS = {adapter.class_name: adapter for adapter in _ADAPTERS}


def adapter_for_prefix(prefix: str) -> Adapter:
    return _BY_PREFIX.get(prefix, _GENERIC)


def adapter_for(chat: Any) -> Adapter:
    return _adapter_for_class(type(chat))


@lru_cache(maxsize=64)
def _adapter_for_class(kind: type) -> Adapter:
    # Classes are known by name, since their packages are optional and slow to import.
    names = (base.__name__ for base in kind.__mro__)
    return next((_BY_CLASS[name] for name in names if name in _BY_CLASS), _GENERIC)
