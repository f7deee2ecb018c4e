"""Starts `rolegraph serve` as a real process, and calls it over JSON-RPC as one caller."""

import json
import re
import time
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import httpx

from command import Command

SERVED = Path(__file__).with_name("served_teams.py")
KEYS = {"ACME_KEY": "acme-key-of-some-length", "GLOBEX_KEY": "globex-key-of-some-length"}
NOT_FOUND, NOT_CANCELABLE, UNSUPPORTED, BAD_TYPE = -32001, -32002, -32004, -32005


@contextmanager
def server(name, *words, **environment):
    with Command("serve", f"{SERVED}:{name}", "--port", "0", *words, **environment) as process:
        process.url = url_of(process)
        yield process


def url_of(process):
    said = process.stderr.readline()
    assert "A2A at" in said, said + process.stderr.read()
    return re.search(r"A2A at (\S+)", said)[1]


def eventually(check):
    deadline = time.monotonic() + 60
    while not (found := check()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def state_of(task):
    return task["status"]["state"].removeprefix("TASK_STATE_").lower()


def result_of(task):
    return task["artifacts"][0]["parts"][0]["text"]


class Client:
    """Each call gives its result, or else its error, which has a `code`."""

    def __init__(self, process, key=None):
        self.url = process.url
        self.headers = {"A2A-Version": "1.0", "Accept": "application/json, text/event-stream"}
        self.headers |= {"Authorization": f"Bearer {key}"} if key else {}

    def events(self, method, path="", **params):
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        options = {"json": body, "headers": self.headers, "timeout": 60}
        with httpx.stream("POST", f"{self.url}/{path}", **options) as response:
            if session := response.headers.get("mcp-session-id"):
                self.headers["mcp-session-id"] = session
            for line in response.iter_lines():
                if (line := line.removeprefix("data: ")).startswith("{"):
                    reply = json.loads(line)
                    yield reply.get("result") or reply["error"]

    def call(self, method, path="", **params):
        return [*self.events(method, path, **params)][-1]

    def send(self, *parts, wait=True, **ids):
        parts = [{"text": part} if isinstance(part, str) else part for part in parts]
        message = {"messageId": uuid4().hex, "role": "ROLE_USER", "parts": parts, **ids}
        configuration = {"returnImmediately": not wait}
        reply = self.call("SendMessage", message=message, configuration=configuration)
        return reply.get("task", reply)

    def get(self, task):
        return self.call("GetTask", id=task["id"])

    def ids(self, **filters):
        return [task["id"] for task in self.call("ListTasks", **filters)["tasks"]]

    def open_session(self):
        about = {"protocolVersion": "2025-06-18", "clientInfo": {"name": "test", "version": "1"}}
        self.call("initialize", "mcp", capabilities={}, **about)
        return self

    def tool(self, name, **arguments):
        """Gives the output, or the text of the tool's error."""
        reply = self.call("tools/call", "mcp", name=name, arguments=arguments)
        return reply["content"][0]["text"] if reply.get("isError") else reply["structuredContent"]

    def cancel_tool(self):
        body = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}
        httpx.post(f"{self.url}/mcp", json=body, headers=self.headers).raise_for_status()
