import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from rolegraph import graphs
from rolegraph.advice import estimate
from rolegraph.nodes import Agent
from rolegraph.runs import Runs

from provider import Says, cooperative, prompt_of

writer, editor = Agent("writer", "Write."), Agent("editor", "Check.")


def metered(words):
    """An endpoint whose text replies have that many words, and which counts tokens truly."""

    def reply(request):
        text = cooperative(request) if "response_format" in request else "tea " * words
        return Says(text, usage=(len(prompt_of(request)) // 4, len(text) // 4))

    return reply


def spent(run):
    usage = run["usage"]
    tokens = usage["input_tokens"] + usage["output_tokens"]
    return {"calls": usage["calls"], "tokens": tokens, "cost": usage["cost"]}


@pytest.mark.parametrize(
    "team",
    [
        writer,
        graphs.pipeline(writer, editor),
        graphs.parallel(writer, editor, combine=Agent("chair", "Join.")),
        graphs.vote(writer, samples=5),
        graphs.map_reduce(writer, editor),
    ],
)
def test_typical_figures_are_near_a_typical_run_and_make_no_store(provider, team):
    given = {"task": "Describe our tea.", "items": ["green", "black", "white"]}
    found = estimate(team, given)
    assert (found["likely_from"], found["stored_runs"]) == ("typical figures", 0)
    assert (provider.requests, Path(os.environ["ROLEGRAPH_HOME"]).exists()) == ([], False)
    provider.script(metered(300))
    assert found["likely"] == pytest.approx(spent(team.invoke(given)), rel=0.4)


def test_stored_runs_of_the_same_team_replace_them(provider):
    provider.script(metered(900))
    team = graphs.review_loop(writer, editor)
    run = Runs().start(team, {"task": "Go."})
    found = estimate(team, "Go.")
    assert (found["likely_from"], found["stored_runs"], len(provider.requests)) == (
        "stored runs",
        1,
        2,
    )
    assert found["likely"] == pytest.approx(spent(run))
    assert estimate(graphs.pipeline(writer, editor), "Go.")["likely_from"] == "typical figures"


@pytest.mark.parametrize(
    ("given", "context"),
    [
        ({"task": "Go.", "items": ["tea"] * 30}, {}),
        ({"task": "Go on. " * 2_000, "items": ["tea"] * 3}, {}),
        ({"task": "Go.", "items": ["tea"] * 3}, {"model": "gpt-5"}),
    ],
)
def test_stored_runs_are_adjusted_for_the_input_and_the_price(provider, tmp_path, given, context):
    provider.script(metered(40))
    team, runs = graphs.map_reduce(writer), Runs(tmp_path / "runs.sqlite")
    runs.start(team, {"task": "Go.", "items": ["tea"] * 3})
    found = estimate(team, given, context, store=runs)
    assert found["likely"] == pytest.approx(spent(team.invoke(given, context=context)), rel=0.05)


def test_runs_that_were_cut_short_or_used_another_model_are_passed_over(provider):
    team, runs = graphs.pipeline(writer, editor), Runs()
    provider.script(metered(900))
    runs.start(team, {"task": "Go."}, context={"model": "gpt-5"})
    runs.start(team, {"task": "Go."}, context={"max_calls": 1})
    provider.script(metered(20))
    run = runs.start(team, {"task": "Go."})
    found = estimate(team, "Go.")
    assert (found["stored_runs"], found["likely"]["tokens"]) == (1, spent(run)["tokens"])


def test_a_file_that_is_no_store_is_left_as_it_is(tmp_path):
    (tmp_path / "notes").write_text("Not a database.")
    with closing(sqlite3.connect(tmp_path / "other")) as other:
        other.execute("CREATE TABLE theirs (a)")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for name in ("notes", "other", "absent"):
        assert estimate(writer, "Go.", store=tmp_path / name)["likely_from"] == "typical figures"
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_budget_caps_it_and_an_unknown_price_leaves_it_open():
    found = estimate(
        graphs.pipeline(writer, editor), "Go.", {"model": "llama3", "max_total_tokens": 99}
    )
    assert found["likely"] == {"calls": 2, "tokens": 99, "cost": None}
