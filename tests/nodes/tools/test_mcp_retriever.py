"""A search tool of a real MCP server process, as a retriever of `research`."""

import sys
from pathlib import Path

import pytest

from rolegraph.graphs import research
from rolegraph.knowledge import Library
from rolegraph.nodes import MCPServer
from rolegraph.runs import Runs

CAKE = "What does cake cost?"
FORMS = ["structured", "nested", "one_block_each", "labelled"]


@pytest.fixture(scope="module")
def server():
    with MCPServer(sys.executable, Path(__file__).with_name("search_server.py")) as started:
        yield started


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_reply_gives_the_same_passages(server, form):
    retriever = server.retriever(form)
    found = [
        (d.metadata["title"], d.metadata["source"], d.page_content) for d in retriever.invoke("x")
    ]
    assert found == [
        ("Tea", "https://example.com/tea", "Tea is served at four.\nNote: it is hot."),
        ("Cake", "https://example.com/cake", "Cake costs 5 euros."),
    ]
    assert retriever.invoke("zebras") == []


def test_a_citation_carries_the_url(server, call):
    run = call(research(server.retriever("nested")), CAKE)
    [claim] = run["claims"]
    assert (run["status"], claim["claim"]) == ("success", "Cake costs 5 euros.")
    assert run["evidence"][claim["cites"][0] - 1]["metadata"]["url"] == "https://example.com/cake"


def test_a_stored_run_can_search(server):
    assert (
        "5 euros" in Runs().start(research(server.retriever("labelled")), {"task": CAKE})["result"]
    )


def test_arguments_are_sent_with_every_query(server):
    assert len(server.retriever("structured", {"count": 1}).invoke("x")) == 1


def test_an_unusual_reply_asks_for_a_parser(server):
    site = {"site": "https://example.org"}
    with pytest.raises(ValueError, match=r"Pass parse=.*cake =>"):
        server.retriever("unusual", site).invoke("x")

    def parse(text):
        return [dict(zip(("url", "text"), text.split(" => "), strict=True))]

    [found] = server.retriever("unusual", site, parse=parse).invoke("x")
    assert found.metadata["url"] == "https://example.org/cake"


def test_a_search_that_fails_leaves_the_library_to_answer(server, call):
    library = Library.from_texts({"Menu": "Cake costs 4 euros."})
    run = call(research([library, server.retriever("refusing")]), CAKE)
    assert (run["status"], run["result"]) == ("partial", "Cake costs 4 euros. [1]")
    assert "Out of credit." in run["issues"][0]["message"]


def test_a_limit_lets_through_only_results_that_are_marked_for_it(server, call):
    limit = {"where": {"tenant": ["north", "public"]}}
    assert (
        call(research(server.retriever("labelled")), CAKE, document_limit=limit)["evidence"] == []
    )
    public = server.retriever("labelled", metadata={"tenant": "public"})
    assert "5 euros" in call(research(public), CAKE, document_limit=limit)["result"]


def test_mistakes_name_their_cure(server):
    with pytest.raises(ValueError, match="those left are: query, site"):
        server.retriever("unusual")
    with pytest.raises(ValueError, match="takes query, count, and not 'limit'"):
        server.retriever("structured", {"limit": 3})
    for wrong in (server, server["structured"]):
        with pytest.raises(TypeError, match=r"server\.retriever"):
            research(wrong)
