"""Turn what a user's own reader returns, or LangChain `Document`s, into parts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from .document import Contents, Part, ReaderError, describe_error, plain_part
from .heartbeat import heartbeat

Reader = Callable[[Path], str | Iterable[Any]]
"""A function that reads one file, for `Library(paths, readers={".log": read_log})`.

It returns Markdown or plain text, which is cited by line. Or it returns LangChain `Document`s (any
objects with `page_content` and `metadata`), one for each page or section. Each is cited by the
first of these keys in its `metadata`: `location`, `page_label`, `page`, `title`. If a file has a
`page` 0, as LangChain's PDF loaders give, 1 is added to all of its pages.
"""


class ProvisionalContents(Contents):
    """A user's reader failed on a part of the file, so the file is read again next time."""


def is_users_reader(reader: object) -> bool:
    return isinstance(reader, partial) and reader.func is read_with


def read_with(reader: Reader, path: Path) -> Contents:
    try:
        result = reader(path)
        parts = [plain_part(result)] if isinstance(result, str) else _as_parts(_listed(result))
        for part in parts:  # Invalid Unicode must fail here, and not later for the whole index.
            (part.text + part.name + part.heading).encode()
    except Exception as error:
        cause = f"{type(error).__name__}: {describe_error(error)}".removesuffix(": ")
        raise ReaderError(f"reader failed: {cause}") from error
    return Contents(parts)


def parts_by_source(documents: Iterable[Any]) -> dict[str, list[Part]]:
    """Group `Document`s by their source, in the order in which the sources first appear."""
    wanted = "Library.from_documents takes a list of objects with page_content and metadata"
    if _is_document(documents) or isinstance(documents, str) or not isinstance(documents, Iterable):
        raise TypeError(f"{wanted}, not a {type(documents).__name__}.")
    groups: dict[str, list[Any]] = {}
    for number, document in enumerate(documents, 1):
        if not _is_document(document):
            raise TypeError(f"{wanted}, but item {number} is {document!r:.60}.")
        source = _metadata_of(document).get("source")
        name = f"document {number}" if source in (None, "") else str(source)
        groups.setdefault(name, []).append(document)
    return {source: _as_parts(group) for source, group in groups.items()}


def _is_document(item: object) -> bool:
    has_text = isinstance(getattr(item, "page_content", None), str)
    return has_text and isinstance(_metadata_of(item), Mapping)


def _metadata_of(document: object) -> Any:
    return getattr(document, "metadata", None) or {}


def _listed(result: object) -> list[Any]:
    documents: list[Any] = []
    for item in result if isinstance(result, Iterable) else [None]:
        if not _is_document(item):
            raise TypeError(f"it must return text or a list of Documents, not {result!r:.60}")
        documents.append(item)
        heartbeat()
    return documents


def _as_parts(documents: Sequence[Any]) -> list[Part]:
    metadata = [_metadata_of(document) for document in documents]
    counts_from_zero = any(fields.get("page") == 0 for fields in metadata)
    parts: list[Part] = []
    for number, (document, fields) in enumerate(zip(documents, metadata, strict=True), 1):
        page, title = fields.get("page"), str(fields.get("title") or "")
        page = fields.get("page_label") or (page + counts_from_zero if type(page) is int else page)
        place = f"page {page}" if page else title and f'heading "{title}"'
        name = fields.get("location") or place
        part = plain_part(document.page_content)
        if name or len(documents) > 1:
            part = Part(part.text, str(name or f"section {number}"), heading=title)
        parts.append(part)
    return parts
