"""Wall time against the critical path, with members that sleep. Needs no data."""

import argparse
import asyncio
import statistics
import time
from collections.abc import Callable
from typing import Any

from rolegraph.graphs import debate, orchestrate, parallel, pipeline
from rolegraph.nodes import TeamGraph

TASK = {"task": "Go."}


def teams(unit: float) -> dict[str, tuple[TeamGraph, int]]:
    def sleeper(name: str, units: int, answer: str | None = None) -> Callable[[Any], str]:
        def member(_: Any) -> str:
            time.sleep(units * unit)
            return answer or name

        member.__name__ = name
        return member

    steps = [
        {"id": str(n), "worker": "short", "task": "Go.", "after": [str(n - 1)] * bool(n)}
        for n in range(4)
    ]
    steps.append({"id": "beside", "worker": "long", "task": "Go."})
    planned = orchestrate(
        sleeper("short", 5), sleeper("long", 20), planner=lambda _: {"steps": steps}, combine=dict
    )
    return {
        "chain": (pipeline(*map(sleeper, "abcd", (10, 8, 12, 5))), 35),
        "branches": (parallel(*map(sleeper, "abc", (10, 12, 8)), combine=sleeper("d", 5)), 17),
        "debate": (debate(*map(sleeper, "abc", (8, 8, 8)), judge=sleeper("d", 5, "a")), 29),
        "plan": (planned, 20),
    }


def seconds(team: TeamGraph, mode: str) -> float:
    start = time.perf_counter()
    run = team.invoke(TASK) if mode == "invoke" else asyncio.run(team.ainvoke(TASK))
    assert run["status"] == "success", run["issues"]
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--unit", type=float, default=0.02, help="seconds in a unit of sleep")
    unit = parser.parse_args().unit
    for name, (team, units) in teams(unit).items():
        for mode in ("invoke", "ainvoke"):
            took = statistics.median(seconds(team, mode) for _ in range(3))
            print(f"{name:<9} {mode:<8} {took / (units * unit):.3f} of the critical path")


if __name__ == "__main__":
    main()
