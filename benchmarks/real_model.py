"""Runs every pattern and example through a real model, on the local server at OPENAI_BASE_URL.

A weak answer is allowed. A traceback, a run that does not end, and a `success` whose result is
empty or was cut are not. Replies pass through a relay on loopback, so that what counts as cut is
what the server said, and not what rolegraph made of it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from select import select
from typing import Any
from urllib.parse import urlsplit

EXAMPLES = Path(__file__).parent.parent / "examples"
IDEA = "Should a village bakery open on Sundays? Answer in two sentences."
NOTE = "Write two sentences that announce export to CSV."
INVOICE = "I was charged twice on my last invoice."
INCIDENT = (
    "At 09:00 version 42 was deployed. At 09:05 checkout failed for all customers in Europe. "
    "At 09:30 version 42 was rolled back, and checkout worked again."
)
REVIEWS = ["--item", "The bread was stale.", "--item", "Lovely staff, and a short queue."]
CASES = {
    "pipeline": ["run", "patterns.py:pipeline", NOTE],
    "parallel": ["run", "patterns.py:parallel", IDEA],
    "map_reduce": ["run", "patterns.py:map_reduce", "Is the customer happy?", *REVIEWS],
    "review_loop": ["run", "patterns.py:review_loop", NOTE],
    "vote": ["run", "patterns.py:vote", "What is 7 + 5?"],
    "debate": ["run", "patterns.py:debate", IDEA],
    "orchestrate": ["run", "patterns.py:orchestrate", "Work out 12 times 4, and announce it."],
    "router": ["run", "patterns.py:router", INVOICE],
    "swarm": ["run", "patterns.py:swarm", INVOICE],
    "group_chat": ["run", "patterns.py:group_chat", IDEA],
    "blackboard": ["run", "incident_board.py:graph", INCIDENT],
    "event_bus": ["run", "newsroom.py:graph", "Bus trips rose from 4.1 to 5.3 million."],
    "research": ["run", "handbook_research.py:graph", "How long does a refund take?"],
    "research_zh": ["ask", "退款需要多长时间？", "handbook"],
    "report": ["report", "Certificates", "handbook/en/certificates.md", "-o", "{home}/report.md"],
    "content_studio": ["run", "content_studio.py:graph", "Sleep, in under 80 words"],
    "article_team": ["run", "article_team.py:graph", "Why bridges have joints, in under 80 words"],
    "support_desk": ["run", "support_desk.py:desk", "Where is my order 1001?"],
    "sums_voted": ["run", "sums.py:voted", "What is 9 + 8?"],
    "sums_reviewed": ["run", "sums.py:reviewed", "What is 9 + 8?"],
}
EXIT_CODES = {"success": 0, "failed": 1, "partial": 3, "waiting": 4}


@contextmanager
def relay(exchanges: list[dict[str, Any]]) -> Iterator[str]:
    """Its URL. Each request and its reply are added to `exchanges`."""
    upstream = urlsplit(os.environ["OPENAI_BASE_URL"].rstrip("/"))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            exchange = {"request": json.loads(body), "text": "", "finish": None}
            exchanges.append(exchange)
            headers = {name: self.headers[name] for name in ("Authorization", "Content-Type")}
            with suppress(ConnectionError), closing(HTTPConnection(upstream.netloc)) as server:
                server.request("POST", f"{upstream.path}/chat/completions", body, headers)
                # A client that hangs up must stop the model, as it would with no relay between.
                if self.connection in select([self.connection, server.sock], [], [])[0]:
                    return
                reply = server.getresponse()
                self.send_response(reply.status)
                self.send_header("Content-Type", reply.headers["Content-Type"])
                self.end_headers()
                for line in reply:
                    record(line.decode().removeprefix("data: "), exchange)
                    self.wfile.write(line)

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def record(line: str, exchange: dict[str, Any]) -> None:
    for choice in json.loads(line).get("choices", []) if line.startswith("{") else []:
        exchange["text"] += (choice.get("message") or choice["delta"]).get("content") or ""
        exchange["finish"] = choice["finish_reason"] or exchange["finish"]


def broken_promise(
    process: subprocess.CompletedProcess[str], exchanges: list[dict[str, Any]]
) -> str | None:
    if "Traceback" in process.stderr or not process.stdout:
        return f"no output: {process.stderr.strip().splitlines()[-1]}"
    run = json.loads(process.stdout)
    if process.returncode != EXIT_CODES[run["status"]]:
        return f"exit code {process.returncode}"
    if run["status"] != "waiting" and (run["status"] == "success") == bool(run["issues"]):
        return "the issues do not fit the status"
    if run["status"] in ("success", "partial") and not str(run["result"] or "").strip():
        return "an empty result"
    whole = [e["text"] for e in exchanges if e["finish"] in ("stop", "tool_calls")]
    cut = [e["text"].strip() for e in exchanges if e["text"] not in whole]
    passed_on = [str(run["result"]), *(str(step["output"]) for step in run["trace"])]
    for text in filter(None, cut):
        if not any(text in other for other in whole) and any(text in used for used in passed_on):
            return "a cut reply was passed on"
    return None


def try_case(name: str, given: argparse.Namespace) -> bool:
    exchanges: list[dict[str, Any]] = []
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as home, relay(exchanges) as url:
        command = [word.format(home=home) for word in CASES[name]]
        command += [
            "--json",
            "--model",
            given.model,
            "--max-concurrency",
            str(given.max_concurrency),
        ]
        command += ["--call-timeout", str(given.call_timeout)]
        try:
            process = subprocess.run(
                [sys.executable, "-m", "rolegraph.cli", *command],
                cwd=EXAMPLES,
                env=os.environ | {"OPENAI_BASE_URL": url, "ROLEGRAPH_HOME": home},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=given.patience,
            )
        except subprocess.TimeoutExpired:
            print(f"{name}: BROKEN, no end after {len(exchanges)} requests", flush=True)
            return False
    run = json.loads(process.stdout or "{}")
    if given.keep:
        given.keep.mkdir(parents=True, exist_ok=True)
        kept = json.dumps({"run": run, "exchanges": exchanges}, ensure_ascii=False, indent=1)
        (given.keep / f"{name}.json").write_text(kept, "utf-8")
    broken = broken_promise(process, exchanges)
    codes = sorted({issue["code"] for issue in run.get("issues", [])})
    unfinished = sum(e["finish"] not in ("stop", "tool_calls") for e in exchanges)
    print(
        f"{name}: {f'BROKEN, {broken}' if broken else run['status']} {' '.join(codes)} "
        f"({len(exchanges)} requests, {unfinished} unfinished, {time.monotonic() - started:.0f} s)",
        flush=True,
    )
    return not broken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"by default all: {', '.join(CASES)}")
    parser.add_argument("--model", required=True)
    parser.add_argument("--max-concurrency", type=int, default=1, help="the server's slots")
    parser.add_argument("--call-timeout", type=float, default=300)
    parser.add_argument("--patience", type=float, default=3600, help="seconds for one run")
    parser.add_argument("--keep", type=Path, help="a folder for each run's prompts and replies")
    given = parser.parse_args()
    sound = [try_case(name, given) for name in given.cases or CASES]
    print(f"{sum(sound)} of {len(sound)} runs kept every promise")
    sys.exit(not all(sound))


if __name__ == "__main__":
    main()
