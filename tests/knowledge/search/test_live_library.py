"""A library that changes while it is searched."""

import random
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path
from threading import Event
from uuid import UUID

import pytest
from fpdf import FPDF
from langchain_core.documents import Document
from shelves import (
    ACME,
    Hashed,
    Recording,
    by_folder,
    names,
    random_query,
    random_text,
    random_title,
    ranking,
    write,
)

from rolegraph.knowledge import Library

STARTS = {
    "empty": lambda docs, **models: Library([], **models),
    "texts": lambda docs, **models: Library.from_texts({"old.md": "Tea is hot."}, **models),
    "stored": Library,
    "unstored": lambda docs, **models: Library(docs, keep_index=False, **models),
}


@pytest.fixture
def docs(tmp_path):
    return write(tmp_path / "docs", {"old.md": "Tea is hot."})


@pytest.fixture(params=[True, False], ids=["stored", "unstored"])
def keep(request):
    return {"keep_index": request.param}


def texts(library, query, **options):
    return sorted(passage.text for passage in library.search(query, 50, **options))


def test_an_empty_library_answers_every_call():
    library = Library([], embeddings=Hashed(), reranker=Recording())
    library.refresh()
    assert library.search("tea") == library.documents() == library.catalog() == []
    assert library.skipped == library.partly_read == []


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize("models", [{}, {"embeddings": Hashed(), "reranker": Recording()}])
def test_each_change_shows_in_the_next_search(docs, start, models):
    library = STARTS[start](docs, **models)
    library.add("Refunds", "Refunds take 7 days.", {"team": "sales"})
    assert texts(library, "refunds", where={"team": "sales"}) == ["Refunds take 7 days."]
    library.add("Refunds", "Refunds take 9 days.")
    library.refresh()
    assert library.search("refunds")[0].text == "Refunds take 9 days."
    assert library.search("refunds", where={"team": "sales"}) == []
    library.remove("Refunds")
    assert "Refunds" not in names(library.search("refunds"))
    assert names(library.documents()) == ([] if start == "empty" else ["old.md"])


@pytest.mark.parametrize("seed", range(12))
def test_after_any_changes_it_ranks_as_a_new_library_would(tmp_path, seed):
    rng, models = random.Random(seed), {"embeddings": Hashed()} if seed % 2 else {}
    docs = write(tmp_path / "docs", {"always.md": random_text(rng)})
    library = Library(docs, keep_index=seed % 3 > 0, **models)
    for _ in range(25):
        file, action = docs / f"{random_title(rng)}.md", rng.random()
        if action < 0.75:
            file.write_text(random_text(rng))
            library.add_file(file) if action < 0.55 else library.refresh()
        elif file.exists():
            file.unlink()
            library.remove(file) if action < 0.9 else library.refresh()
        if rng.random() < 0.4:
            query = random_query(rng)
            fresh = Library(docs, keep_index=False, **models)
            assert ranking(library, query) == pytest.approx(ranking(fresh, query), abs=1e-4)


@pytest.mark.parametrize("models", [{}, {"embeddings": Hashed(), "reranker": Recording()}])
def test_a_search_sees_a_document_whole_while_threads_replace_it(docs, models):
    library, done = Library(docs, **models), Event()

    def replace(name, version):
        library.add(name, "\n\n".join(f"# Part {n}\n\nRefund v{version}." for n in range(4)))

    def write_often(name):
        for version in range(1, 15):
            replace(name, version)
            assert f"v{version}." in library.search("refund", sources=[name])[0].text
            library.refresh()

    def search_often():
        seen = set()
        while not done.is_set():
            found = library.search("refund", 50)
            for name in "ab":
                versions = [p.text.split()[-1] for p in found if p.source == name]
                assert versions == versions[:1] * 4 != []
                seen.add(versions[0])
        return seen

    replace("a", 0)
    replace("b", 0)
    with ThreadPoolExecutor(5) as pool:
        readers = [pool.submit(search_often) for _ in range(3)]
        try:
            list(pool.map(write_often, "ab"))
        finally:
            done.set()
    assert len(set().union(*(reader.result() for reader in readers))) > 1


