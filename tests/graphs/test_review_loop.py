from itertools import count

import pytest

from rolegraph.graphs import parallel, pipeline, review_loop, vote
from rolegraph.nodes import Agent

from members import broken, codes, members, says
from provider import prompt_of


def test_the_writer_revises_until_the_score_reaches_the_threshold(call):
    writer = says("writer", "One.", "Two.")
    reviewer = says("reviewer", {"score": 6, "comment": "Too short."}, {"score": 7})
    run = call(review_loop(writer, reviewer), "The task.")
    assert (run["status"], run["result"], reviewer.given) == ("success", "Two.", ["One.", "Two."])
    assert all(part in writer.given[1] for part in ("The task.", "One.", "Too short."))


def test_at_the_cap_the_best_draft_stands(call):
    scores = [{"score": score, "comment": f"Scored {score}."} for score in (3, 6, 4)]
    run = call(review_loop(says("w", "One.", "Two.", "Three."), says("r", *scores)))
    assert (run["status"], run["result"], codes(run)) == ("partial", "Two.", ["round_cap"])
    assert [review["draft"] for review in run["reviews"]] == ["One.", "Two.", "Three."]
    assert "Scored 6." in run["issues"][0]["message"]


def test_any_cap_works_whatever_the_recursion_limit(call):
    drafts = count()
    loop = review_loop(lambda text: f"Draft {next(drafts)}", lambda draft: False, max_rounds=40)
    run = call(pipeline(loop), config={"recursion_limit": 5})
    assert (len(run["trace"]), codes(run)) == (82, ["round_cap"])


def test_it_stops_when_a_revision_changes_nothing():
    run = review_loop(says("w", "Same."), says("r", False), max_rounds=9).invoke({"task": "Go."})
    assert (members(run), codes(run)) == (["w", "r", "w"], ["round_cap"])


@pytest.mark.parametrize("verdict", ["Looks fine.", {"score": 70}, {"approved": "no"}, {}])
def test_a_malformed_verdict_approves_nothing(verdict):
    run = review_loop(says("w", "Draft."), says("r", verdict)).invoke({"task": "Go."})
    assert (run["status"], run["result"], codes(run)) == ("partial", "Draft.", ["bad_output"])


def test_a_failed_revision_leaves_the_draft():
    run = review_loop(says("w", "Draft."), says("r", False), reviser=broken()).invoke(
        {"task": "Go"}
    )
    assert (run["status"], run["result"], codes(run)) == ("partial", "Draft.", ["error"])


def test_the_reviewer_can_use_a_cheaper_model(provider):
    provider.script("Draft.", {"comment": "Good.", "score": 9})
    team = review_loop(Agent("w", "Write."), Agent("r", "Review.", model="gpt-5-nano"))
    assert team.invoke({"task": "The task."})["status"] == "success"
    assert [request["model"] for request in provider.requests] == ["gpt-5-mini", "gpt-5-nano"]
    assert "The task." in prompt_of(provider.requests[1])


@pytest.mark.parametrize(("panel", "status"), [(vote, "success"), (parallel, "partial")])
def test_a_team_of_agents_can_be_the_reviewer(provider, panel, status):
    scores = {"kind": 9, "fair": 8, "harsh": 2}
    provider.script(lambda r: {"comment": r["model"], "score": scores[r["model"]]})
    reviewers = panel(*(Agent(name, "Review.", model=name) for name in ("harsh", "kind", "fair")))
    run = review_loop(says("w", "Draft."), reviewers, max_rounds=0).invoke({"task": "Go."})
    assert run["status"] == status
