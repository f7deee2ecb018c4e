"""`examples/service` as a real process, with a client and a stand-in for its model."""

import json
import os
import re
import socket
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx2

from command import ROOT
from provider import calls, cooperative, tool_replies

EXAMPLE = ROOT / "examples" / "service"
PATIENCE_SECONDS = 450


class Service:
    """The test holds the port, so a request during a restart waits for the new process."""

    def __init__(self, folder, **environment):
        self.data, self.log = folder / "data", folder / "log.txt"
        self._socket = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self._options = {"cwd": folder, "env": os.environ | environment}
        self._command = [sys.executable, "-m", "uvicorn", "app:app", "--app-dir", EXAMPLE]
        self._start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._kill()
        self._socket.close()

    def kill_and_restart(self):
        self._kill()
        self._start()

    def check_alive(self):
        assert self._process.poll() is None, self.log.read_text()

    def refunds(self):
        ledger = self.data / "refunds.jsonl"
        lines = ledger.read_text().split("\n")[:-1] if ledger.exists() else []
        return [json.loads(line) for line in lines]

    def _start(self):
        port = self._socket.fileno()
        with self.log.open("a") as log:
            command = [*self._command, "--fd", str(port), "--no-access-log"]
            self._process = subprocess.Popen(command, pass_fds=[port], stderr=log, **self._options)

    def _kill(self):
        self._process.kill()
        self._process.wait()


class Refused(Exception):
    def __init__(self, response):
        super().__init__(response.status_code, response.text)
        self.status = response.status_code
        self.error = response.json().get("error") if self.status < 500 else None


class Client(httpx2.AsyncClient):
    """One tenant's client, which keeps all that it hears."""

    def __init__(self, service, tenant):
        super().__init__(
            base_url=service.url,
            headers={"X-API-Key": f"{tenant}-key"},
            timeout=PATIENCE_SECONDS,
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
            trust_env=False,
        )
        self.tenant = tenant
        self.heard = []

    async def ask(self, method, path, **options):
        response = await self.request(method, path, **options)
        self.heard.append(response.text)
        if response.is_error:
            raise Refused(response)
        return response.json() if response.content else None

    async def upload(self, name, text):
        return await self.ask("POST", "/documents", files={"file": (name, text.encode())})

    async def turns(self, thread):
        return await self.ask("GET", f"/threads/{thread}/turns")

    @asynccontextmanager
    async def events(self, path, body):
        async def parsed():
            async for line in response.aiter_lines():
                self.heard.append(line)
                if line.startswith("event: "):
                    kind = line.removeprefix("event: ")
                elif line.startswith("data: "):
                    yield kind, json.loads(line.removeprefix("data: "))

        async with self.stream("POST", path, json=body) as response:
            if response.is_error:
                self.heard.append((await response.aread()).decode())
                raise Refused(response)
            yield parsed()

    async def output(self, path, body=None, on_id=lambda id: None):
        """Read a stream to its end, and check that its text adds up to its result."""
        text = ""
        async with self.events(path, body) as events:
            async for kind, data in events:
                if kind == "run":
                    on_id(data["run_id"])
                text = "" if kind == "withdrawn" else text + data.get("text", "")
        assert (kind, text) == ("output", data.get("result") or ""), data
        return data

    async def say(self, thread, text, **options):
        return await self.output(f"/threads/{thread}/turns", {"text": text}, **options)

    async def approve(self, turn):
        answers = {question["id"]: "yes" for question in turn["questions"]}
        return await self.output(f"/runs/{turn['run_id']}/resume", answers)


def task_in(request):
    asked = [message["content"] for message in request["messages"] if message["role"] == "user"]
    return asked[-1].partition("\n")[0]


def role_in(request):
    if "response_format" in request:
        return request["response_format"]["json_schema"]["name"]
    if "tools" in request:
        return "confirm" if tool_replies({"messages": request["messages"][-1:]}) else "refund"
    return "write"


def model(request):
    """A model that quotes the best passages, whoever they belong to, and refunds when asked."""
    task, last = task_in(request), request["messages"][-1]["content"]
    match role_in(request):
        case "choice":
            return {"member": "refunds" if task.startswith("Refund") else "documents"}
        case "plan":
            return {"queries": [task], "enough": True}
        case "write":
            passages = re.findall(r"^\[(\d+)\] .*\n> (.*)", last, re.MULTILINE)
            return " ".join(f"{text} [{number}]" for number, text in passages[:3])
        case "refund":
            return calls(("refund", {"order": task.split()[2], "amount": 5}))
        case "confirm":
            return last
    return cooperative(request)
