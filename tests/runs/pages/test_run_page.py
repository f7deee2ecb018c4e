"""`rolegraph show --html`, and the same view in a notebook, in a real browser."""

from playwright.sync_api import expect

from rolegraph.graphs import map_reduce, pipeline, review_loop, vote
from rolegraph.runs import Runs, RunView

from command import rolegraph
from members import broken, says

HOSTILE = "<script>document.title='owned'</script>"


def team():
    writer = says("writer", "A revolutionary export.", f"A plain export. {HOSTILE}")
    editor = says('edi"tor<b>', {"score": 3, "comment": "No hype."}, {"score": 9})
    voters = [says("a", "Red"), pipeline(says("inner", "Blue"), name="b"), broken()]
    return pipeline(review_loop(writer, editor, name="drafting"), vote(*voters, name="title"))


def section(page, name):
    return page.locator("section").filter(has=page.get_by_role("heading", name=name, exact=True))


def test_the_page_of_a_kept_run(opened, tmp_path):
    Runs().start(team(), {"task": HOSTILE}, id="job")
    assert rolegraph("show", "job", "--html", tmp_path / "run.html").returncode == 0
    page = opened(tmp_path / "run.html")
    assert page.locator("script").count() == 0
    assert page.get_by_alt_text("The graph").evaluate("picture => picture.naturalHeight") > 300
    expect(section(page, "Graph")).to_contain_text("drafting/writer → drafting/edi")
    expect(section(page, "Open issues")).to_contain_text("no_consensus")
    expect(section(page, "Drafts").locator("del")).to_have_text(["revolutionary"])
    expect(section(page, "Drafts")).to_contain_text("No hype.")
    expect(section(page, "Votes").locator("tr")).to_have_text(
        ["AnswerBallotsVoters", "Red1a", "Blue1b", "(abstained)1broken"]
    )
    expect(section(page, "Spending")).to_contain_text("drafting/writer")

    step = page.locator("details").first
    expect(step.get_by_text("A revolutionary export.")).to_be_hidden()
    step.locator("summary").click()
    expect(step.get_by_text("A revolutionary export.")).to_be_visible()
    expect(step.get_by_text(HOSTILE)).to_be_visible()


def test_a_notebook_shows_the_same_and_a_long_run_keeps_its_failures(opened, tmp_path):
    graph = map_reduce(lambda n: 1 / (n - 1_099))
    view = RunView(graph.invoke({"task": "Go.", "items": range(1_100)}), graph)
    (tmp_path / "cell.html").write_text(view._repr_html_(), "utf-8")
    frame = opened(tmp_path / "cell.html").frame_locator("iframe")
    expect(frame.locator("details")).to_have_count(1_000)
    expect(frame.locator(".lane .failed")).to_have_count(1)
