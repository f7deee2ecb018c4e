"""Turn a document into records for the index. This is the costly part of indexing."""

from collections.abc import Sequence
from hashlib import blake2b
from itertools import takewhile
from pathlib import Path
from typing import Literal, NamedTuple

from ..loaders.custom import ProvisionalContents
from ..loaders.document import Part, ReaderError, UnreadableError, describe_error
from ..loaders.files import File
from ..loaders.heartbeat import heartbeat
from ..loaders.registry import EMPTY
from ..text.terms import index_terms
from .identity import Identity, identify
from .passages import Cut, Passage, split_document

_NEAREST_HEADINGS = 2


class Record(NamedTuple):
    """One passage, with its search terms and a hash of the text that would be embedded."""

    cut: Cut
    terms: str
    heading_terms: str
    digest: int


class Reading(NamedTuple):
    """What came of reading one document."""

    records: Sequence[Record] = ()
    text: str = ""
    skip_reason: str = ""
    warning: str = ""
    # A cheap failure is tried again at the next opening, and a hang or a crash only after a wait.
    retry: Literal["next time", "later"] | None = None
    identity: Identity = Identity()


def crashed(cause: str) -> Reading:
    return Reading(skip_reason=f"crashed: its reader {cause}", retry="later")


def read_file(file: File) -> Reading:
    assert file.format is not None
    file.wait_until_settled()
    try:
        contents = file.format.read(Path(file.path))
        reading = read_parts(
            Path(file.source).stem, contents.parts, contents.title, Path(file.path).parent.name
        )
    except ReaderError as error:
        return Reading(skip_reason=str(error), retry="next time")
    except UnreadableError as error:
        return Reading(skip_reason=str(error))
    except OSError as error:
        return Reading(skip_reason=f"unreadable: {error.strerror}", retry="next time")
    except ImportError:
        raise  # The installation is at fault, and not the file.
    except MemoryError:
        return crashed("ran out of memory")
    except (Exception, SystemExit) as error:
        return crashed(f"raised {type(error).__name__}: {describe_error(error)}")  # pyright: ignore[reportArgumentType]
    retry = "next time" if isinstance(contents, ProvisionalContents) else None
    return reading._replace(warning=contents.warning, retry=retry)


def read_parts(
    title: str, parts: Sequence[Part], stated_title: str = "", folder: str = ""
) -> Reading:
    text = "\n\n".join(part.text for part in parts if part.text)
    text.encode()  # Invalid Unicode must fail here, and not later for the whole index.
    records: list[Record] = []
    cuts = [*split_document(title, title, parts)] if any(map(str.isalnum, text)) else []
    # A heading that is over the whole document tells none of its passages from another.
    levels = zip(*(cut.passage.headings for cut in cuts), strict=False)
    titles = len([*takewhile(lambda level: len(set(level)) == 1, levels)])
    for cut in cuts:
        heartbeat()
        nearest = cut.passage.headings[titles:][-_NEAREST_HEADINGS:]
        records.append(record_of(cut, " ".join(index_terms("\n".join(nearest))) if nearest else ""))
    if not records:
        return Reading(skip_reason=EMPTY)
    return Reading(records, text, identity=identify(title, text, stated_title, folder))


def record_of(cut: Cut, heading_terms: str) -> Record:
    passage = cut.passage
    terms = " ".join(index_terms("\n".join((*passage.headings, passage.text))))
    return Record(cut, terms, heading_terms, stable_hash(with_headings(passage)))


def with_headings(passage: Passage) -> str:
    above = (heading for heading in passage.headings if heading not in passage.text)
    return "\n".join((*above, passage.text))


def stable_hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)
