import pytest

from rolegraph.graphs import pipeline
from rolegraph.nodes import Agent, Stage

from members import broken, codes, members, says
from provider import Says, prompt_of

NO = {"approved": False, "comment": "Needs figures."}


def test_each_stage_gets_the_result_before_it_and_all_can_be_read(call):
    async def count(words):
        return len(words)

    run = call(pipeline(str.split, count), "one two three")
    assert (run["result"], run["results"]) == (3, {"split": ["one", "two", "three"], "count": 3})
    assert [step["path"] for step in run["trace"]] == [["pipeline"]] * 2


def test_agents_see_the_task_its_images_and_the_stages_they_are_given(provider):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    inner = pipeline(Agent("inner", "Go on."))
    last = Stage(Agent("last", "Finish."), sees=["a"])
    team = pipeline(says("a", "Apples."), says("b", "Beans."), inner, last)
    team.invoke({"task": [{"type": "text", "text": "The task."}, image]})
    nested, final = map(prompt_of, provider.requests)
    assert all(part in nested for part in ("The task.", "AAAA", "Beans."))
    assert "Apples." not in nested
    assert all(part in final for part in ("The task.", "AAAA", "Apples.", "Hello."))


def test_no_later_stage_sees_a_bad_reply(provider, call):
    provider.script(Says("", "length"))
    last = says("last", "Done.")
    run = call(pipeline(says("first", "Notes."), Agent("writer", "Write."), last))
    assert (run["status"], run["result"], codes(run)) == ("failed", None, ["empty_reply"])
    assert (run["results"], last.given) == ({"first": "Notes."}, [])


def test_a_pipeline_that_runs_out_of_budget_keeps_its_finished_stages(provider, call):
    run = call(pipeline(*(Agent(name, "Write.") for name in "abc")), max_calls=2)
    assert (run["status"], codes(run), list(run["results"])) == ("failed", ["budget"], ["a", "b"])


def test_a_gate_sends_the_work_back_to_an_earlier_stage(call):
    notes, writer = says("notes", "Thin.", "Rich."), says("writer", "Draft 1.", "Draft 2.")
    gated = Stage(writer, gate=says("gate", NO, {"score": 8}), back_to="notes")
    run = call(pipeline(notes, gated, str.upper), "Topic.")
    assert (run["status"], run["result"]) == ("success", "DRAFT 2.")
    assert members(run) == ["notes", "writer", "gate"] * 2 + ["upper"]
    assert all(part in notes.given[1] for part in ("Topic.", "Thin.", "Needs figures."))
    assert writer.given == ["Thin.", "Rich."]


def test_a_gate_that_never_opens_is_passed_at_its_cap(call):
    run = call(pipeline(Stage(says("writer", "Draft."), gate=says("gate", NO), max_rounds=1), len))
    assert (run["status"], run["result"], codes(run)) == ("partial", 6, ["round_cap"])
    assert members(run).count("writer") == 2


def test_a_broken_gate_is_an_open_issue():
    run = pipeline(Stage(says("writer", "Draft."), gate=broken())).invoke({"task": "Go."})
    assert (run["status"], run["result"], codes(run)) == ("partial", "Draft.", ["error"])


@pytest.mark.parametrize(
    "stages",
    [
        (),
        (says("a", 1), says("a", 2)),
        (Stage(says("a", 1), sees=["b"]), says("b", 2)),
        (Stage(says("a", 1), gate=says("gate", NO), back_to="b"), says("b", 2)),
    ],
)
def test_a_mistake_shows_when_it_is_built(stages):
    with pytest.raises(ValueError, match=r"member|stage"):
        pipeline(*stages)
