"""Within a limit, a library acts as if it had no other documents."""

import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from shelves import (
    ACME,
    EVIL,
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

from rolegraph.knowledge import Library, limited_to, quote_answer

FILES = {"acme/terms.md": "Refunds take 7 days.", "evil/secret.md": "Refunds are a secret."}


@pytest.fixture
def uploads(tmp_path):
    return write(tmp_path / "uploads", FILES | {"evil/plans.zip": "x", "acme/logo.zip": "x"})


def error_of(call, name):
    with pytest.raises((ValueError, PermissionError)) as caught:
        call(name)
    return caught.type, str(caught.value).replace(repr(name), "")


@pytest.mark.parametrize("seed", range(12))
def test_hidden_documents_change_no_score_and_no_answer(tmp_path, seed):
    rng, models = random.Random(seed), {"embeddings": Hashed()} if seed % 2 else {}
    docs = tmp_path / "docs"

    def upload():
        name = f"{rng.choice(['acme', 'evil', 'evil'])}/{rng.randrange(3)}/{random_title(rng)}.md"
        return write(docs, {name: random_text(rng)}) / name

    write(docs, {"acme/0/faq.md": random_text(rng)})
    for _ in range(20):
        upload()
    shared = Library(docs, metadata=lambda path: {"tenant": path.parts[-3]}, **models)
    for _ in range(seed):
        shared.add_file(upload())
    with limited_to(**rng.choice([{"where": ACME}, {"sources": ["acme/"]}])):
        alone = Library([one["source"] for one in shared.documents()], keep_index=False, **models)
    assert len(alone.documents()) == len([*docs.glob("acme/*/*")])
    for query in (random_query(rng) for _ in range(15)):
        evidence = [vars(passage) for passage in alone.search(query)]
        expected = ranking(alone, query), quote_answer(query, evidence, alone)
        with limited_to(where=ACME):
            assert ranking(shared, query) == pytest.approx(expected[0], abs=1e-4)
            assert quote_answer(query, evidence, shared) == expected[1]


def test_a_word_in_a_hidden_document_does_not_stop_a_spelling_correction():
    library = Library([])
    library.add("ours", "The warranty lasts a year.", ACME)
    library.add("theirs", "waranty warantty warantyy waranity " * 3, EVIL)
    assert names(library.search("waranty", where=ACME)) == ["ours"]


def test_the_filter_comes_before_the_cut_and_before_the_reranker():
    reranker = Recording()
    library = Library([], reranker=reranker, embeddings=Hashed())
    for n in range(1100):
        library.add(f"theirs {n}", "Refund refund.", EVIL)
    library.add("ours", "A refund is one of the many things that this text mentions.", ACME)
    with limited_to(where=ACME):
        assert names(library.search("refund", 1)) == ["ours"]
    assert [document.metadata["tenant"] for document in reranker.seen] == ["acme"]


def test_every_listing_keeps_to_the_limit(uploads):
    write(uploads, {"evil/a.rst": "Text.\n\n.. include:: other.rst\n"})
    library = Library(uploads, metadata=by_folder)
    assert names(library.partly_read) == ["a.rst"]
    with limited_to(where=ACME):
        for found in (library.search("refunds"), library.documents(), library.catalog()):
            assert names(found) == ["terms.md"]
        assert (names(library.skipped), library.partly_read) == (["logo.zip"], [])
        assert library.search("refunds", where=EVIL) == []
        with limited_to(where=EVIL):
            assert library.documents() == []
    assert len(library.documents()) == 3


def test_a_hidden_name_gives_the_error_of_an_absent_one(uploads):
    library = Library(uploads, metadata=by_folder)
    hidden, absent = str(uploads / "evil/secret.md"), str(uploads / "evil/none.md")
    with limited_to(where=ACME):
        for call in (
            library.read,
            library.outline,
            library.remove,
            library.add_file,
            lambda name: library.add_file(name, ACME),
            lambda name: library.search("refunds", sources=[name]),
        ):
            assert error_of(call, hidden) == error_of(call, absent)


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        (["uploads/acme/"], ["terms.md"]),
        (["uploads/acme"], ["terms.md"]),
        (["acme/"], ["terms.md"]),
        (["acme/terms.md", "unknown"], ["terms.md"]),
        (["uploads/new/"], []),
        (["new/"], []),
        (["terms.md"], []),
        (["terms"], []),
        ([], []),
        ([""], []),
        (["uploads//"], []),
        (["uploads/./"], []),
        (["uploads/acme/../"], []),
        (["uploads/../"], []),
        (["uploads/acme/../evil/"], []),
    ],
)
@pytest.mark.parametrize("is_near", [True, False])
def test_no_name_of_a_file_widens_a_limit(uploads, monkeypatch, sources, expected, is_near):
    alike = ["evil/uploads/acme/x.md", "evil/uploads/new/x.md", "evil/terms.md", "acme2/x.md"]
    write(uploads, dict.fromkeys([*alike, "uploads/acme/x.md", "acme.md"], "Refunds."))
    if is_near:
        monkeypatch.chdir(uploads.parent)
    library = Library("uploads" if is_near else uploads)
    library.add("evil/../acme/title.md", "Refunds.")
    with limited_to(sources):
        assert names(library.search("refunds", 50)) == expected


