"""How well `router` picks with a real model, at OPENAI_BASE_URL.

The folder holds `banking.jsonl` (text, intent: from BANKING77) and `out-of-scope.jsonl` (text: from
CLINC150). Each member's description is its intent's name.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path
from typing import Any

from rolegraph.graphs import router


def member(name: str) -> Any:
    def answer(task: str) -> str:
        return name

    answer.__name__, answer.__doc__ = (
        name,
        f"Bank customers' requests about {name.replace('_', ' ')}.",
    )
    return answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--sample", type=int, default=200, help="most requests from each file")
    parser.add_argument("--only", choices=["in scope", "out of scope"])
    given = parser.parse_args()
    in_scope, out_of_scope = (
        [json.loads(line) for line in (given.folder / name).read_text("utf-8").splitlines()]
        for name in ("banking.jsonl", "out-of-scope.jsonl")
    )
    team = router(
        *map(member, sorted({row["intent"] for row in in_scope})), fallback=member("other")
    )
    for title, rows in (("in scope", in_scope), ("out of scope", out_of_scope)):
        if given.only not in (None, title):
            continue
        rows = random.Random(0).sample(rows, min(given.sample, len(rows)))
        runs = [team.invoke({"task": row["text"]}, context={"model": given.model}) for row in rows]
        right = sum(
            run["result"] == row.get("intent", "other") for run, row in zip(runs, rows, strict=True)
        )
        statuses = dict(Counter(run["status"] for run in runs))
        print(
            f"{title}: {right / len(rows):.3f} of {len(rows)} routed right, {statuses}", flush=True
        )


if __name__ == "__main__":
    main()
