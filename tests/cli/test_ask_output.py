"""`rolegraph ask -o`, as a real process."""

import json

import docx
import pytest
from playwright.sync_api import expect

from command import ROOT, rolegraph
from provider import refuses

HANDBOOK = ROOT / "examples" / "handbook"
QUESTION = "What is the refund policy?"


def test_the_answer_is_printed_and_written_in_each_format(tmp_path):
    for name in ("a.HTML", "a.md"):
        done = rolegraph("ask", QUESTION, HANDBOOK, "-o", name, cwd=tmp_path)
        assert (done.returncode, "7 days" in done.stdout, "Wrote" in done.stderr) == (0, True, True)
    assert f"<title>{QUESTION}</title>" in (tmp_path / "a.HTML").read_text("utf-8")
    markdown = (tmp_path / "a.md").read_text("utf-8")
    assert markdown.startswith(f"# {QUESTION}\n") and "7 days" in markdown
    assert f"- [1] {HANDBOOK / 'en' / 'refunds.md'}, line" in markdown
    done = rolegraph("ask", QUESTION, HANDBOOK, "-o", tmp_path / "a.docx", "--json")
    assert json.loads(done.stdout)["status"] == "success"
    assert docx.Document(tmp_path / "a.docx").paragraphs[0].text == QUESTION


def test_a_report_as_a_word_file(tmp_path):
    assert rolegraph("report", "Refunds", HANDBOOK, "-o", tmp_path / "r.docx").returncode == 0
    assert "7 days" in "".join(p.text for p in docx.Document(tmp_path / "r.docx").paragraphs)


def test_a_resumed_run_writes_the_page_where_it_was_asked_for(provider, opened, tmp_path):
    (first := tmp_path / "first").mkdir()
    (first / "terms.md").write_text("You can ask for a refund within 7 days of purchase.")
    provider.script({"queries": ["refund"]}, refuses(402, "No credit."))
    done = rolegraph("ask", QUESTION, "terms.md", "-o", "a.html", "--id", "q", cwd=first)
    assert (done.returncode, (first / "a.html").exists()) == (1, False)
    provider.script("The refund period is 7 days. [1]", {"approved": True})
    assert rolegraph("resume", "q", cwd=tmp_path).returncode == 0
    page = opened(first / "a.html")
    expect(page.get_by_role("heading", level=1)).to_have_text(QUESTION)
    page.get_by_role("button", name="The reviewer finds").click()
    expect(page.get_by_role("link")).to_have_attribute("href", (first / "terms.md").as_uri())


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("a.pdf", "ends in"),
        ("folder.html", "ends in"),
        ("missing/a.html", "no folder"),
        ("docs/terms.md", "overwrite"),
    ],
)
def test_a_bad_path_is_refused_before_any_request(provider, tmp_path, file, words):
    for folder in ("docs", "folder.html"):
        (tmp_path / folder).mkdir()
    (tmp_path / "docs" / "terms.md").write_text("Refunds take 7 days.")
    done = rolegraph("ask", QUESTION, "docs", "-o", file, cwd=tmp_path, COLUMNS="200")
    assert (done.returncode, words in done.stderr, provider.requests) == (2, True, [])


def test_with_no_answer_only_a_page_is_written(tmp_path):
    question = "Which astronaut audits refund spaceships on Mars?"
    assert rolegraph("ask", question, HANDBOOK, "-o", tmp_path / "a.html").returncode == 1
    assert "No answer was found" in (tmp_path / "a.html").read_text("utf-8")
    done = rolegraph("ask", question, HANDBOOK, "-o", tmp_path / "a.md")
    assert "was not written" in done.stderr and not (tmp_path / "a.md").exists()
