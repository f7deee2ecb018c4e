"""Make a library's documents of text that a program gives it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ..loaders.custom import parts_by_source
from ..loaders.document import Part, plain_part
from .documents import Document
from .holdings import Version
from .metadata import Metadata, plain_entries
from .records import read_parts
from .source_filter import full_path


def read_text(document: Document, text: str) -> Version:
    return _read(document, [plain_part(text)])


def read_loaded(loaded: Iterable[Any]) -> Iterator[Version]:
    """Read LangChain `Document`s. What all of a source's parts agree on is true of the whole."""
    loaded = list(loaded) if isinstance(loaded, Iterator) else loaded
    parts = parts_by_source(loaded)
    described: dict[str, list[Metadata]] = defaultdict(list)
    for number, one in enumerate(loaded, 1):
        known = getattr(one, "metadata", None) or {}
        source = f"document {number}" if known.get("source") in (None, "") else str(known["source"])
        own_id = {"id": one.id} if getattr(one, "id", None) else {}
        described[source].append(plain_entries({**own_id, **known}))
    for source, own in described.items():
        shared = {k: v for k, v in own[0].items() if all(k in m and m[k] == v for m in own)}
        yield _read(
            Document(source, source, full_path(source), shared, of_parts=own), parts[source]
        )


def _read(document: Document, parts: Sequence[Part]) -> Version:
    source = document.source
    try:
        source.encode()
        return document, read_parts(_title_of(source) if document.path else source, parts)
    except UnicodeEncodeError as error:
        raise ValueError(f"{source!r} is not valid Unicode: {error}.") from None


def _title_of(source: str) -> str:
    """A title is searched with every passage, so a path's folders and suffix are left out."""
    path = Path(source)
    return (path.stem if path.suffix[1:].isalnum() else path.name) or source
