"""Measure `check_claims` and `find_conflicts`.

    python benchmarks/claims.py DATA_FOLDER [--half 0|1] [--entailment] [--show]

The folder holds samples of public sets. Any that is missing is passed over.

    claims/wice.jsonl      WiCE (Kamoi et al. 2023): {"claim", "source", "supported"} on each line
    claims/scifact.jsonl   SciFact (Wadden et al. 2020), likewise
    claims/citecheck.jsonl CiteCheck (Xu et al. 2025), in Chinese, likewise
    answers/cited.jsonl    ExpertQA (Malaviya et al. 2024): GPT-4's {"answer", "sources"}, with the
                           experts' {"claim", "support"} for each sentence in "claims"
    qa-en/                 SQuAD 2.0 and XQuAD: docs/*.md, and {"question"} in questions.jsonl
    qa-zh/                 CMRC 2018, likewise
    multihop/              HotpotQA and MuSiQue, likewise

A claim is flagged if a sentence of it is `unsupported`. Sentences of the articles are checked
against their paragraph, as they stand and with one thing changed by rule. The articles are taken to
agree, so every conflict in a question's evidence counts as a false alarm. The exit code is 1 if a
target is missed.
"""

import argparse
import json
import random
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from rolegraph import knowledge
from rolegraph.knowledge import Library, check_claims, defuse_citations, find_conflicts
from rolegraph.knowledge.text.citations import CITATION
from rolegraph.knowledge.text.layout import find_sentences

LEAST_BALANCED_ACCURACY = {"citecheck": 0.85, "wice": 0.76, "scifact": 0.66}
LEAST_WITH_ENTAILMENT = LEAST_BALANCED_ACCURACY | {"scifact": 0.77}
MOST_SUPPORTED_FLAGGED = 0.12
MOST_COMPLETE_FLAGGED = 0.06
LEAST_CHANGED_FLAGGED = 0.95
MOST_UNCHANGED_FLAGGED = 0.01
SENTENCES = 600
QUESTIONS = 300
PASSAGES = 10

NUMBER = re.compile(r"(?<![\d.,a-zA-Z⟦])\d+(?![\d⟧]|[.,]\d)")
NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b")
NEGATION = re.compile(r" (?:not|never)\b(?! only)|不(?=[是能会可])|没(?=有)")
VERB = re.compile(r"\b(?:is|are|was|were|can|will|would|could)\b|(?<![但于就])(?=是|可以)")
OTHER_NAMES = ("Halvorsen", "Lisbon", "Okafor", "Canada", "Margaret", "Toyota")
OPPOSITES = {"more": "less", "before": "after", "higher": "lower", "largest": "smallest"}
OPPOSITES |= {"increased": "decreased", "最大": "最小", "以上": "以下", "之前": "之后"}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}
COMPARISON = re.compile(rf"(?<![a-zA-Z])(?:{'|'.join(OPPOSITES)})(?![a-z])")
TARGETED = ("number", "name", "negation")


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def faults(claim: str, source: str, entailment: Any = None) -> list[str]:
    cited = "\n".join(f"{part.text} [1]" for part in find_sentences(defuse_citations(claim)))
    claims = check_claims(cited, [source], entailment=entailment)
    return [c["reason"] for c in claims if c["verdict"] == "unsupported"]


def measure_labelled(path: Path, part: slice, show: bool, entailment: Any) -> bool:
    flagged: dict[bool, list[bool]] = defaultdict(list)
    for row in read_lines(path)[part]:
        found = faults(row["claim"], row["source"], entailment)
        flagged[row["supported"]].append(bool(found))
        if show and found and row["supported"]:
            print(f"    {row['claim']}\n      {found[0]:.150}")
    caught, false_alarms = mean(flagged[False]), mean(flagged[True])
    accuracy = (caught + 1 - false_alarms) / 2
    print(f"{path.stem}: balanced accuracy {accuracy:.3f}")
    print(f"  flagged: {caught:.3f} of unsupported claims, {false_alarms:.3f} of supported ones")
    least = (LEAST_WITH_ENTAILMENT if entailment else LEAST_BALANCED_ACCURACY)[path.stem]
    return accuracy >= least and false_alarms <= MOST_SUPPORTED_FLAGGED


def measure_cited(path: Path, part: slice, show: bool, entailment: Any) -> bool:
    """Each sentence that cites is checked alone and without its question, which is harder."""
    flagged: dict[str, list[bool]] = defaultdict(list)
    for row in read_lines(path)[part]:
        for labelled in row["claims"]:
            if labelled["support"] and CITATION.search(labelled["claim"]):
                claims = check_claims(labelled["claim"], row["sources"], entailment=entailment)
                found = [c["reason"] for c in claims if c["verdict"] == "unsupported"]
                flagged[labelled["support"]].append(bool(found))
                if show and found and labelled["support"] == "Complete":
                    print(f"    {labelled['claim']}\n      {found[0]:.150}")
    print("cited answers: sentences flagged, by the support that experts found")
    for support, flags in sorted(flagged.items()):
        print(f"  {support:11} {mean(flags):.3f} of {len(flags)}")
    return mean(flagged["Complete"]) <= MOST_COMPLETE_FLAGGED


