"""Run a reader that the user gave to `Library(readers=...)`, and turn its result into parts."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from .document import Contents, Part, ReaderError, describe_error, plain_part

Reader = Callable[[Path], str | Iterable[Any]]
"""A function that reads one file, for `Library(paths, readers={".log": read_log})`.

It returns Markdown or plain text, which is cited by line. Or it returns LangChain `Document`s (any
objects with `page_content` and `metadata`), one for each page or section. Each is cited by the
first of these keys in its `metadata`: `location`, `page_label`, `page`, `title`. If a file has a
`page` 0, as LangChain's PDF loaders give, 1 is added to all of its pages.
"""


def read_with(reader: Reader, path: Path) -> Contents:
    try:
        result = reader(path)
        parts = [plain_part(result)] if isinstance(result, str) else _as_parts(result)
        for part in parts:  # Invalid Unicode must fail here, and not later for the whole index.
            (part.text + part.name + part.heading).encode()
    except Exception as error:
        cause = f"{type(error).__name__}: {describe_error(error)}".removesuffix(": ")
        raise ReaderError(f"reader failed: {cause}") from error
    return Contents(parts)


def _as_parts(result: object) -> list[Part]:
    documents: list[Any] = list(result) if isinstance(result, Iterable) else [None]
    if not all(isinstance(getattr(item, "page_content", None), str) for item in documents):
        raise TypeError(f"it must return text or a list of Documents, not {result!r:.60}")
    metadata = [getattr(document, "metadata", None) or {} for document in documents]
    counts_from_zero = any(fields.get("page") == 0 for fields in metadata)
    parts: list[Part] = []
    for number, (document, fields) in enumerate(zip(documents, metadata, strict=True), 1):
        page, title = fields.get("page"), str(fields.get("title") or "")
        page = fields.get("page_label") or (page + counts_from_zero if type(page) is int else page)
        place = f"page {page}" if page else title and f'heading "{title}"'
        name = fields.get("location") or place
        text = plain_part(document.page_content).text
        is_whole_file = not name and len(documents) == 1
        section = Part(text, str(name or f"section {number}"), heading=title)
        parts.append(plain_part(text) if is_whole_file else section)
    return parts
