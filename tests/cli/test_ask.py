"""`rolegraph ask`, as a real process."""

import json
import os

import pytest

from command import ROOT, installed, rolegraph
from provider import refuses

HANDBOOK = ROOT / "examples" / "handbook"
QUESTION = "What is the refund policy?"


def test_an_answer_with_progress_sources_and_usage():
    done = rolegraph("ask", QUESTION, HANDBOOK)
    assert done.returncode == 0
    for shown in ("7 days", "20%", "refunds.md, line", "Extractive", "0 model calls"):
        assert shown in done.stdout
    roles = [line.split()[0] for line in done.stderr.split("\n") if line]
    assert roles == ["planner", "retriever", "writer", "reviewer"]


def test_json_is_the_output_dict_alone_in_any_locale():
    done = installed("ask", "退款政策是什么？", HANDBOOK, "--json", PYTHONIOENCODING="ascii")
    output = json.loads(done.stdout)
    assert "7 天" in output["result"]
    assert set(output) == {
        *("result", "status", "issues", "trace", "usage"),
        *("plan", "evidence", "claims", "reviews", "mode", "run_id"),
    }


def test_a_question_that_the_documents_do_not_answer():
    done = rolegraph("ask", "Who painted Guernica?", HANDBOOK)
    assert done.returncode == 1
    assert "no_evidence" in done.stderr


def test_with_no_answer_the_closest_passages_are_shown_as_no_more_than_that():
    done = rolegraph("ask", "Which astronaut audits refund spaceships on Mars?", HANDBOOK)
    assert done.returncode == 1
    assert done.stdout.startswith("No answer was found. These are only the closest passages")
    assert "refunds.md, lines" in done.stdout and "7 days" in done.stdout


def test_a_partial_answer_exits_with_3(provider):
    provider.script({"queries": ["refund"]}, "Refunds take 99 days. [1]")
    done = rolegraph("ask", QUESTION, HANDBOOK, "--model", "llama3", "--max-calls", "2")
    assert done.returncode == 3
    assert "99 days. [1] [unsupported]" in done.stdout
    assert "budget" in done.stderr


@pytest.mark.parametrize(("path", "cause"), [("missing", "missing"), (".", ".md")])
def test_a_bad_path_gets_one_plain_line(tmp_path, path, cause):
    done = rolegraph("ask", QUESTION, tmp_path / path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert cause in done.stderr


def test_a_bad_key_gets_one_plain_line(provider):
    provider.script(refuses(401, f"Incorrect API key {provider.key}"))
    done = rolegraph("ask", QUESTION, HANDBOOK)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "OPENAI_API_KEY" in done.stderr
    assert provider.key not in done.stderr


@pytest.mark.parametrize("words", [(QUESTION,), (" ", "."), (QUESTION, ".", "--price", "free")])
def test_wrong_usage_exits_with_2(words):
    assert rolegraph("ask", *words).returncode == 2


def test_a_document_cannot_steer_the_terminal(tmp_path):
    (tmp_path / "refunds.md").write_text("Refunds \x1b]0;owned\x07take \x9b2J[red]7 days.", "utf-8")
    (tmp_path / "photo.jpg").write_bytes(b"\xff\xd8")
    done = rolegraph("ask", "How long do refunds take?", tmp_path)
    assert "[red]7 days" in done.stdout
    assert not set("\x1b\x07\x9b") & set(done.stdout + done.stderr)
    assert "photo.jpg" in done.stderr


def test_help_loads_neither_langgraph_nor_a_client():
    done = installed("--help", PYTHONPROFILEIMPORTTIME="1")
    assert "ask" in done.stdout
    assert "typer" in done.stderr
    assert not [name for name in ("langgraph", "langchain", "openai") if name in done.stderr]


def test_a_question_can_be_limited_to_some_files():
    assert rolegraph("ask", QUESTION, HANDBOOK, "--source", "certificates.md").returncode == 1
    assert "nothing.md" in rolegraph("ask", QUESTION, HANDBOOK, "--only", "nothing.md").stderr


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes.")
def test_the_home_folder_that_ask_makes_is_private(tmp_path):
    assert rolegraph("ask", QUESTION, HANDBOOK).returncode == 0
    assert (tmp_path / "home").stat().st_mode & 0o777 == 0o700


def test_documents_that_come_before_the_question_are_a_mistake_in_usage(tmp_path):
    done = rolegraph("ask", tmp_path, "What is the refund policy?")
    assert (done.returncode, "The question comes first" in done.stderr) == (2, True)