def test_refresh_follows_the_disk_and_keeps_what_was_added(docs, keep):
    library = Library(write(docs, {"gone.md": "Tea is green."}), **keep)
    library.add("Note", "Tea is free.")
    write(docs, {"old.md": "Tea is cold.", "new.md": "Tea is black.", "a.zip": "x"})
    (docs / "gone.md").unlink()
    assert texts(library, "tea") == ["Tea is free.", "Tea is green.", "Tea is hot."]
    library.refresh()
    assert texts(library, "tea") == ["Tea is black.", "Tea is cold.", "Tea is free."]
    assert names(library.skipped) == ["a.zip"]


def test_changes_reach_neither_the_files_nor_another_library_of_them(docs):
    library = Library(write(docs, {"other.md": "Tea is green."}))
    library.add(docs / "old.md", "Tea is secret.")
    library.remove(docs / "other.md")
    library.refresh()
    assert texts(library, "tea") == ["Tea is secret."]
    assert texts(Library(docs), "tea") == ["Tea is green.", "Tea is hot."]
    library.remove(docs / "old.md")
    write(docs, {"other.md": "Tea is white."})
    library.refresh()
    assert texts(library, "tea") == ["Tea is white."]


def test_a_missing_folder_empties_nothing_but_a_missing_file_is_dropped(docs, tmp_path):
    single = write(tmp_path, {"one.md": "Tea is green."}) / "one.md"
    library = Library([docs, single])
    single.unlink()
    library.refresh()
    docs.rename(tmp_path / "elsewhere")
    with pytest.raises(FileNotFoundError):
        library.refresh()
    assert texts(library, "tea") == ["Tea is hot."]


def test_changes_made_during_a_refresh_outlast_it(docs):
    def meanwhile(work, done, total):
        if waiting:
            waiting.clear()
            library.add(docs / "old.md", "Tea is newer.")
            library.add("Note", "Tea is brief.")
            library.add(docs / "new.md", "Tea is unwanted.")
            (docs / "new.md").unlink()
            library.remove(docs / "new.md")

    waiting = []
    library = Library(docs, progress=lambda *step: step[1] == step[2] and meanwhile(*step))
    write(docs, {"old.md": "Tea is cold.", "new.md": "Tea is black."})
    waiting.append(True)
    library.refresh()
    assert texts(library, "tea") == ["Tea is brief.", "Tea is newer."]


def test_an_upload_is_found_at_once_and_again_after_a_restart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("uploads/acme").mkdir(parents=True)
    library = Library("uploads", metadata=by_folder)
    pdf = FPDF()
    pdf.set_font("helvetica")
    for text in ("Welcome to the shop.", "Refunds take 7 days."):
        pdf.add_page()
        pdf.text(20, 50, text)
    pdf.output("uploads/acme/terms.pdf")
    library.add_file(tmp_path / "uploads/acme/terms.pdf", metadata={"by": "upload"})
    for _ in range(2):
        (found,) = library.search("refunds", where=ACME)
        assert (Path(found.source), found.location) == (Path("uploads/acme/terms.pdf"), "page 2")
        assert found.metadata == {"tenant": "acme", "by": "upload", "page": 2}
        library.refresh()
    (again,) = Library("uploads", metadata=by_folder).search("refunds", where=ACME)
    assert (again.source, again.metadata) == (found.source, {"tenant": "acme", "page": 2})


