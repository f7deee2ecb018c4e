"""An OpenAI-compatible server on loopback, whose replies each test scripts."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@dataclass
class Says:
    content: Any = ""
    finish: str | None = "stop"
    message: dict = field(default_factory=dict)
    usage: tuple[int, int] | None = (10, 5)
    ends_early: bool = False


@dataclass
class Raw:
    body: Any
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Stalls:
    trickle: bool = False


def calls(*named, content=None, finish="tool_calls", **message):
    """A reply that calls tools, each given as its name and its arguments."""
    listed = [
        {
            "index": at,
            "id": f"call-{time.monotonic_ns()}",
            "type": "function",
            "function": {
                "name": name,
                "arguments": given if isinstance(given, str) else json.dumps(given),
            },
        }
        for at, (name, given) in enumerate(named)
    ]
    return Says(content, finish, {"tool_calls": listed, **message})


def tool_replies(request):
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


def refuses(status, message, headers=None, **error):
    return Raw({"error": {"message": message, **error}}, status, headers or {})


def streams(*choices, **last):
    """A stream of these choices. `last` is added to each of its events."""
    events = (json.dumps({"model": "m", "choices": [choice], **last}) for choice in choices)
    body = "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"])
    return Raw(body, headers={"Content-Type": "text/event-stream"})


def prompt_of(request):
    return "\n".join(str(message["content"]) for message in request["messages"])


def limit_of(request):
    return request.get("max_tokens") or request.get("max_completion_tokens")


def cooperative(request):
    """A reply that fits whatever schema was asked for."""
    asked = request.get("response_format")
    if not asked:
        return f"Reply to a prompt of {len(prompt_of(request))} characters. [1]"
    return json.dumps(instance_of(asked["json_schema"]["schema"]))


def instance_of(schema, dice=None, root=None, name=""):
    """The most agreeable value that fits, or with `dice` a random one."""
    root = root or schema
    pick = dice.choice if dice else lambda values: values[0]
    if "$ref" in schema:
        return instance_of(root["$defs"][schema["$ref"].split("/")[-1]], dice, root)
    if "anyOf" in schema:
        return instance_of(schema["anyOf"][0], dice, root)
    if "enum" in schema:
        return pick(schema["enum"])
    match schema.get("type"):
        case "object":
            fields = schema.get("properties", {}).items()
            return {name: instance_of(field, dice, root, name) for name, field in fields}
        case "array":
            length = 0 if name == "after" else schema.get("minItems", 1)
            return [instance_of(schema["items"], dice, root) for _ in range(length)]
        case "boolean":
            return pick([True, False])
        case "integer" | "number":
            return pick([schema.get("maximum", 9), 1])
    return "refund"


class Provider(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.arrivals = []
        self.in_flight = self.most_in_flight = 0
        self.hung_up = threading.Event()
        self.closing = threading.Event()
        self.lock = threading.Lock()
        self.replies = ["Hello."]
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def script(self, *replies):
        """The last reply repeats. A function is given the request."""
        self.replies = list(replies)

    def next_reply(self, request):
        with self.lock:
            self.requests.append(request)
            self.arrivals.append(time.monotonic())
            reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            return reply(request) if callable(reply) else reply
        finally:
            with self.lock:
                self.in_flight -= 1

    def answer(self, path, headers, body):
        return self.next_reply(body)

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.answer(self.path, self.headers, request)
        if isinstance(reply, Stalls):
            self._stall(reply)
        elif isinstance(reply, Raw):
            self._send(reply)
        else:
            text = reply if isinstance(reply, str | Says) else json.dumps(reply)
            self._answer(text if isinstance(text, Says) else Says(text), request)

    def _answer(self, says, request):
        usage = says.usage and {
            "prompt_tokens": says.usage[0],
            "completion_tokens": says.usage[1],
            "total_tokens": sum(says.usage),
        }
        head = {"id": f"reply-{time.monotonic_ns()}", "model": request["model"], "created": 0}
        if not request.get("stream"):
            message = {"role": "assistant", "content": says.content, **says.message}
            choice = {"index": 0, "message": message, "finish_reason": says.finish}
            self._send(Raw({**head, "choices": [choice], "usage": usage}))
            return
        text = says.content or ""
        deltas = [{"role": "assistant", **says.message}]
        deltas += [{"content": text[at : at + 4]} for at in range(0, len(text), 4)]
        events = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
        if not says.ends_early:
            events.append({"choices": [{"index": 0, "delta": {}, "finish_reason": says.finish}]})
            events.append({"choices": [], "usage": usage})
        body = "".join(f"data: {json.dumps(head | event)}\n\n" for event in events)
        self._send(Raw(body + "data: [DONE]\n\n", headers={"Content-Type": "text/event-stream"}))

    def _send(self, raw):
        is_text = isinstance(raw.body, str)
        body = raw.body if isinstance(raw.body, str | bytes) else json.dumps(raw.body)
        body = body if isinstance(body, bytes) else body.encode()
        kind = "text/html" if is_text else "application/json"
        headers = {"Content-Type": kind, "Content-Length": len(body), **raw.headers}
        self.send_response(raw.status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
        self.close_connection = headers["Content-Length"] != len(body)

    def _stall(self, stalls):
        self.close_connection = True
        if not stalls.trickle:
            self.server.closing.wait(30)
            return
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        with suppress(OSError):
            while not self.server.closing.wait(0.02):
                self.wfile.write(b"\n")
            return
        self.server.hung_up.set()


def growing_limits():
    """Yields time limits to try, since a busy machine may not get as far as the stall in time.

    Leave the loop once a try has got that far, and then check how it ended.
    """
    yield from (0.5, 2, 8, 24)
    raise AssertionError("No try got to the point at which its time limit was to end it.")
