"""Documents and models for the tests of live and limited libraries."""

import zlib
from pathlib import Path

from langchain_core.documents import BaseDocumentCompressor
from langchain_core.embeddings import Embeddings
from pydantic import Field

_TEXT = """refund refunds delivery warranty warrantee invoice receipt voucher parcel courier damage
    payment deposit balance manager holiday salary pension Acme Globex Initech 2022 2023"""
WORDS = _TEXT.split()
ACME, EVIL = {"tenant": "acme"}, {"tenant": "evil"}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def by_folder(path):
    return {"tenant": path.parent.name}


def names(found):
    """Return the file names of passages, or of dicts with a `source`."""
    return sorted(Path(getattr(one, "source", None) or one["source"]).name for one in found)


def random_text(rng):
    def words(most):
        return " ".join(rng.choices(WORDS[: rng.randint(4, len(WORDS))], k=rng.randint(1, most)))

    sections = (f"# {words(2)}\n\n{words(rng.choice([5, 90]))}." for _ in range(rng.randint(1, 4)))
    return "\n\n".join(sections)


def random_title(rng):
    return rng.choice(
        ["notes", "faq", "Acme report 2022", "Acme report 2023", "Globex report 2023"]
    )


def random_query(rng):
    return " ".join(rng.choices([*WORDS, "waranty", "policy"], k=rng.randint(1, 4)))


def ranking(library, query):
    return {(p.source, p.location, p.text): p.score for p in library.search(query, 200)}


class Hashed(Embeddings):
    """Counts a text's words in 16 buckets, and remembers what it was asked."""

    def __init__(self):
        self.texts, self.queries = [], []

    def embed_documents(self, texts):
        self.texts += texts
        return [*map(self._vector, texts)]

    def embed_query(self, text):
        self.queries.append(text)
        return self._vector(text)

    def _vector(self, text):
        words = text.lower().replace(".", " ").replace("puppy", "dog").split()
        buckets = [zlib.crc32(word.encode()) % 16 for word in words]
        return [float(buckets.count(at)) for at in range(16)]


class Recording(BaseDocumentCompressor):
    seen: list = Field(default_factory=list)

    def compress_documents(self, documents, query, callbacks=None):
        self.seen.extend(documents)
        return documents
