"""Measure how well `research` finds its way in long documents that look alike.

    python benchmarks/filings.py DATA_FOLDER [--part tuning|reported] [--model NAME]

The folder holds documents such as FinanceBench's company filings, laid out as:

    docs/SUBJECT_*.pdf
    questions.jsonl   {"question", "answer", "source": file name, "pages": [the pages that answer]}

The last 30 questions are the reported part, and the search was tuned on the others. With no model,
each question is asked of all the files, and again with its subject's files taken out, where it must
not succeed. With a model at OPENAI_BASE_URL, the answers are printed for a reader to grade.
"""

import argparse
import json
import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import Any

from rolegraph.graphs import research
from rolegraph.knowledge import Library, LocalReranker

REPORTED = 30
Question = dict[str, Any]


def subject_of(file: str) -> str:
    return Path(file).name.partition("_")[0].upper()


def has_gold_page(asked: Question, evidence: Sequence[Any]) -> bool:
    return any(
        Path(passage["source"]).name == asked["source"]
        and int(passage["location"].split()[1]) in asked["pages"]
        for passage in evidence
    )


def without_a_model(library: Library, questions: list[Question]) -> None:
    team = research(library)
    runs = [team.invoke({"task": asked["question"]}) for asked in questions]
    pairs = [(asked, run["evidence"]) for asked, run in zip(questions, runs, strict=True)]
    first = mean([Path(p["source"]).name for p in found[:1]] == [q["source"]] for q, found in pairs)
    size = max(sum(len(passage["text"]) for passage in found) for _, found in pairs)
    print(f"{len(questions)} questions, with at most {size} characters of evidence")
    print(f"  the right file is first   {first:.3f}")
    print(f"  a gold page is in it      {mean(has_gold_page(*pair) for pair in pairs):.3f}")
    print(f"  an answer is quoted       {mean(run['status'] == 'success' for run in runs):.3f}")


def without_their_subject(docs: Path, questions: list[Question]) -> None:
    wrong = 0
    with TemporaryDirectory() as scratch:
        os.environ["ROLEGRAPH_HOME"] = str(Path(scratch, "home"))
        copy = Path(shutil.copytree(docs, Path(scratch, "docs")))
        copy.chmod(0o700)
        for subject in sorted({subject_of(asked["source"]) for asked in questions}):
            own = [file for file in docs.iterdir() if subject_of(file.name) == subject]
            for file in own:
                (copy / file.name).unlink()
            team = research(Library(copy))
            for asked in (asked for asked in questions if subject_of(asked["source"]) == subject):
                run = team.invoke({"task": asked["question"]})
                if run["status"] == "success":
                    wrong += 1
                    print(f"  answered from a neighbour: {asked['question']}\n{run['result']}")
            for file in own:
                shutil.copy(file, copy)
    print(f"  success with the subject's files taken out   {wrong / len(questions):.3f}")


def with_a_model(library: Library, questions: list[Question], context: dict[str, Any]) -> None:
    team = research(library)
    with ThreadPoolExecutor(len(questions)) as pool:
        runs = [
            *pool.map(lambda q: team.invoke({"task": q["question"]}, context=context), questions)
        ]
    for number, (asked, run) in enumerate(zip(questions, runs, strict=True), 1):
        print(f"\n{number}. {asked['question']}\n  gold: {asked['answer']}")
        print(f"  {run['status']}, {run['usage']['calls']} calls: {run['result']}")
        print(*(f"  {found['code']}: {found['message']}\n" for found in run["issues"]), end="")
    usages = [run["usage"] for run in runs]
    tokens = median(usage["input_tokens"] + usage["output_tokens"] for usage in usages)
    found = sum(has_gold_page(q, run["evidence"]) for q, run in zip(questions, runs, strict=True))
    successes = sum(run["status"] == "success" for run in runs)
    print(f"\nOf {len(runs)} runs, {successes} ended in success and {found} found a gold page")
    print(f"Median: {median(usage['calls'] for usage in usages)} calls, {tokens:.0f} tokens")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", metavar="DATA_FOLDER", type=Path)
    parser.add_argument("--part", choices=("tuning", "reported"), help="by default, both")
    parser.add_argument("--model")
    parser.add_argument("--rerank", action="store_true", help="use LocalReranker")
    parser.add_argument("--call-timeout", type=float, default=3600)
    given = parser.parse_args()
    if not (listing := given.folder / "questions.jsonl").is_file():
        parser.error(f"{given.folder} needs docs/ and questions.jsonl: see --help")
    questions = [*map(json.loads, listing.read_bytes().splitlines())]
    parts = {"tuning": questions[:-REPORTED], "reported": questions[-REPORTED:], None: questions}
    os.environ.pop("ROLEGRAPH_MODEL", None)
    library = Library(given.folder / "docs", reranker=LocalReranker() if given.rerank else None)
    if given.model:
        context = {"model": given.model, "call_timeout": given.call_timeout}
        return with_a_model(library, parts[given.part], context)
    without_a_model(library, parts[given.part])
    return None if given.rerank else without_their_subject(given.folder / "docs", parts[given.part])


if __name__ == "__main__":
    main()
