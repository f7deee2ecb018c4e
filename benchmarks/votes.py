"""Replays recorded answers through `vote`, and chooses the confidence of its early stop.

The folder holds `math.jsonl` (id, answer, samples: 40 answers to each MATH-500 problem, recorded by
Komiyama et al.) and `gsm8k.jsonl` (id, answer, samples: by system, from Cobbe et al.'s GSM8K).
"""

import argparse
import json
import random
from collections import deque
from collections.abc import Callable
from functools import cache
from operator import eq, ne
from pathlib import Path
from statistics import fmean
from typing import Any

from rolegraph.graphs import vote
from rolegraph.nodes import StepContext, TrackRecord
from rolegraph.nodes.patterns.voting import CONFIDENCE, draws_to_settle, group_answers
from rolegraph.nodes.patterns.voting.answers import key_of
from rolegraph.state import Outcome

CONFIDENCES = (0.85, 0.88, 0.9, 0.92, 0.93, 0.95)
SAMPLES = 40
# The aim is 5 calls. This leaves room for sets of problems that are harder than those at hand.
MOST_CALLS_IN_TUNING = 4.6


def problems_in(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def is_right(run: dict[str, Any], problem: dict[str, Any]) -> bool:
    return run["result"] is not None and key_of(run["result"]) == key_of(problem["answer"])


def replay(ballots: list[Outcome], confidence: float | None) -> tuple[Any, int]:
    """Return a vote's result and its calls, by the graph's own rule but without the graph."""
    drawn = 0 if confidence else len(ballots)
    while True:
        groups = group_answers(ballots[:drawn], None)
        to_come = [1] * (len(ballots) - drawn)
        if not (more := draws_to_settle(groups, to_come, 1 - drawn, confidence or 1)):
            return groups[0].best["result"] if groups else None, drawn
        drawn += more


def shuffled(problems: list[dict[str, Any]], times: int) -> list[tuple[list[Outcome], str]]:
    """Return each problem's ballots in many orders, each with the right answer."""
    dice = random.Random(0)
    orders = []
    for problem in problems:
        ballots: Any = [
            {"member": "sample", "result": sample if sample.strip() else None, "issues": []}
            for sample in problem["samples"]
        ]
        orders += [(dice.sample(ballots, SAMPLES), problem["answer"]) for _ in range(times)]
    return orders


def check_replay(problems: list[dict[str, Any]]) -> None:
    def sample(_: str, step: StepContext) -> str:
        return step.deps.popleft()

    team = vote(sample, samples=SAMPLES)
    for ballots, _ in shuffled(problems, 1):
        samples = deque(ballot["result"] for ballot in ballots)
        # One at a time, so that the samples of a wave are drawn in their order.
        config: Any = {"max_concurrency": 1}
        run = team.invoke({"task": "?"}, config, context={"deps": samples})
        result, calls = replay(ballots, CONFIDENCE)
        assert (key_of(run["result"]), len(run["trace"])) == (key_of(result), calls), ballots
    print(f"The replay and the graph give the same answer and calls on {len(problems)} problems.")


def stopping_early(name: str, problems: list[dict[str, Any]], shuffles: int) -> dict[float, float]:
    """Print a table for these problems, and return the mean calls at each confidence."""
    orders = shuffled(problems, shuffles)
    key = cache(key_of)
    right = [key(answer) for _, answer in orders]
    full = [key(replay(ballots, None)[0]) for ballots, _ in orders]
    best = fmean(map(eq, full, right))
    print(f"\nMATH, {name}: {len(problems)} problems, {shuffles} shuffles of each")
    print(f"all {SAMPLES} samples   accuracy {best:.4f}")
    calls = {}
    for confidence in CONFIDENCES:
        results, drawn = zip(*(replay(ballots, confidence) for ballots, _ in orders), strict=True)
        early = [key(result) for result in results]
        accuracy, calls[confidence] = fmean(map(eq, early, right)), fmean(drawn)
        print(
            f"confidence {confidence:<5} accuracy {accuracy:.4f}  loss {best - accuracy:+.4f}  "
            f"other winner {fmean(map(ne, early, full)):.4f}  calls {calls[confidence]:.2f}"
        )
    return calls


def choosing_confidence(problems: list[dict[str, Any]], shuffles: int) -> None:
    check_replay(problems)
    calls = stopping_early("the tuning half", problems[::2], shuffles)
    chosen = max((c for c in calls if calls[c] <= MOST_CALLS_IN_TUNING), default=None)
    print(
        f"The highest within {MOST_CALLS_IN_TUNING} calls is {chosen}. The default is {CONFIDENCE}."
    )
    stopping_early("the other half", problems[1::2], shuffles)
    print()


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
        print(f"GSM8K, {'learnt weights' if record else 'plain majority'}: {fmean(right):.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shuffles", type=int, default=200)
    given = parser.parse_args()
    choosing_confidence(problems_in(given.folder / "math.jsonl"), given.shuffles)
    learning_weights(problems_in(given.folder / "gsm8k.jsonl"))
