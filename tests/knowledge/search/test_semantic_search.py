import os
from pathlib import Path

import pytest
from langchain_core.embeddings import Embeddings

from rolegraph.knowledge import Library, LocalEmbeddings

TEXTS = {
    "cars": "Every automobile is serviced yearly.",
    "pets": "A puppy may come to the office.",
    "codes": "Form XK42 is due in May.",
}


class Subjects(Embeddings):
    """One dimension for each group of synonyms."""

    def __init__(self, *groups):
        self.groups = groups or (["automobile", "vehicle"], ["puppy", "dog"])
        self.embedded = []

    def embed_documents(self, texts):
        self.embedded += texts
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        return [float(any(word in text for word in group)) for group in self.groups]


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "docs").mkdir()
    for title, text in TEXTS.items():
        (tmp_path / "docs" / f"{title}.md").write_text(text)
    return tmp_path / "docs"


def titles(passages):
    return [Path(passage.source).stem for passage in passages]


def test_passages_are_found_by_meaning_and_by_keyword():
    library = Library.from_texts(TEXTS, embeddings=Subjects())
    assert titles(library.search("vehicle")) == ["cars"]
    assert titles(library.search("XK42")) == ["codes"]
    assert titles(library.search("vehicle or dog in the office")) == ["pets", "cars"]
    assert titles(library.search("vehicle or dog", sources=["cars", "codes"])) == ["cars"]
    assert library.search("weather") == library.search("") == []


def test_only_new_passages_are_embedded(docs):
    Library(docs, embeddings=Subjects())
    (docs / "codes.md").write_text("No dog bites.")
    (docs / "pets.md").unlink()
    model = Subjects()
    assert titles(Library(docs, embeddings=model).search("puppy")) == ["codes"]
    assert model.embedded == ["codes\nNo dog bites."]


def test_another_model_of_the_same_name_does_not_get_the_old_vectors(docs):
    Library(docs, embeddings=Subjects(["e"], ["automobile"]))
    other = Subjects(["puppy", "dog"], ["model"])
    assert titles(Library(docs, embeddings=other).search("dog")) == ["pets"]


def test_vectors_made_before_an_outage_are_kept(docs):
    class Failing(Subjects):
        def embed_documents(self, texts):
            if self.embedded:
                raise ConnectionError
            return super().embed_documents(texts)

    (docs / "long.md").write_text("".join(f"# Part {n}\n\nText.\n\n" for n in range(100)))
    first, second = Failing(), Failing()
    with pytest.raises(ConnectionError):
        Library(docs, embeddings=first)
    Library(docs, embeddings=second)
    assert len(first.embedded + second.embedded) == len({*first.embedded, *second.embedded}) == 103


def test_damaged_vectors_are_made_again(docs):
    Library(docs, embeddings=Subjects())
    (path,) = Path(os.environ["ROLEGRAPH_HOME"]).rglob("*.sqlite")
    path.write_bytes(b"rubbish" * 1000)
    assert titles(Library(docs, embeddings=Subjects()).search("dog")) == ["pets"]


def test_unusable_embeddings_are_refused():
    class Short(Subjects):
        def embed_documents(self, texts):
            return super().embed_documents(texts[1:])

    with pytest.raises(TypeError, match="LangChain Embeddings"):
        Library.from_texts(TEXTS, embeddings="a-model-name")
    with pytest.raises(ValueError, match="one for each text"):
        Library.from_texts(TEXTS, embeddings=Short())


def test_the_local_model_knows_synonyms():
    library = Library.from_texts(TEXTS, embeddings=LocalEmbeddings())
    assert titles(library.search("Are dogs allowed at work?", k=1)) == ["pets"]
    assert library.search("volcanic eruptions on Jupiter") == []
