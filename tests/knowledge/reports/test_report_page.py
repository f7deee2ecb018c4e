"""`rolegraph report`, and its page in a real browser."""

import json

from markdown_it import MarkdownIt
from playwright.sync_api import expect

from rolegraph.graphs import report, report_html
from rolegraph.knowledge import Library

from command import ROOT, rolegraph

HOSTILE = 'Tea is served <script>document.title="owned"</script> with <img src=x> and ![cake](x).'


def test_a_citation_opens_its_passage(opened, tmp_path):
    file = tmp_path / "report.HTML"
    done = rolegraph(
        "report", "Refunds and certificates", ROOT / "examples/handbook", "-o", file, "--json"
    )
    evidence = json.loads(done.stdout)["evidence"]
    page = opened(file)
    expect(page.get_by_text("digest of quotations")).to_be_visible()
    passage = page.locator("#source-2")
    expect(passage).to_be_hidden()
    page.get_by_role("button", name="[2]", exact=True).first.click()
    expect(passage).to_be_visible()
    assert evidence[1]["text"].splitlines()[-1] in passage.inner_text()
    assert evidence[1]["location"] in passage.inner_text()
    page.keyboard.press("Escape")
    expect(passage).to_be_hidden()


def test_doubtful_sentences_are_marked(opened, tmp_path):
    draft = (
        "Tea is served at four. [1] **Tea** costs 9 euros. [1] People drink tea then. [1]\n\n"
        "- Tea is green. [7]\n- Tea is served at four. [1]"
    )
    run = report(Library.from_texts({"Tea": "Tea is served at four."}), writer=lambda _: draft)
    (tmp_path / "page.html").write_text(report_html(run.invoke({"task": "Tea"})), "utf-8")
    page = opened(tmp_path / "page.html")
    expect(page.locator("section .unsupported")).to_have_text(
        ["Tea costs 9 euros. [1]", "Tea is green. [?]"]
    )
    expect(page.locator("section .unverified")).to_have_text(["People drink tea then. [1]"])
    assert "9" in page.locator("section .unsupported").first.get_attribute("title")


def test_a_document_stays_text(opened, tmp_path):
    run = report(Library.from_texts({"<i>Tea</i>": HOSTILE})).invoke({"task": "</title><b>Tea"})
    (tmp_path / "page.html").write_text(report_html(run), "utf-8")
    page = opened(tmp_path / "page.html")
    assert (page.title(), page.locator("script, img, i, a").count()) == ("</title><b>Tea", 0)
    assert HOSTILE in page.locator("section").first.inner_text()
    shown = MarkdownIt().render(run["result"])
    assert not [tag for tag in ("<script", "<img", "<i>", "<b>") if tag in shown]


def test_markdown_and_mistakes(tmp_path):
    handbook = ROOT / "examples" / "handbook"
    assert rolegraph("report", "退款", handbook, "-o", tmp_path / "r.md").returncode == 0
    assert (tmp_path / "r.md").read_text("utf-8").startswith("# 退款\n")
    for file in ("r.pdf", "missing/r.md", "r.md"):
        assert rolegraph("report", "退款", tmp_path / "r.md", "-o", tmp_path / file).returncode == 2
    assert rolegraph("report", "Zebras", handbook, "-o", tmp_path / "z.md").returncode == 1
    assert not (tmp_path / "z.md").exists()
