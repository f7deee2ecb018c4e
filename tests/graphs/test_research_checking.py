import pytest

from rolegraph.graphs import parallel, research
from rolegraph.knowledge import Library
from rolegraph.models import ScriptedModel

from members import codes

QUOTED = "Refunds are given within 7 days of purchase. [1]"
STRETCHED = "Refunds are given gladly to every buyer. [1]"
QUESTION = "How many days do I have for refunds?"
APPROVAL = {"approved": True, "comment": ""}

terms = Library.from_texts({"Terms": QUOTED.removesuffix(" [1]")})
at_odds = Library.from_texts(
    {
        "Terms": "Refunds are given within 7 days of purchase.",
        "FAQ": "Refunds are given within 30 days of purchase. Write to us for help.",
    }
)


def judging(claim, supported):
    judged = {"claim": claim, "supported": supported, "reason": "Nothing says every buyer."}
    return APPROVAL | {"claims": [judged]}


def ask(library, scripts, vars=None, **options):
    model = ScriptedModel(scripts)
    team = research(library, planner=lambda question: ["refunds"], **options)
    return team.invoke({"task": QUESTION, "vars": vars}, context={"model": model}), model


def test_a_paraphrase_that_the_reviewer_rejects_is_revised():
    reviews = [judging(2, False), APPROVAL]
    scripts = {"writer": [f"{QUOTED} {STRETCHED}"], "reviewer": reviews, "reviser": [QUOTED]}
    run, model = ask(terms, scripts)
    assert (run["status"], run["result"]) == ("success", QUOTED)
    _, review, revision, last_review = (request.text for request in model.requests)
    assert "Claim 2, against [1] alone: Refunds are given gladly" in review
    assert "Claim 1" not in review
    assert "Nothing says every buyer." in revision
    assert "Claims to judge" not in last_review


def test_a_paraphrase_that_the_reviewer_accepts_stays_unverified():
    run, _ = ask(terms, {"writer": [STRETCHED], "reviewer": [judging(1, True)]})
    assert (run["status"], run["claims"][0]["verdict"]) == ("success", "unverified")


def test_a_rejected_claim_that_is_kept_is_marked_at_the_cap():
    reviews, kept = [judging(1, False), APPROVAL], f"{QUOTED} {STRETCHED}"
    scripts = {"writer": [STRETCHED], "reviewer": reviews, "reviser": [kept]}
    run, _ = ask(terms, scripts, max_rounds=1)
    assert (run["status"], codes(run)) == ("partial", ["unsupported_claim", "round_cap"])
    assert run["result"] == f"{kept} [unsupported]"
    assert [claim["verdict"] for claim in run["claims"]] == ["supported", "unsupported"]
    assert "Nothing says every buyer." in run["claims"][1]["reason"]


def test_no_reviewer_can_vouch_for_what_code_found_unsupported():
    scripts = {"writer": [QUOTED.replace("7", "30")], "reviewer": [judging(1, True)]}
    run, _ = ask(terms, scripts, max_rounds=0)
    assert (run["status"], run["claims"][0]["verdict"]) == ("partial", "unsupported")


def test_one_of_a_panel_can_reject_a_claim():
    panel = parallel(lambda draft: APPROVAL, lambda draft: judging(1, False))
    run, _ = ask(terms, {"writer": [STRETCHED]}, reviewer=panel, max_rounds=0)
    assert run["result"] == f"{STRETCHED} [unsupported]"


def test_with_no_model_both_sides_of_a_conflict_are_quoted(call):
    run = call(research(at_odds), QUESTION)
    assert (run["status"], codes(run)) == ("partial", ["conflict"])
    assert (run["result"].count("7 days"), run["result"].count("30 days")) == (1, 1)
    assert all(part in run["issues"][0]["message"] for part in ("Terms", "FAQ", "7", "30"))


@pytest.mark.parametrize("more", ["", " Write to us for help. [2]"])
def test_the_side_that_a_writer_leaves_out_is_added(more):
    run, model = ask(at_odds, {"writer": [QUOTED + more], "reviewer": [APPROVAL]})
    assert "Sources that disagree" in model.requests[0].text
    assert run["result"] == f"{QUOTED}{more}\n\nRefunds are given within 30 days of purchase. [2]"
    assert codes(run) == ["conflict"]
    assert {claim["verdict"] for claim in run["claims"]} == {"supported"}


def test_instructions_reach_each_role_and_writers_are_last_reminded_to_cite():
    reviews = [{"approved": False, "comment": "Again."}, APPROVAL]
    scripts = {"writer": [STRETCHED], "reviewer": reviews, "reviser": [QUOTED]}
    _, model = ask(terms, scripts, {"reader": "a child"}, instructions="Write for {{reader}}.")
    for request in model.requests:
        assert "Write for a child." in request.messages[0].text
        assert request.messages[-1].text.endswith("like this: [1]") == (
            request.member != "reviewer"
        )


def test_instructions_with_a_missing_variable_are_refused_before_any_request():
    model, team = ScriptedModel([]), research(terms, instructions="Write in {{language}}.")
    with pytest.raises(ValueError, match="language"):
        team.invoke({"task": QUESTION}, context={"model": model})
    assert model.requests == []
