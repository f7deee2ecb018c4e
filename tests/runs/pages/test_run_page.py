"""`rolegraph show --html`, and the same view in a notebook, in a real browser."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from playwright.sync_api import expect

from rolegraph.graphs import guard, map_reduce, pipeline, research, review_loop, vote
from rolegraph.knowledge import Library
from rolegraph.models import ModelError
from rolegraph.nodes import Agent, Person
from rolegraph.runs import Runs, RunView

from command import ROOT, rolegraph
from members import broken, says
from provider import calls, refuses

HOSTILE = "<script>document.title='owned'</script>"


def team():
    writer = says("writer", "A revolutionary export.", f"A plain export. {HOSTILE}")
    editor = says('edi"tor<b>', {"score": 3, "comment": "No hype."}, {"score": 9})
    voters = [says("a", "Red"), pipeline(says("inner", "Blue"), name="b"), broken()]
    return pipeline(review_loop(writer, editor, name="drafting"), vote(*voters, name="title"))


def section(page, name):
    return page.locator("section").filter(has=page.get_by_role("heading", name=name, exact=True))


def facts(page):
    return dict(
        zip(*(page.locator(f".facts {tag}").all_inner_texts() for tag in ("dt", "dd")), strict=True)
    )


@pytest.fixture
def shown(opened, tmp_path):
    def shown(view):
        (tmp_path / "run.html").write_text(view.html(), "utf-8")
        return opened(tmp_path / "run.html")

    return shown


def test_the_page_of_a_kept_run(opened, tmp_path):
    Runs().start(team(), {"task": HOSTILE}, id="job")
    assert rolegraph("show", "job", "--html", tmp_path / "run.html").returncode == 0
    page = opened(tmp_path / "run.html")
    assert page.locator("script").count() == 0
    expect(page.locator("h1")).to_contain_text(HOSTILE)
    expect(page.locator("h2")).to_have_text(
        ["Result", "Open issues", "What happened", "Drafts", "Votes", "Graph"]
    )
    expect(section(page, "What happened").locator("summary").first).to_be_in_viewport()
    assert facts(page).items() >= {"Status": "partial", "Open issues": "2", "Steps": "7"}.items()
    expect(section(page, "Open issues")).to_contain_text("no_consensus")
    expect(section(page, "Drafts").locator("del")).to_have_text(["revolutionary"])
    expect(section(page, "Drafts")).to_contain_text("No hype.")
    expect(section(page, "Votes").locator("tr")).to_have_text(
        ["AnswerBallotsVoters", "Red1a", "Blue1b", "(abstained)1broken"]
    )


def test_a_keyboard_opens_a_step_and_the_drawing(shown):
    graph = team()
    page = shown(RunView(graph.invoke({"task": HOSTILE}), graph))
    given, drawing = page.locator(".step").first.get_by_text(HOSTILE), page.get_by_alt_text("graph")
    expect(given).to_be_hidden()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(given).to_be_visible()
    expect(drawing).to_be_hidden()
    page.get_by_text("Show the drawing").press("Enter")
    assert drawing.bounding_box()["height"] > 300


def test_it_fits_a_phone_and_prints_its_drawing(shown):
    graph = pipeline(team(), says("a_member_with_a_long_name_" * 3, {"url": "x" * 300}))
    page = shown(RunView(graph.invoke({"task": "Go."}), graph, task="y" * 900))
    page.set_viewport_size({"width": 360, "height": 740})
    for summary in page.locator(".step > summary").all():
        summary.click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.get_by_text("y" * 900)).to_be_attached()
    height = "drawing => drawing.offsetHeight"
    assert page.locator(".drawing").evaluate(height) < 100
    page.emulate_media(media="print")
    assert page.locator(".drawing").evaluate(height) > 300


def test_a_result_is_drawn_from_its_markdown_but_loads_nothing(shown):
    text = f"| A | B |\n|---|---|\n| 1 | **2** |\n\n![x](http://127.0.0.1/x.png) {HOSTILE}"
    result = section(
        shown(RunView(pipeline(says("writer", text)).invoke({"task": "Go."}))), "Result"
    )
    expect(result.locator("td strong")).to_have_text("2")
    expect(result).to_contain_text(HOSTILE)
    expect(result.locator("img, a, script")).to_have_count(0)


def test_a_cited_result_opens_its_passage_and_the_page_follows_its_language(shown):
    task = "退款需要多久？"
    run = research(Library([ROOT / "examples/handbook/zh"])).invoke({"task": task})
    page = shown(RunView(run, task=task))
    expect(page.locator("html")).to_have_attribute("lang", "zh")
    expect(page.locator("h1")).to_have_text([task])
    expect(page.locator("main")).to_have_count(1)
    assert facts(page)["状态"] == "成功"
    expect(section(page, "运行过程")).to_contain_text("找到")
    page.get_by_role("button", name="[1]").first.click()
    expect(page.locator(":popover-open")).to_contain_text("退款政策.md")


def test_other_claims_and_evidence_are_not_taken_for_citations(shown):
    run = pipeline(says("clerk", "Paid.")).invoke({"task": "Go."})
    page = shown(RunView(run | {"claims": ["C-17"], "evidence": ["photo.jpg"]}))
    expect(section(page, "Result")).to_contain_text("Paid.")


@pytest.mark.parametrize("is_stored", [True, False])
def test_a_paused_run_shows_its_question(shown, thread, is_stored):
    members = says("writer", "Fridays are free."), Person("editor")
    if is_stored:
        Runs().start(review_loop(*members), {"task": "Go."}, id="memo")
        run = Runs().output("memo")
    else:
        run = review_loop(*members, checkpointer=InMemorySaver()).invoke({"task": "Go."}, thread)
    waiting = section(shown(RunView(run, id="memo")), "Waiting for a person")
    expect(waiting).to_contain_text("Fridays are free.")
    expect(waiting).to_contain_text("rolegraph resume memo --answer")


def test_a_run_that_stopped_says_why_and_keeps_its_steps_and_cost(shown, provider):
    provider.script("Draft.", refuses(401, "Wrong key"))
    with pytest.raises(ModelError):
        Runs().start(pipeline(Agent("one", "A."), Agent("two", "B.")), {"task": "Go."}, id="job")
    page = shown(Runs().view("job"))
    assert facts(page).items() >= {"Status": "stopped", "Cost": "$0.00001"}.items()
    expect(section(page, "Open issues")).to_contain_text("Wrong key")
    expect(page.locator(".step b")).to_have_text(["one"])
    expect(section(page, "Spending").locator("td:first-child")).to_have_text(
        ["one", "The whole run"]
    )


def test_a_step_has_each_request_and_reply(shown, provider):
    def stock(item: str) -> int:
        """Count an item."""
        return 12

    provider.script(calls(("stock", {"item": "lamp"})), "Twelve lamps.")
    keeper = Agent("keeper", f"Count things. {HOSTILE}", tools=[stock])
    page = shown(RunView(keeper.invoke({"task": "Lamps?"}, context={"trace_prompts": True})))
    page.locator(".step > summary").first.click()
    page.get_by_text("Request 2").click()
    request = page.locator(".fold[open]")
    expect(request.locator("h3")).to_have_text(["system", "user", "assistant", "tool", "Reply"])
    for text in (HOSTILE, '"lamp"', "Twelve lamps."):
        expect(request.get_by_text(text)).to_be_visible()


def test_what_a_guard_withheld_is_marked_and_absent(shown):
    loop = review_loop(says("writer", "The code is swordfish."), says("editor", {"score": 9}))
    graph = guard(loop, after=lambda text: text.replace("swordfish", "[CODE]"))
    page = shown(RunView(graph.invoke({"task": "Go."}), graph))
    expect(page.locator(".preview")).to_contain_text(["The code is [CODE].", "Withheld by a guard"])
    assert "swordfish" not in page.content()


def test_a_notebook_shows_the_same_and_a_long_run_keeps_its_failures_in_sight(opened, tmp_path):
    graph = map_reduce(lambda n: 1 / (n - 1_099))
    view = RunView(graph.invoke({"task": "Go.", "items": range(1_100)}), graph)
    (tmp_path / "cell.html").write_text(view._repr_html_(), "utf-8")
    frame = opened(tmp_path / "cell.html").frame_locator("iframe")
    expect(frame.locator(".step")).to_have_count(1_000)
    expect(frame.locator(".step:visible")).to_contain_text(["ZeroDivisionError"])
    expect(frame.locator(".step:visible")).to_have_count(1)
    expect(frame.get_by_text("100 more steps are left out")).to_be_visible()
    frame.get_by_text("999 steps").click()
    expect(frame.locator(".step").first).to_be_visible()
