"""Replays recorded answers through `vote`.

The folder holds `math.jsonl` (id, answer, samples: 40 answers to each MATH-500 problem, recorded by
Komiyama et al.) and `gsm8k.jsonl` (id, answer, samples: by system, from Cobbe et al.'s GSM8K).
"""

import argparse
import json
from collections import deque
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

from rolegraph.graphs import vote
from rolegraph.nodes import StepContext, TrackRecord
from rolegraph.nodes.patterns.voting.answers import key_of


def problems_in(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def is_right(run: dict[str, Any], problem: dict[str, Any]) -> bool:
    return run["result"] is not None and key_of(run["result"]) == key_of(problem["answer"])


def stopping_early(problems: list[dict[str, Any]]) -> None:
    def sample(_: str, step: StepContext) -> str:
        return step.deps.popleft()

    for early_stop in (False, True):
        team = vote(sample, samples=40, early_stop=early_stop)
        runs = [team.invoke({"task": "?"}, context={"deps": deque(p["samples"])}) for p in problems]
        accuracy, calls = mean(map(is_right, runs, problems)), mean(len(r["trace"]) for r in runs)
        print(f"MATH, early_stop={early_stop}: accuracy {accuracy:.3f} from {calls:.1f} calls")


def learning_weights(problems: list[dict[str, Any]]) -> None:
    def system(name: str) -> Callable[..., str | None]:
        def answer(_: str, step: StepContext) -> str | None:
            return step.deps["samples"][name]

        answer.__name__ = name
        return answer

    for record in (None, TrackRecord()):
        team = vote(*map(system, problems[0]["samples"]), weights=record)
        right = []
        for problem in problems:
            run = team.invoke({"task": "?"}, context={"deps": problem})
            right.append(is_right(run, problem))
            if record:
                record.learn(run, problem["answer"])
        print(f"GSM8K, {'learnt weights' if record else 'plain majority'}: {mean(right):.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    stopping_early(problems_in(folder / "math.jsonl"))
    learning_weights(problems_in(folder / "gsm8k.jsonl"))
