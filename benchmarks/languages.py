"""Measure answers with no model in each language, and search from one language into another.

    python benchmarks/languages.py DATA_FOLDER [--half 0|1] [--only CODE...] [--across]

The folder has the same articles and questions in several languages, as XQuAD does. Each language
has a folder named by its ISO 639-1 code, laid out as `answers.py --help` describes.

With `--across`, each language's questions search the English articles, with the local embeddings.
The exit code is 1 if a target is missed.
"""

import argparse
import json
import os
import sys
from pathlib import Path
from statistics import mean

from answers import Question, answers, answers_without_sources

from rolegraph.knowledge import Library, LocalEmbeddings

LEAST_FOUND = 0.75
LEAST_REFUSED = 0.80
LONGEST_MEAN = 650  # Spanish and German take more characters than English to say the same.
LEAST_ACROSS = 0.85
PASSAGES = 5


def questions_in(folder: Path, half: int | None) -> list[Question]:
    lines = (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    questions = [json.loads(line) for line in lines if line]
    return questions if half is None else questions[half::2]


def measure_answers(folder: Path, questions: list[Question]) -> bool:
    articles = sorted((folder / "docs").glob("*.md"))
    results = list(answers(articles, questions))
    found = mean(
        any(answer in (result or "") for answer in asked["answers"])
        for asked, result in zip(questions, results, strict=True)
    )
    length = mean([len(result) for result in results if result] or [0])
    refused = mean(result is None for result in answers_without_sources(articles, questions))
    print(f"{folder.name:<8}{found:>8.3f}{length:>8.0f}{refused:>9.3f}", flush=True)
    return found >= LEAST_FOUND and length <= LONGEST_MEAN and refused >= LEAST_REFUSED


def measure_search(library: Library, language: str, questions: list[Question]) -> bool:
    def is_found(asked: Question) -> bool:
        passages = library.search(asked["question"], PASSAGES)
        return any(Path(passage.source).name in asked["sources"] for passage in passages)

    found = mean(map(is_found, questions))
    print(f"{language:<8}{found:>8.3f}", flush=True)
    return found >= LEAST_ACROSS


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", metavar="DATA_FOLDER", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1), help="half 0 was used for tuning")
    parser.add_argument("--only", metavar="CODE", nargs="+", help="measure only these languages")
    parser.add_argument("--across", action="store_true", help="search the English articles")
    given = parser.parse_args()
    folders = [path.parent for path in sorted(given.folder.glob("*/questions.jsonl"))]
    asked = {
        folder: questions_in(folder, given.half)
        for folder in folders
        if not given.only or folder.name in given.only
    }
    if not asked:
        parser.error(f"{given.folder} has no such language with questions.jsonl: see --help")
    os.environ.pop("ROLEGRAPH_MODEL", None)
    if given.across:
        library = Library(given.folder / "en" / "docs", embeddings=LocalEmbeddings())
        print(f"The English file is among {PASSAGES} passages (at least {LEAST_ACROSS:.2f})")
        met = [measure_search(library, folder.name, some) for folder, some in asked.items()]
    else:
        print(f"{'':<8}{'answer':>8}{'length':>8}{'refused':>9}")
        print(f"{'target':<8}{LEAST_FOUND:>8.3f}{LONGEST_MEAN:>8}{LEAST_REFUSED:>9.3f}")
        met = [measure_answers(folder, some) for folder, some in asked.items()]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
