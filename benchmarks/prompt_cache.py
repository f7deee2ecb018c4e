"""Measure how much of the text that is sent again is sent as a prefix, which providers cache.

    python benchmarks/prompt_cache.py

A request is its tools and then its messages. Text is "sent again" where a run of eight words was
in any earlier request of the run, whichever member sent it. It is "a repeated prefix" as far as
the request begins exactly as an earlier one did. The exit code is 1 if a share is under 0.80.
"""

import json
import os
import random
import re
import sys
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from os.path import commonprefix
from typing import Any

from rolegraph.graphs import debate, group_chat, research, review_loop
from rolegraph.knowledge import Library
from rolegraph.nodes import Agent

LEAST_SHARE = 0.80
WORDS_IN_A_RUN = 8
dice = random.Random(0)
VOCABULARY = [
    "".join(dice.choices("abcdefghilmnoprstu", k=dice.randint(3, 8))) for _ in range(5000)
]

Reply = Callable[[dict[str, Any]], dict[str, Any]]


def prose(sentences: int) -> str:
    """Make text that repeats nothing by chance, at about 80 characters a sentence."""
    return " ".join(f"{' '.join(dice.choices(VOCABULARY, k=12))}." for _ in range(sentences))


def as_sent(request: dict[str, Any]) -> str:
    parts = [json.dumps(request.get("tools", ""))]
    for message in request["messages"]:
        calls = json.dumps(message["tool_calls"]) if "tool_calls" in message else ""
        parts.append(f"<{message['role']}> {message['content']} {calls}")
    return "\n".join(parts)


def measure(requests: list[str]) -> tuple[int, int]:
    """Return the characters that were sent again, and those of them that were a prefix."""
    seen: set[tuple[str, ...]] = set()
    again = as_prefix = 0
    for at, request in enumerate(requests):
        prefixes = (commonprefix([request, other]) for other in requests[:at])  # noqa: RUF071
        prefix = max(map(len, prefixes), default=0)
        words = [*re.finditer(r"\S+\s*", request)]
        texts = [word[0].strip() for word in words]
        runs = [tuple(texts[n : n + WORDS_IN_A_RUN]) for n in range(len(words))]
        repeated = {n + m for n, run in enumerate(runs) if run in seen for m in range(len(run))}
        again += sum(len(words[n][0]) for n in repeated)
        as_prefix += sum(len(words[n][0]) for n in repeated if words[n].end() <= prefix)
        seen.update(runs)
    return again, as_prefix


class Server(ThreadingHTTPServer):
    reply: Reply
    requests: list[str]


class Handler(BaseHTTPRequestHandler):
    server: Server

    def log_message(self, *_: Any) -> None:
        pass

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(as_sent(request))
        choice = {"message": self.server.reply(request), "finish_reason": "stop"}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [choice]}).encode())


def agents(*names: str) -> list[Agent]:
    return [Agent(name, prose(4)) for name in names]


def tool_loop() -> tuple[Any, str, Reply]:
    def look_up(page: int) -> str:
        """Return a page of the records."""
        return prose(10)

    def reply(request: dict[str, Any]) -> dict[str, Any]:
        turn = sum(message["role"] == "tool" for message in request["messages"])
        function = {"name": "look_up", "arguments": json.dumps({"page": turn})}
        call = {"id": f"call_{turn}", "type": "function", "function": function}
        return {"tool_calls": [call]} if turn < 9 else {"content": prose(5)}

    return Agent("clerk", prose(4), tools=[look_up]), prose(3), reply


def debating(task_sentences: int) -> tuple[Any, str, Reply]:
    def reply(request: dict[str, Any]) -> dict[str, Any]:
        return {"content": f"{prose(10)}\nFinal answer: {dice.randrange(10**6)}"}

    return debate(*agents("first", "second", "third")), prose(task_sentences), reply


def reviewed(write: Callable[[], str]) -> Reply:
    verdicts = iter([False, False, True])

    def reply(request: dict[str, Any]) -> dict[str, Any]:
        if "response_format" not in request:
            return {"content": write()}
        if request["response_format"]["json_schema"]["name"] == "plan":
            return {"content": json.dumps({"queries": ["refund"], "enough": True})}
        return {"content": json.dumps({"comment": prose(2), "approved": next(verdicts)})}

    return reply


def researching(documents: int) -> tuple[Any, str, Reply]:
    facts = [f"A refund {prose(1)}" for _ in range(documents)]
    texts = {f"Terms {n}": f"{fact} {prose(9)}" for n, fact in enumerate(facts)}
    reply = reviewed(lambda: " ".join(f"{fact} [1]" for fact in dice.sample(facts, 3)))
    return research(Library.from_texts(texts)), "How does a refund work?", reply


def reviewing() -> tuple[Any, str, Reply]:
    return review_loop(*agents("writer", "editor")), prose(60), reviewed(lambda: prose(10))


def chatting() -> tuple[Any, str, Reply]:
    return (
        group_chat(*agents("first", "second", "third")),
        prose(3),
        lambda _: {"content": prose(6)},
    )


# Each case, and whether it has the target. In the others, members keep their own system prompts.
CASES = {
    "a tool loop of 10 turns": (tool_loop, True),
    "3 rounds of debate on a question": (lambda: debating(3), True),
    "3 rounds of debate on a document": (lambda: debating(100), True),
    "research with 2 revisions, 6 passages": (lambda: researching(6), True),
    "research with 2 revisions, 40 passages": (lambda: researching(40), True),
    "a review loop with 2 revisions": (reviewing, False),
    "a group chat of 12 turns": (chatting, False),
}


def main() -> int:
    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.environ["OPENAI_BASE_URL"] = f"http://127.0.0.1:{server.server_port}/v1"
    missed = False
    print(f"{'':40}{'requests':>9}{'sent':>9}{'again':>9}{'as prefix':>11}")
    for name, (case, has_target) in CASES.items():
        team, task, server.reply = case()
        server.requests = sent = []
        team.invoke({"task": task}, context={"model": "any", "max_concurrency": 1})
        again, as_prefix = measure(sent)
        missed |= has_target and as_prefix < LEAST_SHARE * again
        print(f"{name:40}{len(sent):9}{sum(map(len, sent)):9,}{again:9,}{as_prefix / again:11.2f}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
