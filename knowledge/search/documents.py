"""A document as a library holds it, apart from its passages, which are in an index."""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from .identity import Identity
from .manifest import Entry
from .metadata import Metadata
from .records import stable_hash

if TYPE_CHECKING:
    from .embedder import Embedded

_PAGE = re.compile(r"page (\d{1,9})(?:,|$)")


@dataclass(frozen=True, eq=False)
class Document:
    """One version of a document. Any change makes a new one, so searches can go on with this."""

    key: str
    """What the index calls it: a file's `File.key`, or a title."""
    source: str
    """What users call it."""
    path: str = ""
    """The absolute path, with forward slashes. A text that has only a title has none."""
    metadata: Metadata = field(default_factory=dict)
    entry: Entry = field(default_factory=Entry)
    file: str = ""
    """The file that it was read from, with which `refresh` keeps it in step."""
    given: Metadata | None = None
    """The metadata that `add_file` was given for that file."""
    of_parts: Sequence[Metadata] = ()
    """The metadata of each page or section, if they have their own."""
    is_in_memory: bool = True
    """Whether its passages are in the library's own index, and not in that of its paths."""
    embedded: "Embedded | None" = None

    @cached_property
    def key_hash(self) -> int:
        return stable_hash(self.key)

    @cached_property
    def identity(self) -> Identity:
        return Identity(*self.entry.identity)

    def metadata_at(self, part: int, location: str) -> Metadata:
        """Return a passage's metadata as a copy, since limits depend on the original."""
        page = {"page": int(found[1])} if (found := _PAGE.match(location)) else {}
        return page | deepcopy(self.of_parts[part] if self.of_parts else self.metadata)
