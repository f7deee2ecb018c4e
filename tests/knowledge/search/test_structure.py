"""Search uses headings, passes over contents pages, and can be reranked."""

import pytest
from langchain_core.documents import BaseDocumentCompressor, Document

from rolegraph.knowledge import Library

TOPICS = ["Installing", "Backing up", "Restoring a backup", "Upgrading", "Removing"]
CONTENTS = "\n".join(f"| {n}. {topic} | {n * 4} |" for n, topic in enumerate(TOPICS, 1))
ROWS = "\n".join(f"| port{n} | {8000 + n} | The listener with the number {n} |" for n in range(70))
MANUAL = "\n\n".join(
    [
        f"# Contents\n\n| Chapter | Page |\n| --- | --- |\n{CONTENTS}",
        *(f"# {topic}\n\nThis chapter has {len(topic)} steps." for topic in TOPICS),
        f"## Ports\n\nThese ports are used:\n\n| Name | Port | Use |\n| --- | --- | --- |\n{ROWS}",
        "# Index\n\nbackup, 8, 12\n\nports, 20\n\nrestoring a backup, 12\n\nupgrade, 16",
    ]
)
manual = Library.from_texts({"Manual": MANUAL})


def test_contents_and_index_pages_are_found_only_when_asked_for():
    assert {hit.headings[-1] for hit in manual.search("restoring a backup")} == {TOPICS[2]}
    assert manual.search("table of contents")[0].headings[-1] == "Contents"


def test_a_price_list_is_not_taken_for_contents():
    rows = "| Huge | 9 |\n| Small | 3 |\n| Mid | 5 |\n| Big | 8 |"
    prices = f"# Index\n\n| Size | Price |\n| --- | --- |\n{rows}"
    assert Library.from_texts({"Cups": prices}).search("small")


def test_a_hit_can_bring_its_whole_table_once():
    assert "port3 " not in manual.search("port69")[0].text
    (whole,) = manual.search("port3 port69", whole=True)
    assert whole.text == MANUAL[MANUAL.index("## Ports") : MANUAL.index("\n\n# Index")]
    first, last = map(int, whole.location.removeprefix("lines ").split("-"))
    assert MANUAL.split("\n")[first - 1 : last] == whole.text.split("\n")


def test_a_word_counts_for_more_in_a_heading():
    text = "# Notes\n\nSee limits for limits.\n\n# Limits\n\nA file may have ten thousand lines."
    assert Library.from_texts({"a": text}).search("limits")[0].headings[-1] == "Limits"


def test_a_document_can_be_outlined_and_read_by_section_or_page():
    outline = [(entry["heading"], entry["level"]) for entry in manual.outline("Manual")]
    assert outline == [*((topic, 1) for topic in TOPICS), ("Ports", 2)]
    assert [p.headings[-1] for p in manual.read("Manual", section="removing")] == [
        "Removing",
        "Ports",
    ]
    assert manual.read("Manual", section="Billing") == []
    pages = [Document(text, metadata={"source": "a.pdf", "page": n}) for n, text in enumerate("XY")]
    assert [p.text for p in Library.from_documents(pages).read("a.pdf", page=2)] == ["Y"]
    with pytest.raises(ValueError, match="No document in the library matches"):
        manual.outline("Guide")


def test_a_web_page_loses_its_menus_and_keeps_terms_with_their_definitions(tmp_path):
    long = "Sets how many clients may connect at once. " * 3 + "The default is 100."
    (tmp_path / "a.html").write_text(
        '<div class="navheader"><a href="b.html">Next: clients</a></div>'
        f"<dl><dt>port</dt><dd>5432</dd><dt>-c<br>--clients</dt><dd><p>{long}</p></dd></dl>"
    )
    text = Library(tmp_path).documents()[0]["text"]
    assert text == f"port: 5432\n\n###### -c, --clients\n\n{long}"


class Shortest(BaseDocumentCompressor):
    """Keeps the two shortest passages, and rewrites them as some compressors do."""

    def compress_documents(self, documents, query, callbacks=None):
        kept = sorted(documents, key=lambda document: len(document.page_content))[:2]
        return [Document("Rewritten.", metadata=document.metadata) for document in kept]


def test_a_reranker_orders_and_drops_passages_but_cannot_change_them():
    texts = {
        "a": "Tea, tea and more tea, all day long.",
        "b": "Tea is hot.",
        "c": "Tea is at four.",
    }
    assert Library.from_texts(texts).search("tea")[0].source == "a"
    found = Library.from_texts(texts, reranker=Shortest()).search("tea")
    assert [passage.text for passage in found] == [texts["b"], texts["c"]]
    with pytest.raises(TypeError, match="BaseDocumentCompressor"):
        Library.from_texts(texts, reranker=len)
