"""Measure the ranking of a search, by keywords and with the local embeddings.

    python benchmarks/retrieval.py DATA_FOLDER [--keywords-only]

The folder is a retrieval set, such as SciFact, laid out as:

    corpus.jsonl    {"id": ..., "title": ..., "text": ...} on each line
    queries.jsonl   {"query": ..., "relevant": [ids]}

A document ranks where its best passage does. The exit code is 1 if a target is missed.
"""

import argparse
import json
import math
import sys
from pathlib import Path
from statistics import mean
from typing import Any

from rolegraph.knowledge import Library, LocalEmbeddings

DEPTH = 10
PASSAGES = 50
LEAST_BY_KEYWORDS = 0.73
LEAST_WITH_EMBEDDINGS = 0.78


def records(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line]


def ndcg(library: Library, asked: dict[str, Any]) -> float:
    ranking = list(dict.fromkeys(hit.source for hit in library.search(asked["query"], PASSAGES)))
    relevant = set(map(str, asked["relevant"]))
    gains = [1 / math.log2(rank + 2) for rank in range(DEPTH)]
    won = sum(gain for gain, source in zip(gains, ranking, strict=False) if source in relevant)
    return won / sum(gains[: len(relevant)])


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", metavar="DATA_FOLDER", type=Path)
    parser.add_argument("--keywords-only", action="store_true", help="embedding takes minutes")
    given = parser.parse_args()
    if not all((given.folder / name).is_file() for name in ("corpus.jsonl", "queries.jsonl")):
        parser.error(f"{given.folder} needs corpus.jsonl and queries.jsonl: see --help")
    corpus = records(given.folder / "corpus.jsonl")
    texts = {str(found["id"]): f"# {found['title']}\n\n{found['text']}\n" for found in corpus}
    queries = records(given.folder / "queries.jsonl")
    print(f"{given.folder.name}: {len(texts)} documents, {len(queries)} queries")
    methods = [("by keywords", None, LEAST_BY_KEYWORDS)]
    if not given.keywords_only:
        methods.append(("with embeddings", LocalEmbeddings(), LEAST_WITH_EMBEDDINGS))
    met = True
    for name, embeddings, least in methods:
        library = Library.from_texts(texts, embeddings=embeddings)
        score = mean(ndcg(library, asked) for asked in queries)
        print(f"  nDCG@{DEPTH} {name:<16} {score:.3f}  (at least {least:.2f})", flush=True)
        met &= score >= least
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