def test_a_folder_is_not_a_file_of_that_name(tmp_path):
    files = dict.fromkeys(["sales/q1.md", "hr/sales.md", "hr/sales/q2.md"], "Targets.")
    library = Library(write(tmp_path / "docs", files))
    assert names(library.search("targets", sources=["sales/"])) == ["q1.md"]
    library.remove(tmp_path / "docs/sales/q1.md")
    library.remove(tmp_path / "docs/hr/sales/q2.md")
    with pytest.raises(ValueError, match="No document"):
        library.search("targets", sources=["sales/"])


def test_titles_are_matched_whole_or_by_a_start_that_ends_in_a_slash():
    library = Library.from_texts(dict.fromkeys(["sales/q1.md", "hr/sales/q2.md", "sales"], "Aims."))
    assert names(library.search("aims", sources=["sales/"])) == ["q1.md"]
    for name, expected in [("sales/", ["q1.md"]), ("sales", ["sales"]), ("q1.md", [])]:
        with limited_to([name]):
            assert names(library.documents()) == expected


def test_a_write_within_a_limit_stays_within_it(uploads):
    library = Library(uploads, metadata=by_folder)
    library.add("Theirs", "Refunds never.", EVIL)
    before = library.documents()
    with limited_to(where=ACME):
        for source, metadata in [
            ("Theirs", ACME),
            (uploads / "acme/../evil/secret.md", ACME),
            ("New", EVIL),
            ("New", None),
        ]:
            with pytest.raises(PermissionError):
                library.add(source, "Refunds at once.", metadata)
        library.add("Ours", "Refunds at once.", ACME)
        library.remove("Ours")
    assert library.documents() == before


def test_a_refresh_within_a_limit_leaves_hidden_documents_alone(uploads):
    model = Hashed()
    library = Library(uploads, metadata=by_folder, embeddings=model)
    (uploads / "evil/secret.md").unlink()
    write(uploads, {"acme/new.md": "Ours.", "evil/other.md": "Theirs."})
    with limited_to(where=ACME):
        library.refresh()
    assert names(library.documents()) == ["new.md", "secret.md", "terms.md"]
    assert "Theirs" not in str(model.texts)
    library.refresh()
    assert names(library.documents()) == ["new.md", "other.md", "terms.md"]


def test_a_library_that_is_opened_within_a_limit_has_all_its_files(uploads):
    with limited_to(where=ACME):
        library = Library(uploads, metadata=by_folder)
    assert names(library.documents()) == ["secret.md", "terms.md"]


@pytest.mark.parametrize(
    "read",
    [
        lambda library: library.search("refunds", where=ACME),
        lambda library: library.documents(),
        lambda library: library.catalog(),
        lambda library: library.skipped,
        lambda library: library.partly_read,
        lambda library: library.outline("terms.md"),
        lambda library: library.read(Path("terms.md")),
        lambda library: quote_answer("Refunds?", [{"source": "a", "text": "Refunds."}], library),
    ],
)
def test_a_library_that_requires_a_limit_is_not_read_without_one(uploads, read):
    library = Library(uploads, metadata=by_folder, require_limit=True)
    with pytest.raises(ValueError, match="would allow everything"), limited_to(where={}):
        read(library)
    with limited_to(where=ACME), ThreadPoolExecutor(1) as pool:
        assert "secret" not in str(read(library))
        with pytest.raises(PermissionError):
            pool.submit(read, library).result()
