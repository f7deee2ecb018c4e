import json
import os
import pty

from command import ROOT, rolegraph
from provider import cooperative


def test_estimate():
    done = rolegraph(
        "estimate", "examples/patterns.py:review_loop", "Go.", "--model", "gpt-5-mini", cwd=ROOT
    )
    assert "calls   2 to 6, likely 3" in done.stdout
    assert "No request is repeated" in done.stdout
    assert "typical figures" in done.stdout


def test_estimate_reads_the_runs_in_a_store(provider, tmp_path):
    provider.script(cooperative)
    words = ["examples/patterns.py:review_loop", "Go.", "--store", tmp_path / "mine.sqlite"]
    rolegraph("run", *words, cwd=ROOT)
    said = rolegraph("estimate", *words, cwd=ROOT).stdout
    assert "calls   2 to 6, likely 2" in said
    assert "1 stored run of" in said


def test_recommend_from_flags_and_at_a_terminal():
    assert (
        json.loads(rolegraph("recommend", "Go.", "--steps", "known", "--json").stdout)["pattern"]
        == "pipeline"
    )
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\n\nwhat\nno\n\nvote\n")
    done = rolegraph("recommend", "Go.", stdin=terminal)
    os.close(keyboard)
    os.close(terminal)
    assert done.stdout.startswith("vote:")


def test_compare_twice_pays_once(provider, tmp_path):
    provider.script("It is 43.")
    words = [
        "compare",
        "examples/sums.jsonl",
        "examples/sums.py:voted",
        "--score",
        "examples/sums.py:last_number",
    ]
    assert (
        "voted is no better"
        in rolegraph(*words, "--chart", tmp_path / "chart.svg", cwd=ROOT).stdout
    )
    rows = json.loads(rolegraph(*words, "--json", cwd=ROOT).stdout)["rows"]
    assert ([row["quality"]["mean"] for row in rows], len(provider.requests)) == ([0.1, 0.1], 30)
    assert "voted" in (tmp_path / "chart.svg").read_text()
