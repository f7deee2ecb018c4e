"""The HTTP connection pools of models that are given by name."""

from functools import lru_cache

import httpx2

from .hangup import note_socket

# The run's own limiter caps the requests, and each request brings its own timeout.
_LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=100)

# Reading these from disk takes a tenth of a second, which must not happen on an event loop.
certificates = lru_cache(maxsize=1)(httpx2.create_ssl_context)


@lru_cache(maxsize=1)
def sync_pool() -> httpx2.Client:
    hooks = {"response": [note_socket]}
    return httpx2.Client(
        verify=certificates(), limits=_LIMITS, follow_redirects=True, event_hooks=hooks
    )


def async_pool() -> httpx2.AsyncClient:
    return httpx2.AsyncClient(verify=certificates(), limits=_LIMITS, follow_redirects=True)
