"""What the servers share: a request and a reply in no provider's terms, and the common checks."""

import json
import re
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from provider import Provider, Raw

RATE_LIMIT, BUSY = "a rate limit", "an outage"
WAIT = 7
"""The seconds that a rate limit asks for, where the provider says."""
SIGNATURE = "c2lnbmVkIHRob3VnaHQ="
TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


@dataclass
class Reply:
    text: str = ""
    thought: str = ""
    calls: tuple = ()
    """Each call's name and arguments."""
    end: str = "stop"
    """One of stop, length and filtered, or `None` for a stream that closes before its end."""
    read: int | None = None
    """The input tokens, with those that are `cached` and `stored`. By default they are counted."""
    written: int = 5
    cached: int = 0
    stored: int = 0

    @property
    def pieces(self):
        return [self.text[at : at + 4] for at in range(0, len(self.text), 4)]

    def calls_with_ids(self, prefix):
        return [(f"{prefix}{uuid4().hex[:20]}", name, given) for name, given in self.calls]


@dataclass
class Request:
    body: dict
    streamed: bool
    limit: int | None
    temperature: float | None = None
    schema: Any = None
    tools: list = field(default_factory=list)
    results: list = field(default_factory=list)
    """The text of each tool's result."""
    prompt: Any = ""
    """The part of the body that holds the messages."""

    @property
    def text(self):
        return json.dumps(self.prompt, ensure_ascii=False)

    @property
    def marks(self):
        return len(re.findall(r'"(cache_control|cachePoint)"', self.text))


class Refused(Exception):
    def __init__(self, raw):
        self.raw = raw


class Wire(Provider):
    """Scripted like `Provider`, but a request reaches the script only if the provider takes it."""

    title: str
    name: str
    """The model as it is given by name."""
    package: str
    rates: tuple | None
    """Dollars for a million tokens of input, output, cache reads and cache writes."""
    says_wait = True
    has_keys = True
    has_filter = True
    has_cache = True
    enforces_schema = True
    needs_marks = False
    hottest = 2

    def __init__(self):
        super().__init__()
        self.root = self.url.removesuffix("/v1")
        self.key = f"key-{uuid4().hex}"
        self.reset()

    def reset(self):
        self.right_key, self.window = self.key, 1_000_000
        self.requests, self.refusals = [], []
        self.script("Hello.")

    @property
    def model(self):
        return self.name.partition(":")[2] or self.name

    @property
    def received(self):
        return len(self.requests) + len(self.refusals)

    def answer(self, path, headers, body):
        try:
            if self.has_keys and self.right_key not in str(headers):
                raise Refused(self.bad_key())
            request = self.read(path, body)
            if (tokens := self.count(request)) > self.window:
                raise Refused(self.too_long(tokens))
        except Refused as refused:
            self.refusals.append(refused.raw)
            return refused.raw
        reply = self.next_reply(request)
        if reply in (RATE_LIMIT, BUSY):
            return self.rate_limit() if reply == RATE_LIMIT else self.busy()
        if isinstance(reply, str | dict):
            reply = Reply(reply if isinstance(reply, str) else json.dumps(reply))
        if not isinstance(reply, Reply):
            return reply
        reply = Reply(**vars(reply) | {"read": reply.read or tokens})
        return self.stream(reply, request) if request.streamed else self.whole(reply, request)

    def count(self, request):
        return len(request.text) // 4

    def require(self, holds, message, **about):
        if not holds:
            raise Refused(self.invalid(message, **about))


def server_events(events, named=False, done=False):
    lines = [
        (f"event: {event['type']}\n" if named else "") + f"data: {json.dumps(event)}\n\n"
        for event in events
    ]
    body = "".join(lines) + ("data: [DONE]\n\n" if done else "")
    return Raw(body, headers={"Content-Type": "text/event-stream"})


def halves(arguments):
    text = json.dumps(arguments)
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def objects_in(schema):
    """Yield each schema of an object, at any depth."""
    if isinstance(schema, dict):
        yield from [schema] if schema.get("type") == "object" else []
        for part in schema.values():
            yield from objects_in(part)
    elif isinstance(schema, list):
        for part in schema:
            yield from objects_in(part)


def text_in(content):
    return content if isinstance(content, str) else "".join(b.get("text", "") for b in content)
