"""Loopback servers that speak each provider's wire format, and refuse what the real one refuses.

The formats come from the providers' SDKs, and the refusals from their documents and from errors
that their users have published. No hosted service was called to make or to check them.
"""

from .anthropic import Anthropic
from .base import BUSY, RATE_LIMIT, Reply, Wire
from .bedrock import BedrockConverse, BedrockInvoke
from .gemini import Gemini
from .ollama import Ollama
from .openai import Azure, ChatCompletions, Compatible, Responses

WIRES = [
    ChatCompletions,
    Responses,
    Azure,
    Anthropic,
    Gemini,
    BedrockConverse,
    BedrockInvoke,
    Ollama,
    Compatible,
]

__all__ = [
    "BUSY",
    "RATE_LIMIT",
    "WIRES",
    "Anthropic",
    "Azure",
    "BedrockConverse",
    "ChatCompletions",
    "Gemini",
    "Ollama",
    "Reply",
    "Responses",
    "Wire",
]