def variants(sentence: str, paragraph: str, rng: random.Random) -> Iterator[tuple[str, str]]:
    def replace(found: re.Match[str], new: str) -> str:
        return sentence[: found.start()] + new + sentence[found.end() :]

    yield "unchanged", sentence
    if numbers := list(NUMBER.finditer(sentence)):
        found = rng.choice(numbers)
        yield "number", replace(found, str(int(found[0]) + rng.randint(1, 9)))
        first, last = numbers[0], numbers[-1]
        if first[0] != last[0]:
            rest = replace(last, first[0])[first.end() :]
            yield "numbers swapped", sentence[: first.start()] + last[0] + rest
    if names := list(NAME.finditer(sentence)):
        found = rng.choice(names)
        yield "name", replace(found, rng.choice([n for n in OTHER_NAMES if n != found[0]]))
        if nearby := [name for name in NAME.findall(paragraph) if name not in sentence]:
            yield "name from nearby", replace(found, rng.choice(nearby))
    if found := NEGATION.search(sentence):
        yield "negation", replace(found, "")
    elif found := VERB.search(sentence):
        yield "negation", replace(found, f"{found[0]} not" if found[0] else "不")
    if found := COMPARISON.search(sentence):
        yield "comparison", replace(found, OPPOSITES[found[0]])


def measure_changed(folder: Path, part: slice, show: bool) -> bool:
    rng = random.Random(0)
    sentences = [
        (sentence.text, paragraph)
        for article in sorted((folder / "docs").glob("*.md"))[part]
        for paragraph in article.read_text(encoding="utf-8").split("\n\n")[1:]
        for sentence in find_sentences(defuse_citations(paragraph))
    ]
    flagged: dict[str, list[bool]] = defaultdict(list)
    for sentence, paragraph in rng.sample(sentences, min(SENTENCES, len(sentences))):
        for change, claim in variants(sentence, paragraph, rng):
            flagged[change].append(bool(faults(claim, paragraph)))
            if show and flagged[change][-1] == (change == "unchanged"):
                print(f"    {change}: {claim}\n      {sentence}")
    changed = mean(flag for change in TARGETED for flag in flagged.get(change, ()))
    print(f"{folder.name}: {changed:.3f} flagged with a number, name or negation changed")
    for change, flags in sorted(flagged.items()):
        print(f"  {change:17} {mean(flags):.3f} of {len(flags)}")
    return changed >= LEAST_CHANGED_FLAGGED and mean(flagged["unchanged"]) <= MOST_UNCHANGED_FLAGGED


def measure_conflicts(folder: Path, part: slice, show: bool) -> None:
    articles = (folder / "docs").glob("*.md")
    library = Library.from_texts({path.stem: path.read_text(encoding="utf-8") for path in articles})
    questions = [row["question"] for row in read_lines(folder / "questions.jsonl")[part]]
    questions = random.Random(0).sample(questions, min(QUESTIONS, len(questions)))
    alarms = 0
    for question in questions:
        passages = library.search(question, k=PASSAGES)
        conflicts = find_conflicts(
            question, [{"source": p.source, "text": p.text} for p in passages]
        )
        alarms += bool(conflicts)
        if show and conflicts:
            print(f"    {question}\n      {conflicts[0]}")
    print(f"{folder.name}: conflicts found for {alarms} of {len(questions)} questions")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", metavar="DATA_FOLDER", type=Path)
    parser.add_argument(
        "--half", type=int, choices=(0, 1), help="tune on one, confirm on the other"
    )
    parser.add_argument("--entailment", action="store_true", help="with LocalEntailment()")
    parser.add_argument("--show", action="store_true", help="print the mistakes")
    options = parser.parse_args()
    part = slice(None) if options.half is None else slice(options.half, None, 2)

    def present(*names: str) -> list[Path]:
        return [options.folder / name for name in names if (options.folder / name).exists()]

    entailment = knowledge.LocalEntailment() if options.entailment else None
    labelled = present(*(f"claims/{name}.jsonl" for name in LEAST_BALANCED_ACCURACY))
    met = [measure_labelled(path, part, options.show, entailment) for path in labelled]
    for path in present("answers/cited.jsonl"):
        met.append(measure_cited(path, part, options.show, entailment))
    met += [measure_changed(folder, part, options.show) for folder in present("qa-en", "qa-zh")]
    if not met:
        parser.error(f"{options.folder} holds none of the sets: see --help for the layout")
    for folder in present("qa-en", "qa-zh", "multihop"):
        measure_conflicts(folder, part, options.show)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
