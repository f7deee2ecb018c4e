"""A run's output in a notebook, where it is a view, and everywhere else, where it is a dict."""

import copy
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypedDict

import yaml
from IPython.core.formatters import DisplayFormatter
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from playwright.sync_api import expect

from rolegraph.graphs import pipeline, research
from rolegraph.knowledge import Library
from rolegraph.nodes import Person

SHOP = Library.from_texts({"Shop": "Tea is served at four. Cake costs 3 euros."})


def html_of(output):
    return DisplayFormatter().format(output)[0]["text/html"]


def shout(text):
    return f"<b>{text.upper()}</b>"


def test_two_answers_share_a_notebook_without_touching_it_or_each_other(opened, tmp_path):
    questions = ("When is tea served?", "What does cake cost?")
    views = map(html_of, research(SHOP).batch([{"task": question} for question in questions]))
    (tmp_path / "book.html").write_text(f"<meta charset=utf-8><h1>Notes</h1>{''.join(views)}")
    page = opened(tmp_path / "book.html")
    assert page.locator("h1").evaluate("h => getComputedStyle(h).fontSize") == "32px"
    first, second = (page.locator("iframe").nth(at).content_frame for at in (0, 1))
    expect(second.get_by_role("heading", level=1)).to_have_text("What does cake cost?")
    second.locator(".sentence", has_text="Cake").locator(".citation").click()
    expect(second.get_by_role("dialog").locator("mark")).to_have_text("Cake costs 3 euros.")
    expect(first.get_by_role("dialog")).to_have_count(0)


def test_any_other_output_shows_its_result_issues_and_steps(opened, tmp_path):
    def broken(text):
        raise OSError("<i>No disk</i>")

    runs = [pipeline(*stages).invoke({"task": "hi"}) for stages in ([shout], [shout, broken])]
    (tmp_path / "book.html").write_text(f"<meta charset=utf-8>{''.join(map(html_of, runs))}")
    page = opened(tmp_path / "book.html")
    for words in ("✓ success", "<b>HI</b>", "<i>No disk</i>"):
        expect(page.get_by_text(words).first).to_be_visible()
    expect(page.locator("i, style, [id]")).to_have_count(0)
    page.get_by_text("Steps: 1").click()
    expect(page.get_by_role("cell", name="shout").first).to_be_visible()


def test_a_paused_run_shows_its_question(call, thread):
    team = pipeline(shout, Person("editor"), checkpointer=InMemorySaver())
    with ThreadPoolExecutor() as pool:  # The browser's event loop has this thread.
        run = pool.submit(call, team, "is it fit to send?", thread).result()
    asked = html_of(run).partition("Waiting for")[2]
    assert "IS IT FIT TO SEND?" in asked.partition("</table>")[0]


def test_it_is_stored_and_compared_as_a_plain_dict():
    run = research(SHOP).invoke({"task": "When is tea served?"})
    plain = dict(run)
    assert run == plain == json.loads(json.dumps(run)) == yaml.safe_load(yaml.safe_dump(run))
    assert (repr(run), yaml.dump(run)) == (repr(plain), yaml.dump(plain))
    assert copy.deepcopy(run) == pickle.loads(pickle.dumps(run)) == plain
    assert b"rolegraph" not in pickle.dumps(run)


def test_a_users_graph_takes_it_as_an_update_and_checkpoints_it(thread):
    class State(TypedDict):
        task: str
        result: str
        run: Any

    team = pipeline(shout)
    builder = StateGraph(State).add_sequence(
        [
            ("update", lambda state: team.invoke({"task": state["task"]})),
            ("keep", lambda state: {"run": team.invoke({"task": state["task"]})}),
        ]
    )
    graph = builder.add_edge(START, "update").compile(checkpointer=InMemorySaver())
    graph.invoke({"task": "hi"}, thread)
    stored = graph.get_state(thread).values
    assert stored["result"] == stored["run"]["result"] == "<b>HI</b>"
    assert type(stored["run"]) is dict
