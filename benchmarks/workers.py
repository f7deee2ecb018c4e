"""Sends runs through one worker, through two, and through two of which one is killed midway.

Needs no data, and starts PostgreSQL and Temporal itself. Each run is a pipeline of three agents.
"""

import argparse
import asyncio
import os
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from rolegraph.graphs import pipeline
from rolegraph.nodes import Agent
from rolegraph.runs import Queue, Runs

team = pipeline(*(Agent(name, "Write.") for name in "abc"))
TARGET = f"{Path(__file__).resolve()}:team"


async def send(queue: Queue, count: int, model: str, victim: object) -> str:
    start = time.perf_counter()
    ids = [
        await queue.submit(TARGET, {"task": "Go."}, context={"model": model}) for _ in range(count)
    ]
    runs = []
    for at, id in enumerate(ids):
        if victim and at == count // 2:
            victim.kill()
        runs.append(await queue.wait(id))
    seconds = time.perf_counter() - start
    done = sum(run["status"] == "success" for run in runs)
    again = sum(run["usage"]["calls"] - 3 for run in runs)
    rate = f"{count / seconds:.1f} a second"
    return f"{done} of {count} in {seconds:.1f} s, {rate}, {again} calls repeated"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--call-seconds", type=float, default=1)
    given = parser.parse_args()
    sys.path.insert(0, str(Path(__file__).parent.parent / "tests" / "servers"))
    from instant_server import serving

    import backends

    with serving() as url, backends.postgres() as store, backends.temporal() as temporal:
        os.environ.update(
            OPENAI_BASE_URL=url,
            OPENAI_API_KEY="none",
            ROLEGRAPH_STORE=store,
            TEMPORAL_ADDRESS=temporal,
        )
        for name, count, kills in (("one", 1, False), ("two", 2, False), ("two-killed", 2, True)):
            with ExitStack() as stack:
                workers = [
                    stack.enter_context(backends.worker(TARGET, "--queue", name))
                    for _ in range(count)
                ]
                run = send(
                    Queue(Runs(), name=name),
                    given.runs,
                    f"wait-{given.call_seconds}",
                    kills and workers[0],
                )
                print(f"{name:<11}", asyncio.run(run), flush=True)


if __name__ == "__main__":
    main()
