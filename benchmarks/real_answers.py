"""Ask a real model questions through `research`, on the server at OPENAI_BASE_URL.

    python benchmarks/real_answers.py handbook --model NAME [--part tuning|reported|chinese]
    python benchmarks/real_answers.py FILINGS_FOLDER --model NAME [--seed N]

`handbook` asks ten questions on examples/handbook. An answer is right if it matches a pattern and
cites the file that has it, so read the answers too.

FILINGS_FOLDER holds docs/*.pdf and questions.jsonl, with {"question", "answer", "source", "pages"}
on each line (FinanceBench, Islam et al. 2023). Fifteen questions are drawn, and each is asked with
the pages that hold its answer as the evidence. The answers are printed beside the gold ones, with
the faults found in each first draft, for a reader to grade.
"""

import argparse
import json
import random
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rolegraph.graphs import research
from rolegraph.knowledge import Library
from rolegraph.knowledge.loaders.pdf import read_pdf

HANDBOOK = Path(__file__).parent.parent / "examples" / "handbook"
FILINGS_ASKED = 15
QUESTIONS = {
    "tuning": [
        ("How many days do I have to ask for a refund?", "refunds", r"(7|seven) days"),
        ("Where do I request a refund?", "refunds", r"Orders page"),
        ("How many devices can use my account at once?", "account", r"\b(2|two) devices"),
        ("Can I watch lessons offline?", "account", r"mobile app"),
        ("Does a certificate cost anything?", "certificates", r"free|not cost|no cost"),
        ("What score do I need for a certificate?", "certificates", r"\b60\b"),
        ("Which course should I take first?", "study-order", r"Python Basics"),
        ("When does the next lesson unlock?", "study-order", r"quiz"),
        ("What is the refund policy?", "refunds", r"(?s)7 days.*20%"),
        ("I forgot my password. What do I do?", "account", r"(?i)reset|forgot password"),
    ],
    "reported": [
        ("How long does it take to get my money back?", "refunds", r"(5|five) business days"),
        ("How much progress can I have and still get a refund?", "refunds", r"20 ?(%|percent)"),
        ("Which payment method does a refund go to?", "refunds", r"original payment"),
        ("How long is a password reset link valid?", "account", r"(30|thirty) minutes"),
        ("On how many devices can I be signed in?", "account", r"\b(2|two) devices"),
        ("How many times can I take the final exam?", "certificates", r"\b(3|three) times"),
        ("Does my certificate expire?", "certificates", r"(?i)not expire|never expire|no expir"),
        ("Where do I download my certificate?", "certificates", r"Achievements page"),
        ("What do I need to earn a certificate?", "certificates", r"(?s)lesson.*60"),
        ("In what order should I take the courses?", "study-order", r"(?s)Basics.*Data.*Machine"),
    ],
    "chinese": [
        ("购买后多少天内可以退款？", "退款政策", r"[7七] ?天"),
        ("一个账号可以同时登录几台设备？", "账号", r"[2两] ?台"),
        ("获得证书需要多少分？", "结业证书", r"60"),
        ("应该先学哪门课？", "学习顺序", r"Python"),
    ],
}


def show(question: str, run: dict[str, Any]) -> None:
    print(f"\n{question}\n  {run['status']}, {run['usage']['calls']} calls: {run['result']}")
    for review in run["reviews"]:
        if not review["approved"]:
            print(f"  draft {review['round']} was sent back: {review['comment']}")
    print(*(f"  {found['code']}: {found['message']}\n" for found in run["issues"]), flush=True)


def ask_handbook(part: str, context: dict[str, Any]) -> None:
    team, right = research(Library([HANDBOOK])), 0
    for question, file, pattern in QUESTIONS[part]:
        run = team.invoke({"task": question}, context=context)
        show(question, run)
        cited = {
            run["evidence"][n - 1]["source"]
            for c in run["claims"]
            for n in c["cites"]
            if run["status"] == "success"
        }
        right += any(Path(s).stem == file for s in cited) and bool(
            re.search(pattern, run["result"])
        )
    print(f"right, cited and a success: {right} of {len(QUESTIONS[part])}")


def ask_filings(folder: Path, seed: int, context: dict[str, Any]) -> None:
    lines = (folder / "questions.jsonl").read_text("utf-8").splitlines()
    rows = random.Random(seed).sample([*map(json.loads, lines)], FILINGS_ASKED)

    def ask(row: dict[str, Any]) -> dict[str, Any]:
        file, wanted = Path(row["source"]).name, [f"page {n}" for n in row["pages"]]
        parts = [part for part in read_pdf(folder / "docs" / file).parts if part.name in wanted]
        pages = [{"source": file, "location": part.name, "text": part.text} for part in parts]
        team = research(lambda query: pages, planner=lambda question: [question])
        return team.invoke({"task": row["question"]}, context=context)

    with ThreadPoolExecutor(FILINGS_ASKED) as pool:
        runs = list(pool.map(ask, rows))
    for row, run in zip(rows, runs, strict=True):
        show(f"{row['question']}\n  gold: {row['answer']}", run)
    successes = sum(run["status"] == "success" for run in runs)
    sent_back = sum(not run["reviews"][0]["approved"] for run in runs if run["reviews"])
    print(f"{successes} of {len(runs)} ended in success; {sent_back} first drafts were sent back")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", help="handbook, or FILINGS_FOLDER")
    parser.add_argument("--model", required=True)
    parser.add_argument("--part", choices=QUESTIONS, default="reported")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--call-timeout", type=float, default=600)
    given = parser.parse_args()
    context = {"model": given.model, "call_timeout": given.call_timeout}
    if given.data == "handbook":
        ask_handbook(given.part, context)
    else:
        ask_filings(Path(given.data), given.seed, context)


if __name__ == "__main__":
    main()
