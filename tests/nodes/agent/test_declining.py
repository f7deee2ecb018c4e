"""An agent's "I cannot" is acted on, and is never a result."""

import pytest
from pydantic import BaseModel

from rolegraph.graphs import parallel, pipeline, router, vote
from rolegraph.nodes import Agent

from members import codes, says
from provider import prompt_of

careful = Agent("careful", "Answer.", not_responsible_for="legal advice")


@pytest.mark.parametrize("code", ["needs_info", "out_of_scope", "low_confidence"])
def test_each_way_of_declining(provider, call, code):
    provider.script({"declined": code, "message": "The reason."})
    later = says("later", "Done.")
    run = call(pipeline(careful, later))
    assert run["issues"] == [{"code": code, "member": "careful", "message": "The reason."}]
    assert (run["result"], later.given) == (None, [])
    assert "not responsible for: legal advice" in prompt_of(provider.requests[0])
    assert call(vote(careful, says("sure", "A")))["tally"] == {"A": 1}
    assert call(parallel(careful, fallback=says("spare", "B")))["result"] == {"careful": "B"}


@pytest.mark.parametrize("reply", [{"declined": "none", "message": "Yes."}, "Yes."])
def test_an_answer_comes_out_of_its_wrapping(provider, reply):
    provider.script(reply)
    assert careful.invoke({"task": "Go."})["result"] == "Yes."


def test_a_cut_or_empty_wrapping_is_no_answer(provider):
    provider.script('{"declined": "none", "message": "Ye')
    assert codes(careful.invoke({"task": "Go."})) == ["cut_off"]
    provider.script({"declined": "none", "message": ""})
    assert codes(careful.invoke({"task": "Go."})) == ["bad_output"]


def test_with_structured_output(provider):
    class Part(BaseModel):
        size: int

    class Whole(BaseModel):
        part: Part

    provider.script({"declined": "none", "message": "", "result": {"part": {"size": 1}}})
    run = Agent("a", "Work.", output=Whole, may_decline=True).invoke({"task": "Go."})
    asked = provider.requests[0]["response_format"]["json_schema"]
    assert (run["result"], asked["strict"]) == ({"part": {"size": 1}}, True)
    assert "Part" in asked["schema"]["$defs"]


def test_a_router_passes_the_task_to_whom_the_agent_names(provider):
    provider.script({"declined": "out_of_scope", "handoff_to": "lawyer", "message": "It is law."})
    run = router(careful, says("lawyer", "Sue."), choose=says("c", "careful")).invoke({"task": "?"})
    assert (run["status"], run["result"], run["route"]) == ("success", "Sue.", "lawyer")


def test_junk_is_no_answer_and_prose_about_json_is_one(provider):
    for junk in ("{}", "null", {"declined": "none", "message": "none"}):
        provider.script(junk)
        assert codes(careful.invoke({"task": "Go."})) == ["bad_output"]
    provider.script(prose := 'It returns {"message": "ok"} on success.')
    assert careful.invoke({"task": "Go."})["result"] == prose
