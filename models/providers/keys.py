"""Finds the keys that a chat model sends, and removes them from errors that echo them."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from pydantic import SecretStr

from .wrappers import chats_in

_SECRET_HEADER = re.compile(r"auth|key|secret|token", re.IGNORECASE)


def keys_of(model: Any) -> Iterator[str]:
    """Yield the keys in a model's fields, in the SDK clients that it holds, and in its headers."""
    for chat, bound in chats_in(model):
        yield from _keys_of_one(chat, bound)


def _keys_of_one(chat: Any, bound: Mapping[str, Any]) -> Iterator[str]:
    yield from (v.get_secret_value() for v in vars(chat).values() if isinstance(v, SecretStr))
    # A key that was given as a function is known only to the client that called it.
    for client in ("root_client", "root_async_client"):
        if isinstance(key := getattr(getattr(chat, client, None), "api_key", None), str):
            yield key
    own = [getattr(chat, name, None) for name in ("default_headers", "additional_headers")]
    own.append((getattr(chat, "client_kwargs", None) or {}).get("headers"))
    for headers in (*own, bound.get("extra_headers")):
        for name, value in headers.items() if isinstance(headers, Mapping) else ():
            if _SECRET_HEADER.search(name):
                yield from str(value).split()[-1:]  # This leaves out a scheme such as "Bearer".


def scrub_error(error: BaseException, redact: Callable[[str], str]) -> None:
    """Redact an error and those that led to it, in place, since others hold the same objects."""
    chain = [error]
    for one in chain:  # The list grows as the loop finds causes.
        chain += [c for c in (one.__cause__, one.__context__) if c and c not in chain]
        for name in ("args", "message", "body", "details", "error", "response"):
            with suppress(AttributeError):
                setattr(one, name, scrubbed(getattr(one, name), redact))


def scrubbed(value: Any, redact: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return redact(value)
    if type(value) is dict:
        return {name: scrubbed(item, redact) for name, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(scrubbed(item, redact) for item in value)
    return value
