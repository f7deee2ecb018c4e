"""Measure the answers that `research` gives with no model.

    python benchmarks/answers.py DATA_FOLDER...

Each folder is a question-answering set, such as SQuAD 2.0 or XQuAD in English and CMRC 2018 in
Chinese, laid out as:

    docs/*.md         one article a file
    questions.jsonl   {"question": ..., "answers": [...], "sources": [file names]} on each line

Questions with no answers are ignored. Each of the others is asked twice: of all the articles,
where the result should hold an answer, and with a quarter of the articles left out, its own among
them, where it should be refused. The exit code is 1 if a target is missed.
"""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from rolegraph.graphs import research
from rolegraph.knowledge import Library

FOLDS = 4
LEAST_FOUND = 0.85
LEAST_REFUSED = 0.80
LONGEST_MEAN = {"English": 600, "Chinese": 250}

Question = dict[str, Any]


def answers(articles: list[Path], questions: list[Question]) -> Iterator[str | None]:
    graph = research(Library(articles))
    return (graph.invoke({"task": asked["question"]})["result"] for asked in questions)


def answers_without_sources(
    articles: list[Path], questions: list[Question]
) -> Iterator[str | None]:
    for fold in range(FOLDS):
        left_out = {article.name for article in articles[fold::FOLDS]}
        yield from answers(
            [article for article in articles if article.name not in left_out],
            [asked for asked in questions if left_out.issuperset(asked["sources"])],
        )


def detect_language(questions: list[Question]) -> str:
    text = "".join(asked["question"] for asked in questions)
    return "Chinese" if mean("一" <= character <= "鿿" for character in text) > 0.3 else "English"


def measure(folder: Path) -> bool:
    """Print the figures for one set, and say whether they meet the targets."""
    articles = sorted((folder / "docs").glob("*.md"))
    lines = (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    questions = [asked for asked in map(json.loads, filter(None, lines)) if asked["answers"]]
    results = list(answers(articles, questions))
    found = mean(
        any(answer in (result or "") for answer in asked["answers"])
        for asked, result in zip(questions, results, strict=True)
    )
    length = mean([len(result) for result in results if result] or [0])
    refused = mean(result is None for result in answers_without_sources(articles, questions))
    longest = LONGEST_MEAN[detect_language(questions)]
    print(f"{folder.name}: {len(articles)} articles, {len(questions)} questions")
    print(f"  answer in the result    {found:.3f}  (at least {LEAST_FOUND:.2f})")
    print(f"  mean length of results  {length:5.0f}  (under {longest})")
    print(f"  other subjects refused  {refused:.3f}  (at least {LEAST_REFUSED:.2f})")
    return found >= LEAST_FOUND and length < longest and refused >= LEAST_REFUSED


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", metavar="DATA_FOLDER", type=Path, nargs="+")
    folders = parser.parse_args().folders
    for folder in folders:
        if not (folder / "questions.jsonl").is_file() or not (folder / "docs").is_dir():
            parser.error(f"{folder} needs docs/ and questions.jsonl: see --help for the layout")
    os.environ.pop("ROLEGRAPH_MODEL", None)
    met = [measure(folder) for folder in folders]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
