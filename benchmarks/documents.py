"""Measure how well real files are read.

    python benchmarks/documents.py DATA_FOLDER

The folder holds files such as the public test documents of pdfplumber, MarkItDown, Unstructured,
Docling and py-pdf, laid out as:

    documents/*            the files
    document-facts.jsonl   {"file": ..., "expect": "text" or "refuse", "phrases": [...], "why": ...}

Each phrase of a readable file must be in its text, and in a passage that a search for it returns.
Any other file must be skipped, with `why` in the reason, except that a scan must be read if the
`ocr` extra is installed. The exit code is 1 if a file fails.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rolegraph.knowledge import Library


def holds(text: str, phrase: str) -> bool:
    return " ".join(phrase.split()) in " ".join(text.split())


def faults(library: Library, source: str, fact: dict[str, Any]) -> Iterator[str]:
    reason = next((skip["reason"] for skip in library.skipped if skip["source"] == source), None)
    if fact["expect"] == "refuse" and not (fact["why"] == "scanned" and find_spec("rapidocr")):
        if reason is None or (fact["why"] or "") not in reason:
            yield f"not refused as {fact['why']}: {reason}"
        return
    if reason is not None:
        yield f"skipped: {reason}"
        return
    text = next(found["text"] for found in library.documents() if found["source"] == source)
    for phrase in fact["phrases"]:
        passages = library.search(phrase, k=10, sources=[source])
        if not holds(text, phrase):
            yield f"not in the text: {phrase}"
        elif not any(holds(passage.text, phrase) for passage in passages):
            yield f"not found by a search: {phrase}"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", metavar="DATA_FOLDER", type=Path)
    folder = parser.parse_args().folder
    if not (listing := folder / "document-facts.jsonl").is_file():
        parser.error(f"{folder} needs documents/ and document-facts.jsonl: see --help")
    facts = [json.loads(line) for line in listing.read_bytes().splitlines() if line]
    library = Library(folder / "documents", keep_index=False)
    right = 0
    for fact in facts:
        found = list(faults(library, str(folder / "documents" / fact["file"]), fact))
        right += not found
        for fault in found:
            print(f"  {fact['file']}: {fault}")
    print(f"{right} of {len(facts)} files read or refused as they should be")
    return 0 if right == len(facts) else 1


if __name__ == "__main__":
    sys.exit(main())
