"""Measure how `research` treats a real model's worked answers, as written and with one error.

    python benchmarks/worked_answers.py WORKED.jsonl [--half 0|1] [--show]

Each line of the file is {"question", "sources", "answer", "correct"}: GPT-4's answers to questions
on company filings, with the grades that the authors of FinanceBench gave them (Islam et al. 2023).
Every line of a correct answer is given a citation of all its pages, and the reviewer approves
whatever it is shown, so only what code proves counts. Each answer that passes is run again with one
of its figures changed by 3% to 40%, five times. The exit code is 1 if a target is missed.
"""

import argparse
import json
import random
import re
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

from rolegraph.graphs import research

LEAST_PASSED = 0.85
LEAST_FLAGGED = 0.90
CHANGES_PER_ANSWER = 5

# Sums of money, percentages, and numbers with a separator or a decimal point.
FIGURE = re.compile(
    r"(?<![\w.,])(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+\.\d+|(?<=\$)\d+|\d+(?=%| percent))(?![\d,]\d)"
)


def run(row: dict[str, Any], answer: str) -> dict[str, Any]:
    pages = [{"source": f"page {n}", "text": text} for n, text in enumerate(row["sources"], 1)]
    marks = "".join(f"[{n}]" for n in range(1, len(pages) + 1))
    draft = "\n".join(f"{line} {marks}" if line.strip() else "" for line in answer.split("\n"))
    team = research(
        lambda query: pages,
        planner=lambda question: ["pages"],
        writer=lambda task: draft,
        reviewer=lambda draft: {"approved": True, "comment": ""},
        max_rounds=0,
    )
    return team.invoke({"task": row["question"]})


def changed(figure: str, rng: random.Random) -> str:
    """Another number with as many decimals."""
    decimals, value = len(figure.partition(".")[2]), float(figure.replace(",", ""))
    shift = max(value * rng.uniform(0.03, 0.4), 10**-decimals)
    value += shift if shift >= value or rng.random() < 0.5 else -shift
    return f"{value:{',' if ',' in figure else ''}.{decimals}f}"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", metavar="WORKED.jsonl", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1), help="tune on 0, report 1")
    parser.add_argument("--show", action="store_true", help="print the mistakes")
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.file.read_text("utf-8").split("\n") if line]
    rows = rows if options.half is None else rows[options.half :: 2]
    rng = random.Random(0)
    passed: list[bool] = []
    flagged: dict[str, list[bool]] = defaultdict(list)
    for row in (row for row in rows if row["correct"]):
        answer = row["answer"]
        output = run(row, answer)
        passed.append(output["status"] == "success")
        if options.show and not passed[-1]:
            print(row["id"], *(f"\n    {found['message']:.420}" for found in output["issues"][:4]))
        figures = list(FIGURE.finditer(answer)) if passed[-1] else []
        for found in rng.choices(figures, k=CHANGES_PER_ANSWER) if figures else ():
            new = changed(found[0], rng)
            wrong = answer[: found.start()] + new + answer[found.end() :]
            kind = "a source's" if any(found[0] in page for page in row["sources"]) else "a result"
            flagged[kind].append(run(row, wrong)["status"] != "success")
            if options.show and not flagged[kind][-1]:
                around = wrong[max(found.start() - 110, 0) : found.end() + 40]
                print(f"{row['id']} missed {new} for {found[0]}: {around!r}")
    caught = mean(flag for flags in flagged.values() for flag in flags)
    print(f"correct answers that end in success: {mean(passed):.3f} of {len(passed)}")
    print(f"flagged with one figure changed: {caught:.3f}")
    for kind, flags in sorted(flagged.items()):
        print(f"  {kind:10} {mean(flags):.3f} of {len(flags)}")
    return 0 if mean(passed) >= LEAST_PASSED and caught >= LEAST_FLAGGED else 1


if __name__ == "__main__":
    sys.exit(main())
