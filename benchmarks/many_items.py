"""How the time of `map_reduce` grows from 1,000 items to 10,000. Needs no data."""

import argparse
import asyncio
import time
from statistics import median

from rolegraph.graphs import map_reduce


def seconds(count: int, mode: str) -> float:
    team = map_reduce(lambda number: 2 * number, sum)
    given = {"task": "Double each, and add up.", "items": list(range(count))}
    start = time.perf_counter()
    run = team.invoke(given) if mode == "invoke" else asyncio.run(team.ainvoke(given))
    assert run["result"] == count * (count - 1)
    return time.perf_counter() - start


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    for mode in ("invoke", "ainvoke"):
        few, many = (median(seconds(count, mode) for _ in range(3)) for count in (1_000, 10_000))
        print(f"{mode:<8} {few:.2f} s, then {many:.2f} s: {many / few:.1f} times")