def test_refresh_renews_metadata_and_follows_files_from_elsewhere(docs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    owners = {"old.md": "acme"}
    library = Library("docs", metadata=lambda path: {"tenant": owners[path.name]})
    library.add_file(write(tmp_path, {"far.md": "Tea is far."}) / "far.md", ACME)
    owners["old.md"] = "globex"
    write(tmp_path, {"far.md": "Tea is near."})
    monkeypatch.chdir(docs)
    library.refresh()
    assert texts(library, "tea", where=ACME) == ["Tea is near."]
    (tmp_path / "far.md").unlink()
    library.refresh()
    assert [Path(one["source"]) for one in library.documents()] == [Path("docs/old.md")]


def test_only_new_passages_are_embedded_and_a_failure_changes_nothing(docs, keep):
    model = Hashed()
    library = Library(docs, embeddings=model, **keep)
    model.texts.clear()
    model.queries.clear()
    library.add("Pets", "# Dogs\n\nA puppy.\n\n# Cats\n\nA kitten.")
    library.add("Pets", "# Dogs\n\nA puppy.\n\n# Cats\n\nA tiger.")
    library.add_file(write(docs, {"new.md": "Milk is cold."}) / "new.md")
    assert model.queries == []
    library.refresh()
    assert [text.split()[-1] for text in model.texts] == ["puppy.", "kitten.", "tiger.", "cold."]
    model.embed_documents = lambda texts: 1 / 0
    with pytest.raises(ZeroDivisionError):
        library.add("Pets", "No animals.")
    assert "tiger" in library.search("tiger")[0].text


@pytest.mark.parametrize(
    ("change", "error", "cause"),
    [
        (lambda one, docs: one.add(docs / "old.md", " \n"), ValueError, "use remove"),
        (lambda one, docs: one.add("", "Tea."), ValueError, "A source"),
        (lambda one, docs: one.add(7, "Tea."), TypeError, "title or a path"),
        (lambda one, docs: one.add("a", b"Tea."), TypeError, "add_file"),
        (lambda one, docs: one.add("a", "Tea \ud800"), ValueError, "Unicode"),
        (lambda one, docs: one.add("a\ud800", "Tea."), ValueError, "Unicode"),
        (lambda one, docs: one.add("a", "Tea.", ["x"]), TypeError, "dict"),
        (lambda one, docs: one.add("a", "Tea.", {"x": object()}), ValueError, "JSON"),
        (lambda one, docs: one.add_file(docs / "no.md"), FileNotFoundError, "no.md"),
        (lambda one, docs: one.add_file(docs), ValueError, "folder"),
        (
            lambda one, docs: one.add_file(write(docs, {"a.zip": "x"}) / "a.zip"),
            ValueError,
            "unsup",
        ),
        (lambda one, docs: one.add_file(write(docs, {"a.pdf": "x"}) / "a.pdf"), ValueError, "brok"),
        (lambda one, docs: one.remove("old"), ValueError, "No document"),
        (lambda one, docs: one.remove(docs), ValueError, "No document"),
        (lambda one, docs: one.search("tea", where="acme"), TypeError, "where must"),
        (lambda one, docs: Library(docs, metadata=ACME), TypeError, "function"),
        (lambda one, docs: Library(docs, metadata=str), TypeError, "What metadata returns"),
    ],
)
def test_a_mistake_names_its_cause_and_changes_nothing(docs, change, error, cause):
    library = Library(docs)
    with pytest.raises(error, match=cause):
        change(library, docs)
    assert (texts(library, "tea"), library.skipped) == (["Tea is hot."], [])


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({}, "abc"),
        ({"team": "sales"}, "a"),
        ({"team": "sales", "year": 2023}, ""),
        ({"team": ["sales", "hr"]}, "ab"),
        ({"team": []}, ""),
        ({"team": None}, ""),
        ({"readers": "ann"}, "b"),
        ({"year": "2024"}, ""),
        ({"id": UUID(int=1), "day": date(2024, 5, 1)}, "b"),
    ],
)
def test_where_needs_every_key_to_match(where, expected):
    library = Library.from_texts({"c": "Tea."})
    library.add("a", "Tea.", {"team": "sales", "year": 2024})
    library.add(
        "b", "Tea.", {"team": "hr", "readers": {"ann"}, "id": UUID(int=1), "day": "2024-05-01"}
    )
    assert names(library.search("tea", where=where)) == list(expected)


def test_metadata_cannot_be_changed_from_outside():
    library, given = Library([]), {"readers": ["ann"]}
    library.add("a", "Tea.", given)
    given["readers"].append("bob")
    library.search("tea")[0].metadata["readers"].append("bob")
    assert library.read("a")[0].metadata == {"readers": ["ann"]}


def test_loaded_documents_keep_their_own_metadata_and_match_by_what_they_share():
    library = Library.from_documents(
        [
            Document("Tea is hot.", id="1", metadata={"source": "a.pdf", "raw": object(), **ACME}),
            Document("Milk is cold.", id="2", metadata={"source": "a.pdf", **ACME}),
            Document("Milk is white.", metadata={"source": "b.pdf", **ACME}),
            Document("Milk is secret.", metadata={"source": "b.pdf", "tenant": "globex"}),
        ]
    )
    (found,) = library.search("milk", where=ACME)
    assert found.metadata == {"id": "2", "source": "a.pdf", "tenant": "acme"}
