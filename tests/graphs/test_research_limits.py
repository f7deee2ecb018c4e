"""`research` and `report` on a library that changes, and that several tenants share."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numpy as np
import pytest
from langchain_core.documents import Document
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from rolegraph.graphs import pipeline, report, research
from rolegraph.knowledge import Library, limited_to
from rolegraph.models import ScriptedModel
from rolegraph.nodes import Agent

from members import codes

ACME = {"tenant": "acme"}
QUESTION, FACT = "How long do refunds take?", "Refunds take 7 days."
APPROVAL = {"approved": True, "comment": ""}
HIDDEN = "Zebrix report 2023"


@pytest.fixture
def library():
    library = Library([], require_limit=True)
    library.add("Terms", f"# Refunds\n\n{FACT}", ACME | {"url": "https://example.com/terms"})
    topics = "".join(f"# Quagga {n}\n\nZebrix refunds take 99 days.\n\n" for n in range(30))
    library.add(HIDDEN, topics, {"tenant": "zebrix"})
    return library


def found(run):
    return [passage["source"] for passage in run["evidence"]]


def leaks(*shown):
    return [word for word in ("zebrix", "quagga", "99 days") if word in str(shown).lower()]


@pytest.mark.parametrize("pattern", [research, report])
def test_an_empty_library_has_no_evidence_until_something_is_added(call, pattern):
    library = Library([])
    team = pattern(library)
    run = call(team, QUESTION)
    assert (run["status"], set(codes(run)), run["evidence"]) == ("failed", {"no_evidence"}, [])
    library.add("Terms", FACT, {"id": 7})
    run = call(team, QUESTION)
    assert FACT in run["result"]
    assert [passage["metadata"] for passage in run["evidence"]] == [{"id": 7}]


@pytest.mark.parametrize("pattern", [research, report])
@pytest.mark.parametrize("task", [QUESTION, "Summarise these documents"])
@pytest.mark.parametrize("way", ["keyword", "input", "setting", "block"])
def test_each_way_to_set_a_limit_holds(call, library, pattern, task, way):
    team = pattern(library, where=ACME if way == "keyword" else None)
    given = {"task": task} | ({"where": ACME} if way == "input" else {})
    context = {"document_limit": {"where": ACME}} if way == "setting" else {}
    with limited_to(where=ACME) if way == "block" else nullcontext():
        run = call(team, given, **context)
    assert (run["status"], found(run), leaks(run)) == ("success", ["Terms"], [])
    assert run["evidence"][0]["metadata"]["url"] == "https://example.com/terms"


def test_a_planner_can_neither_see_nor_open_a_hidden_document(call, library):
    actions = ["outline", "search", "section", "page"]
    lookups = [{"document": HIDDEN, "action": action, "target": "1"} for action in actions]
    plans = [{"queries": ["refunds"], "lookups": lookups}, {"queries": []}]
    model = ScriptedModel({"planner": plans, "writer": [f"{FACT} [1]"], "reviewer": [APPROVAL]})
    run = call(research(library, where=ACME), QUESTION, model=model)
    assert found(run) == ["Terms"]
    assert leaks(model.requests[0].text) == []
    assert leaks(run, [request.text for request in model.requests]) == ["zebrix"]  # Its own words.


def test_the_input_cannot_widen_where_or_confirm_a_hidden_name(library):
    run = research(library, where=ACME).invoke({"task": QUESTION, "where": {"tenant": "zebrix"}})
    assert (codes(run), run["evidence"]) == (["no_evidence"], [])
    context = {"document_limit": {"where": ACME}}
    for name in (HIDDEN, "Absent"):
        with pytest.raises(ValueError, match=f"No document matches '{name}'"):
            research(library).invoke({"task": QUESTION, "sources": [name]}, context=context)


@pytest.mark.parametrize("limit", [{"where": ACME}, {"sources": ["Terms"]}])
@pytest.mark.parametrize("is_stored", [True, False])
def test_the_keywords_hold_for_custom_roles_and_their_tools(
    call, library, thread, limit, is_stored
):
    seen = []

    def look(query: str) -> str:
        """Search everything."""
        seen.append([document["source"] for document in library.documents()])
        return query

    def after(answer):
        with pytest.raises(PermissionError):
            library.documents()
        return answer

    asks = AIMessage("", tool_calls=[{"name": "look", "args": {"query": "x"}, "id": "1"}])
    model = ScriptedModel({"author": [asks, f"{FACT} [1]"], "reviewer": [APPROVAL]})
    planner, writer = pipeline(look, lambda task: [task]), Agent("author", "Write.", tools=[look])
    answering = research(library, planner=planner, writer=writer, **limit)
    team = pipeline(answering, after, checkpointer=InMemorySaver() if is_stored else None)
    run = call(team, QUESTION, thread if is_stored else None, model=model)
    assert (run["status"], seen) == ("success", [["Terms"], ["Terms"]])


@pytest.mark.parametrize("name", ["leave", "leave.md", "hr", "hr/"])
def test_a_runs_sources_can_be_short_names(tmp_path, name):
    for file in ("docs/staff/hr/leave.md", "docs/it.md"):
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text(FACT)
    library = Library(tmp_path / "docs")
    by_input = research(library).invoke({"task": QUESTION, "sources": [name]})
    by_keyword = research(library, sources=[name]).invoke({"task": QUESTION})
    assert found(by_input) == found(by_keyword) == [str(tmp_path / "docs/staff/hr/leave.md")]


def test_runs_go_on_while_their_documents_come_and_go(library):
    teams = [pattern(library, where=ACME) for pattern in (research, report)]
    with ThreadPoolExecutor(4) as pool:
        runs = [pool.submit(teams[n % 2].invoke, {"task": QUESTION}) for n in range(16)]
        while not all(run.done() for run in runs):
            library.add("Acme report 2022", "# Refunds\n\nRefunds take a form.", ACME)
            library.remove("Acme report 2022")
            library.add("Acme report 2023", "# Refunds\n\nRefunds take a receipt.", ACME)
            with limited_to(where=ACME):
                library.search("refunds")
            library.remove("Acme report 2023")
    assert all("error" not in codes(run.result()) and not leaks(run.result()) for run in runs)


def test_a_retrievers_metadata_reaches_the_evidence_as_data(call):
    def store(query):
        metadata = {"url": "https://example.com/a", "page": 0, "score": np.float32(len(query))}
        return [Document(FACT, id="a1", metadata=metadata | {"client": object()})]

    def function(query):
        return [{"source": "b", "text": "Refunds are rare.", "id": 2, "metadata": {"page": 4}}]

    team = research([RunnableLambda(store), function], planner=lambda _: ["refunds", "days"])
    assert json.loads(json.dumps([p["metadata"] for p in call(team, QUESTION)["evidence"]])) == [
        {"id": "a1", "url": "https://example.com/a", "page": 0, "score": 7.0},
        {"id": 2, "page": 4},
    ]


@pytest.mark.parametrize("kind", ["function", "langchain"])
def test_where_drops_the_passages_of_another_retriever_that_do_not_match(call, kind):
    def store(query):
        return [
            Document("Zebrix refunds take 99 days.", metadata={"source": "z", "tenant": "z"}),
            Document("Quagga refunds take a year.", metadata={"source": "unlabelled"}),
            Document(FACT, metadata={"source": "Terms", **ACME}),
        ]

    team = research(store if kind == "function" else RunnableLambda(store))
    run = call(team, {"task": QUESTION, "where": ACME})
    assert (found(run), leaks(run)) == (["Terms"], [])


def test_the_keywords_hold_for_the_role_that_a_run_resumes_in(call, library, thread):
    def planner(question):
        return [interrupt("Search for?"), *(one["source"] for one in library.documents())]

    team = research(library, planner=planner, where=ACME, checkpointer=InMemorySaver())
    call(team, QUESTION, thread)
    assert call(team, Command(resume="refunds"), thread)["plan"] == ["refunds", "Terms"]
