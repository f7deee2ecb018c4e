"""Measure how many planted errors `check_draft` finds in summaries, and how many false alarms.

    python benchmarks/drafts.py FILINGS [--chinese ARTICLES] [--part held_out] [--together]

FILINGS is a folder of FinanceBench's PDF files, and ARTICLES one of CMRC 2018's articles as
TITLE.md. The summaries in `benchmarks/drafts/` are model-written and model-labelled. Each is named
after its document, and `{kind}` before a sentence marks it as an error of that kind.
The checks were tuned on `tuning`. `held_out` is by a writer that saw neither them nor their output.

A summary meets the target if at least four fifths of its errors are flagged, and at most one of its
sound sentences. `--altered` also changes each figure of each sound sentence in turn, by 8% to 40%.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter
from typing import Any

from rolegraph.graphs import fact_check
from rolegraph.knowledge import Entailment, Library, LocalEntailment, check_draft
from rolegraph.knowledge.text.layout import find_sentences

SUMMARIES = Path(__file__).with_suffix("")
LABEL = re.compile(r"\{([a-z ]+)\}")
FIGURE = re.compile(
    r"(?<=\$)\d[\d,]*(?:\.\d+)?|\d[\d,]*(?:\.\d+)?(?=%| million)|\d{1,3}(?:,\d{3})+"
)


def read_summary(path: Path) -> tuple[str, dict[int, str]]:
    """Return the text without its labels, and the kind of error at each sentence's offset."""
    text, planted = "", {}
    for at, piece in enumerate(LABEL.split(path.read_text("utf-8"))):
        if at % 2:
            planted[len(text)] = piece
        else:
            text += piece
    spans = [(sentence.start, sentence.end) for sentence in find_sentences(text)]
    return text, {a: kind for at, kind in planted.items() for a, b in spans if a <= at < b}


def flagged_in(
    text: str, library: Library, entailment: Entailment | None = None, model: str | None = None
) -> dict[int, str]:
    settings: Any = {"model": model, "call_timeout": 3600}
    checked = (
        fact_check(library, entailment=entailment).invoke({"task": text}, context=settings)
        if model
        else check_draft(text, library, entailment=entailment)
    )
    pairs = zip(checked["offsets"], checked["claims"], strict=True)
    return {at: claim["reason"] for at, claim in pairs if claim["verdict"] == "unsupported"}


def alterations(text: str, sound: list[int]) -> Iterator[tuple[str, list[int]]]:
    """Yield versions of a text, each with the nth figure of every other sound sentence changed."""
    chance = random.Random(text)
    sentences = [s for s in find_sentences(text) if s.start in sound and s.kind != "heading"]
    for nth, half in ((nth, half) for nth in range(3) for half in (0, 1)):
        changed, starts = text, []
        for sentence in sentences[half::2]:
            for found in [*FIGURE.finditer(text, sentence.start, sentence.end)][nth : nth + 1]:
                factor = 1 + chance.choice((-1, 1)) * chance.uniform(0.08, 0.4)
                decimals = len(found[0].partition(".")[2])
                new = f"{float(found[0].replace(',', '')) * factor:,.{decimals}f}"
                if new != found[0] and len(new) == len(found[0]):
                    changed = changed[: found.start()] + new + changed[found.end() :]
                    starts.append(sentence.start)
        if starts:
            yield changed, starts


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("filings", type=Path)
    parser.add_argument("--chinese", type=Path, help="Check the Chinese summaries against these.")
    parser.add_argument("--part", default="held_out", choices=[p.name for p in SUMMARIES.iterdir()])
    parser.add_argument("--together", action="store_true", help="Search all the filings at once.")
    parser.add_argument("--altered", action="store_true", help="Also change figures by rule.")
    parser.add_argument("--entailment", action="store_true", help="With LocalEntailment().")
    parser.add_argument("--model", help="Have this model, at OPENAI_BASE_URL, review the claims.")
    parser.add_argument("--show", action="store_true", help="Print each mistake.")
    options = parser.parse_args()

    cases = [
        (
            path,
            options.filings
            if options.together
            else options.filings / f"{path.name.split('.')[0]}.pdf",
        )
        for path in sorted((SUMMARIES / options.part).glob("*.md"))
    ]
    if options.chinese:
        cases += [(p, options.chinese) for p in sorted((SUMMARIES / options.part).glob("zh/*.md"))]
    entailment = LocalEntailment() if options.entailment else None
    total: Counter[str] = Counter()
    for path, documents in cases:
        library, (text, errors) = Library(documents), read_summary(path)
        began = perf_counter()
        flagged = flagged_in(text, library, entailment, options.model)
        seconds = perf_counter() - began
        sentences = {s.start: s for s in find_sentences(text)}
        prose = (at for at, s in sentences.items() if s.kind not in ("heading", "table header"))
        sound = [at for at in prose if at not in errors]
        found, alarms = len(errors.keys() & flagged), len(flagged.keys() - errors)
        print(
            f"{path.stem:<28} errors {found}/{len(errors)}  "
            f"false alarms {alarms}/{len(sound)}  {seconds:.1f} s"
        )
        total.update(errors=len(errors), found=found, sound=len(sound), alarms=alarms, summaries=1)
        total.update(met=found >= 0.8 * len(errors) and alarms <= 1)
        for at in sorted(errors.keys() ^ flagged.keys()) if options.show else ():
            print(f"    {errors.get(at, 'sound')}: {sentences[at].text} {flagged.get(at, '')}")
        for changed, starts in alterations(text, sound) if options.altered else ():
            missed = set(starts) - flagged_in(changed, library).keys()
            total.update(altered=len(starts), caught=len(starts) - len(missed))
            for at in sorted(missed) if options.show else ():
                print(f"    altered: {changed[at : sentences[at].end]}")
    print(
        f"Errors flagged: {total['found']} of {total['errors']}. "
        f"Sound sentences flagged: {total['alarms']} of {total['sound']}. "
        f"Summaries that meet the target: {total['met']} of {total['summaries']}."
    )
    if options.altered:
        print(f"Altered figures flagged: {total['caught']} of {total['altered']}.")


if __name__ == "__main__":
    main()
