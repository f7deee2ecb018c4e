"""Measure how indexing grows from 5 MB to 50 MB, and how soon an indexed library answers.

    python benchmarks/indexing.py DATA_FOLDER

The folder holds `corpus.jsonl` and `queries.jsonl` of a retrieval set such as SciFact, as for
retrieval.py. Its texts are drawn at random into files of 10 kB. Each step runs in a new process,
on Linux or macOS. The exit code is 1 if a target is missed.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

FILE_BYTES = 10_000
SMALL, LARGE = 500, 5000
REPEATS = 5
MOST_GROWTH = 10
MOST_MEMORY_MB = 1000
MOST_START_RATIO = 2.5

INDEX = """
import resource, sys
from rolegraph.knowledge import Library
from rolegraph.knowledge.search.cores import usable_cores
Library(sys.argv[1])
# Only the largest worker's peak is known, so each core is counted as having one that large.
worker = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss + worker * usable_cores()
print(peak / (1e6 if sys.platform == "darwin" else 1e3))
"""
SEARCH = """
import sys, time, statistics
from rolegraph.knowledge import Library
library, times = Library(sys.argv[1]), []
for query in sys.argv[2:]:
    started = time.perf_counter()
    library.search(query)
    times.append(time.perf_counter() - started)
print(statistics.median(times) * 1000)
"""


def column(path: Path, name: str) -> list[str]:
    return [json.loads(line)[name] for line in path.read_bytes().splitlines() if line]


def write_files(folder: Path, count: int, texts: list[str]) -> None:
    rng = random.Random(count)
    for number in range(count):
        text = f"# Note {number}"
        while len(text) < FILE_BYTES:
            text += f"\n\n{rng.choice(texts)}"
        path = folder / str(number // 100) / f"{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text[:FILE_BYTES], encoding="utf-8")


def timed(*arguments: str | Path) -> tuple[float, str]:
    """The seconds that Python takes with these arguments, and what it prints."""
    started = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8")
    if done.returncode and "no_evidence" not in done.stderr:
        sys.exit(done.stderr)
    return time.perf_counter() - started, done.stdout


def measure(data: Path, scratch: Path) -> bool:
    texts = column(data / "corpus.jsonl", "text")
    write_files(scratch / "small", SMALL, texts)
    write_files(scratch / "large", LARGE, texts)
    small, _ = timed("-c", INDEX, scratch / "small")
    large, memory = timed("-c", INDEX, scratch / "large")
    asks, imports = [], []
    for question in column(data / "queries.jsonl", "query")[:REPEATS]:
        asks.append(timed("-m", "rolegraph.cli", "ask", question, scratch / "large")[0])
        imports.append(timed("-c", "import langgraph.graph")[0])
    _, search = timed("-c", SEARCH, scratch / "large", *column(data / "queries.jsonl", "query"))
    (scratch / "large" / "0" / "0.md").write_text("Changed.", encoding="utf-8")
    update, _ = timed("-c", INDEX, scratch / "large")
    ask, baseline = median(asks), median(imports)
    print(f"index 5 MB, {SMALL} files    {small:6.2f} s")
    print(f"index 50 MB, {LARGE} files  {large:6.2f} s")
    print(f"  times as long          {large / small:6.2f}  (at most {MOST_GROWTH})")
    print(f"  peak memory, MB        {float(memory):6.0f}  (under {MOST_MEMORY_MB})")
    print(f"  after one file changed {update:6.2f} s")
    print(f"one search, median       {float(search):6.1f} ms")
    print(f"import langgraph.graph   {baseline:6.2f} s")
    print(f"ask on the indexed 50 MB {ask:6.2f} s")
    print(f"  times as long          {ask / baseline:6.2f}  (at most {MOST_START_RATIO})")
    return (
        large / small <= MOST_GROWTH
        and float(memory) < MOST_MEMORY_MB
        and ask / baseline <= MOST_START_RATIO
    )


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", metavar="DATA_FOLDER", type=Path)
    folder = parser.parse_args().folder
    if not all((folder / name).is_file() for name in ("corpus.jsonl", "queries.jsonl")):
        parser.error(f"{folder} needs corpus.jsonl and queries.jsonl: see --help")
    with TemporaryDirectory() as scratch:
        os.environ["ROLEGRAPH_HOME"] = str(Path(scratch, "home"))
        os.environ.pop("ROLEGRAPH_MODEL", None)
        return 0 if measure(folder, Path(scratch)) else 1


if __name__ == "__main__":
    sys.exit(main())
