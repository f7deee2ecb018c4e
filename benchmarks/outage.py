"""Time 50 calls with the first model down, against the same with it up.

    python benchmarks/outage.py

Each call is a run of its own, against a local server that answers in 50 ms. The exit code is 1 if
the calls take over 1.5 times as long, leaving out the first, which finds that the model is down.
"""

import json
import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from rolegraph.nodes import Agent

CALLS = 50
MOST_RATIO = 1.5
CALL_TIMEOUT = 2
REPLY = {"choices": [{"message": {"content": "Hello."}, "finish_reason": "stop"}]}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass

    def do_POST(self) -> None:
        model = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["model"]
        if model == "hung":
            time.sleep(2 * CALL_TIMEOUT)
            return
        time.sleep(0.05)
        self.send_response(503 if model == "down" else 200)
        self.end_headers()
        self.wfile.write(json.dumps(REPLY if model != "down" else {}).encode())


def seconds_for(calls: int, model: str) -> float:
    agent = Agent("writer", "Write.", model=model, fallback_models=["spare"])
    started = time.perf_counter()
    for _ in range(calls):
        run = agent.invoke({"task": "Go."}, context={"call_timeout": CALL_TIMEOUT})
        assert run["status"] == "success"
    return time.perf_counter() - started


def main() -> int:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.environ["OPENAI_BASE_URL"] = f"http://127.0.0.1:{server.server_port}/v1"
    seconds_for(1, "up")
    up, ratios = seconds_for(CALLS, "up"), list[float]()
    for model in ("down", "hung"):
        first = seconds_for(1, model)
        ratios.append(seconds_for(CALLS, model) / up)
        print(f"{model}: {first:.1f} s to find out, then {ratios[-1]:.2f} times the {up:.1f} s")
    return int(max(ratios) > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
