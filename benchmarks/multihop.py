"""Measure how `research` does with no model on questions that need several documents.

    python benchmarks/multihop.py DATA_FOLDER

The folder is a set such as HotpotQA or MuSiQue, laid out as:

    docs/*.md         one article a file
    questions.jsonl   {"question": ..., "answers": [...], "sources": [file names]} on each line

A question counts if all its sources are among the first five files of `evidence`. The exit code
is 1 if the target is missed.
"""

import argparse
import json
import os
import sys
from pathlib import Path
from statistics import mean
from typing import Any

from rolegraph.graphs import research
from rolegraph.knowledge import Library

FIRST_FILES = 5
LEAST_COMPLETE = 0.70


def scores(asked: dict[str, Any], run: dict[str, Any]) -> dict[str, bool]:
    files = [Path(passage["source"]).name for passage in run["evidence"]]
    quoted = {files[number - 1] for claim in run["claims"] for number in claim["cites"]}
    first = list(dict.fromkeys(files))[:FIRST_FILES]
    return {
        "all sources found": set(asked["sources"]) <= set(first),
        "all sources quoted": set(asked["sources"]) <= quoted,
        "answer in the result": any(answer in (run["result"] or "") for answer in asked["answers"]),
        "refused": run["result"] is None,
    }


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", metavar="DATA_FOLDER", type=Path)
    folder = parser.parse_args().folder
    if not (folder / "questions.jsonl").is_file():
        parser.error(f"{folder} has no questions.jsonl: see --help for the layout")
    os.environ.pop("ROLEGRAPH_MODEL", None)
    library = Library(folder / "docs")
    with (folder / "questions.jsonl").open(encoding="utf-8") as file:
        questions = [json.loads(line) for line in file if line.strip()]
    once, again = (
        [scores(asked, graph.invoke({"task": asked["question"]})) for asked in questions]
        for graph in (research(library, max_hops=0), research(library))
    )
    print(f"{folder.name}: {len(questions)} questions")
    for name in again[0]:
        share, before = (mean(row[name] for row in rows) for rows in (again, once))
        print(f"  {name:22}{share:.2f}  (one search: {before:.2f})")
    print(f"  target: all sources found for at least {LEAST_COMPLETE:.2f}")
    return 0 if mean(row["all sources found"] for row in again) >= LEAST_COMPLETE else 1


if __name__ == "__main__":
    sys.exit(main())
