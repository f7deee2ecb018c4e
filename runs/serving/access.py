"""Checks the key, the origin and the size of each request to a served team."""

import ipaddress
from collections.abc import Sequence
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .callers import LOCAL, Caller, caller_with

LARGEST_REQUEST = 1_000_000
_CARD = "/.well-known/agent-card.json"


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class AccessControl:
    """Puts the `caller` and the whole `body` into the state of each request that it lets in."""

    def __init__(self, app: ASGIApp, callers: Sequence[Caller]) -> None:
        self._app = app
        self._callers = callers

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        key = headers.get("authorization", "").partition(" ")[2]
        caller = caller_with(key, self._callers) if self._callers else LOCAL
        refusal = self._refusal(headers, scope["path"], caller)
        received: list[Message] = []
        size = 0
        # A body sent in chunks states no length, so it is measured as it comes.
        while not refusal and (not received or received[-1].get("more_body")):
            received.append(await receive())
            size += len(received[-1].get("body", b""))
            refusal = _too_large() if size > LARGEST_REQUEST else None

        async def replay() -> Message:
            return received.pop(0) if received else await receive()

        body = b"".join(message.get("body", b"") for message in received)
        scope["state"] = {**scope.get("state", {}), "caller": caller, "body": body}
        await (refusal or self._app)(scope, replay, send)

    def _refusal(
        self, headers: Headers, path: str, caller: Caller | None
    ) -> PlainTextResponse | None:
        if not self._callers:
            # With no token, a web page could otherwise use the browser that shows it to get in.
            named = [f"//{headers.get('host', '')}", *headers.getlist("origin")]
            if not all(is_loopback(_host_of(url)) for url in named):
                return PlainTextResponse("Only this machine may call. Set ROLEGRAPH_TOKEN.", 403)
        elif caller is None and path != _CARD:
            asked = {"WWW-Authenticate": "Bearer"}
            return PlainTextResponse("Send the token as Authorization: Bearer.", 401, asked)
        return _too_large() if int(headers.get("content-length", 0)) > LARGEST_REQUEST else None


def _host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _too_large() -> PlainTextResponse:
    said = f"A request can have up to {LARGEST_REQUEST:,} bytes."
    return PlainTextResponse(said, 413, {"Connection": "close"})
