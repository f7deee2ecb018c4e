"""Measure whether the figures of real PDFs keep their meaning, and what reading them costs.

    python benchmarks/pdf_tables.py DATA_FOLDER

The folder holds PDFs such as FinanceBench's company filings, laid out as:

    docs/*.pdf
    questions.jsonl   {"source": file name, "pages": [the pages that answer, from 1]}

The reference is PDFium's plain text, which shares nothing with the layout analysis. In it, a table
is a run of lines that end in figures, under a line of years. A figure in its last five rows is
placed if one passage has it in a row with the same label, under its year, and with the unit that
the page gives above it. A number is lost if its page's text has it fewer times than the plain text.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pypdfium2

from rolegraph.knowledge.loaders.pdf import read_pdf
from rolegraph.knowledge.search.passages import split_document

FIGURE = r"\$? ?\(? ?(?:\d[\d,]*(?:\.\d+)?|—|-) ?\)? ?%?"
ROW = re.compile(rf"(?P<label>.*?[A-Za-z):]) (?P<figures>(?:{FIGURE} ?){{2,}}+)")
NUMBER = re.compile(r"\d+(?:[,.]\d+)*")
YEAR = re.compile(r"\b20[0-2]\d\b")
UNIT = re.compile(r"(?:\bin |\()(thousands|millions|billions)", re.IGNORECASE)
LAST_ROWS, MARGIN_LINES = 5, 3
INDEX = "import sys; from rolegraph.knowledge import Library; Library(sys.argv[1])"


class Figure(NamedTuple):
    digits: str
    label: str
    year: str
    unit: str


def last_rows(page: str) -> Iterator[Figure]:
    years: list[str] = []
    unit, is_in_header = "", False
    rows: list[list[Figure]] = []
    for line in [" ".join(line.split()) for line in page.splitlines()]:
        row, dated = ROW.fullmatch(line), YEAR.findall(line)
        is_prose = len(line.split()) > 22 or line.endswith(".")
        if row and not YEAR.search(row["figures"]):
            cells = re.findall(r"\d[\d,]*(?:\.\d+)?|—|-", row["figures"])
            if len(cells) == len(years):
                pairs = zip(cells, years, strict=True)
                rows.append([Figure(c, row["label"], y, unit) for c, y in pairs if c[0].isdigit()])
            is_in_header = False
        elif is_prose or len(dated) > 1 or (dated and (is_in_header or len(line) < 20)):
            yield from (figure for row in rows[-LAST_ROWS:] for figure in row)
            years = [] if is_prose else years * is_in_header + dated
            unit = unit if is_in_header or not rows else ""
            rows, is_in_header = [], not is_prose
        if not rows and (named := UNIT.search(line)):
            unit = named[1].lower()
    yield from (figure for row in rows[-LAST_ROWS:] for figure in row)


def letters(text: str) -> str:
    return re.sub(r"[^a-z]", "", text.lower())


def is_placed(figure: Figure, passage: str) -> bool:
    header: list[str] = []
    lines = passage.split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        cells = line.split("|")[1:-1]
        if following.startswith("| ---"):
            header = cells
        elif cells and letters(figure.label) in letters(cells[0]):
            for name, cell in zip(header, cells, strict=False):
                if figure.year in name and figure.digits in NUMBER.findall(cell):
                    return figure.unit in passage.lower()
    return False


def lost_numbers(plain: str, text: str) -> tuple[list[str], int]:
    """Return the numbers missing from the body, and count those missing from the outer lines."""
    # Of some files, PDFium's plain text has each character on a line of its own.
    plain = re.sub(r"(?<=\n\S)\r\n(?=\S\r\n)", "", plain)
    missing = Counter(NUMBER.findall(plain)) - Counter(NUMBER.findall(text))
    # Plain text runs a raised mark, or a close neighbour, into the number beside it.
    run_together = re.sub(r"[\^|\s$]", "", text)
    own = set(NUMBER.findall(text))
    missing = Counter(
        {n: c for n, c in missing.items() if n in own or len(n) < 2 or n not in run_together}
    )
    lines = plain.strip().splitlines()
    outer = Counter(NUMBER.findall(" ".join(lines[:MARGIN_LINES] + lines[-MARGIN_LINES:])))
    return list((missing - outer).elements()), (missing & outer).total()


def plain_pages(file: Path) -> list[str]:
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(file)]


def measure_reading(files: list[Path], gold: dict[str, set[int]]) -> None:
    totals: Counter[str] = Counter()
    for file in files:
        parts = read_pdf(file).parts
        texts = {part.name: part.text for part in parts}
        passages = defaultdict(list)
        for passage, *_ in split_document(file.name, "", parts):
            passages[passage.location].append(passage.text)
        for number, plain in enumerate(plain_pages(file), 1):
            lost, in_margins = lost_numbers(plain, texts.get(f"page {number}", ""))
            totals.update(numbers=len(NUMBER.findall(plain)), lost=len(lost), margins=in_margins)
            if lost:
                print(f"  {file.name}, page {number}: lost {lost[:8]}")
            kind = "gold" if number in gold[file.name] else "other"
            for figure in last_rows(plain):
                placed = any(is_placed(figure, text) for text in passages[f"page {number}"])
                totals.update({kind: 1, f"{kind} placed": placed})
                if not placed and kind == "gold":
                    print(f"  {file.name}, page {number}: not placed {figure}")
    for kind in ("gold", "other"):
        share = totals[f"{kind} placed"] / max(totals[kind], 1)
        print(f"Placed on {kind} pages: {share:.3f} of {totals[kind]} figures")
    print(f"Lost: {totals['lost']} of {totals['numbers']} numbers")
    print(f"Left out with the margins: {totals['margins']}")


def megabytes(process: int) -> float:
    """Return the memory in use by a process and all its descendants. This needs Linux."""
    try:
        lists = Path(f"/proc/{process}/task").glob("*/children")
        children = [int(child) for file in lists for child in file.read_text().split()]
        pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
    except OSError:
        return 0
    return pages * os.sysconf("SC_PAGESIZE") / 1e6 + sum(map(megabytes, children))


def measure_cost(files: list[Path]) -> None:
    started = time.perf_counter()
    pages = sum(len(plain_pages(file)) for file in files)
    plain = time.perf_counter() - started
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-c", INDEX, str(files[0].parent)]
        started, peak = time.perf_counter(), 0.0
        with subprocess.Popen(command, env=os.environ | {"ROLEGRAPH_HOME": home}) as process:
            while process.poll() is None:
                peak = max(peak, megabytes(process.pid))
                time.sleep(0.1)
        seconds = time.perf_counter() - started
    print(f"Plain text of {pages} pages on one core: {plain:.1f} s")
    print(f"Indexing: {seconds:.1f} s, {seconds / plain:.2f} times that, in {peak:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", metavar="DATA_FOLDER", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1), help="read every second file")
    parser.add_argument("--cost", action="store_true", help="measure time and memory instead")
    arguments = parser.parse_args()
    if not (listing := arguments.folder / "questions.jsonl").is_file():
        parser.error(f"{arguments.folder} needs docs/ and questions.jsonl: see --help")
    files = sorted((arguments.folder / "docs").glob("*.pdf"))
    if arguments.cost:
        return measure_cost(files)
    gold: dict[str, set[int]] = defaultdict(set)
    for question in map(json.loads, listing.read_bytes().splitlines()):
        gold[question["source"]].update(question["pages"])
    return measure_reading(files if arguments.half is None else files[arguments.half :: 2], gold)


if __name__ == "__main__":
    main()
