"""Run every pattern and example on a real task, and keep the model's replies for the tests.

    python benchmarks/record_replies.py --model NAME [CASE...]

Each case is a file in tests/product/recorded/. Its `replies` are replaced by what the model at
OPENAI_BASE_URL writes, and its result is printed for you to read. Pauses are answered with yes.
"""

import argparse
import json
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "product" / "recorded"


class Recorder(BaseCallbackHandler):
    """Keeps each reply with its member and the first line of its task, in the order asked."""

    def __init__(self) -> None:
        self.replies: dict[UUID, dict[str, Any]] = {}

    def on_chat_model_start(self, serialized: Any, messages: Any, **about: Any) -> None:
        task = [m.text for m in messages[0] if m.type == "human"][-1].partition("\n")[0]
        self.replies[about["run_id"]] = {"member": about["metadata"]["member"], "task": task}

    def on_llm_end(self, response: Any, *, run_id: UUID, **_: Any) -> None:
        message = response.generations[0][0].message
        calls = [{"name": call["name"], "args": call["args"]} for call in message.tool_calls]
        self.replies[run_id] |= {"calls": calls} if calls else {"text": str(message.text)}


def record(file: Path, model: str) -> str:
    case = json.loads(file.read_text("utf-8"))
    path, _, name = case["target"].partition(":")
    team = runpy.run_path(str(ROOT / path))[name].builder.compile(InMemorySaver())
    recorder = Recorder()
    config: Any = {"configurable": {"thread_id": file.stem}, "callbacks": [recorder]}
    run = team.invoke(case["input"], config, context={"model": model, "call_timeout": 3600})
    while run["status"] == "waiting":
        run = team.invoke(Command(resume="yes"), config)
    case["replies"] = [*recorder.replies.values()]
    file.write_text(json.dumps(case, ensure_ascii=False, indent=1) + "\n", "utf-8")
    members = " ".join(step["member"] for step in run["trace"] if step["calls"])
    told = [f"== {file.stem}: {run['status']}, {run['usage']['calls']} calls: {members}"]
    told += [f"   note: {note}" for step in run["trace"] for note in step["notes"]]
    return "\n".join([*told, *(f"   issue: {i}" for i in run["issues"]), str(run["result"]), ""])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="by default all")
    parser.add_argument("--model", required=True)
    given = parser.parse_args()
    files = [CASES / f"{name}.json" for name in given.cases] or sorted(CASES.glob("*.json"))
    with ThreadPoolExecutor(len(files)) as pool:
        for told in pool.map(lambda file: record(file, given.model), files):
            print(told, flush=True)
