from pathlib import Path
from types import SimpleNamespace

import pytest
from langchain_core.documents import Document

from rolegraph.knowledge import Library


def test_documents_are_grouped_by_source_and_cited_by_their_metadata():
    library = Library.from_documents(
        document
        for document in [
            Document("Refunds take 7 days.", metadata={"source": "hr/terms.pdf", "page": 0}),
            Document("Intro.\n\n# More\n\nRefunds go to cards.", metadata={"source": Path("a.md")}),
            Document("Refunds need a receipt.", metadata={"source": "hr/terms.pdf", "page": 1}),
            SimpleNamespace(page_content="Refunds are rare.", metadata={"title": "Notes"}),
            Document(" ", metadata={"source": "https://example.com/blank"}),
        ]
    )
    assert sorted((found.source, found.location) for found in library.search("refunds")) == [
        ("a.md", "lines 3-5"),
        ("document 4", 'heading "Notes"'),
        ("hr/terms.pdf", "page 1"),
        ("hr/terms.pdf", "page 2"),
    ]
    assert [d["source"] for d in library.documents()] == ["hr/terms.pdf", "a.md", "document 4"]
    assert [skip["source"] for skip in library.skipped] == ["https://example.com/blank"]
    for name in ("hr/terms.pdf", "terms.pdf", "terms", "hr"):
        assert len(library.search("refunds", sources=name)) == 2
    assert library.search("pdf") == []


@pytest.mark.parametrize(
    ("documents", "error", "cause"),
    [
        (Document("One."), TypeError, "not a Document"),
        ("terms.pdf", TypeError, "not a str"),
        ([Document("One."), "Two."], TypeError, "item 2 is 'Two.'"),
        ([SimpleNamespace(page_content="One.", metadata=[1])], TypeError, "item 1"),
        ([SimpleNamespace(page_content="One \ud800")], ValueError, "'document 1' is not valid"),
        ([], ValueError, "No readable document"),
    ],
)
def test_bad_documents_are_refused(documents, error, cause):
    with pytest.raises(error, match=cause):
        Library.from_documents(documents)
