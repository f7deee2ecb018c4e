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


shop = Library.from_texts(
    {
        "Terms": "# Terms\n\n## Money back\n\nRefunds are given within 7 days of purchase.",
        "Shipping": "Orders ship within 2 days. Refunds on shipping are rare.",
    }
)
FRIENDLY = "Our support team is always friendly."


def number_of(source, run):
    return next(n for n, p in enumerate(run["evidence"], 1) if p["source"] == source)


@pytest.mark.parametrize(
    "mark", ["[Source 1]", "【1†terms.md】", "[1, p. 3]", "[1](#1)", "", "[2]"]
)
def test_a_citation_is_respelt_added_or_corrected_with_no_revision(mark):
    draft = f"Refunds are given within 7 days of purchase. {mark}"
    run, model = ask(shop, {"writer": [draft], "reviewer": [APPROVAL]})
    expected = QUOTED.replace("[1]", f"[{number_of('Terms', run)}]")
    assert (run["status"], run["result"]) == ("success", expected)
    assert [request.member for request in model.requests] == ["writer", "reviewer"]


def test_numbers_that_open_and_count_the_sentences_become_citations():
    draft = "[1] Refunds are given within 7 days of purchase.\n[2] You have 7 days for refunds."
    run, _ = ask(terms, {"writer": [draft], "reviewer": [APPROVAL]})
    assert (run["status"], run["result"]) == (
        "success",
        f"{QUOTED}\nYou have 7 days for refunds. [1]",
    )


def test_a_paraphrase_and_a_table_row_are_given_their_citations():
    draft = "Yes.\n\nYou get refunds within 7 days.\n\n| What | When |\n| --- | --- |\n"
    draft += "| Orders ship | 2 days |"
    run, _ = ask(shop, {"writer": [draft], "reviewer": [APPROVAL]})
    refunds, shipping = number_of("Terms", run), number_of("Shipping", run)
    assert run["status"] == "success"
    assert f"7 days. [{refunds}]" in run["result"]
    assert run["result"].endswith(f"| 2 days [{shipping}] |")


@pytest.mark.parametrize("draft", [f"{QUOTED} {FRIENDLY}", f"{FRIENDLY} {QUOTED}"])
def test_no_reviewer_can_approve_an_uncited_fact_that_no_passage_bears_out(draft):
    run, _ = ask(terms, {"writer": [draft], "reviewer": [APPROVAL]}, max_rounds=0)
    assert run["status"] == "partial"
    assert f"{FRIENDLY} [unsupported]" in run["result"]


def test_a_suspicion_goes_to_the_reviewer_with_its_reason_and_approval_clears_it():
    draft = "Refunds are given within 7 days under the Acme Promise. [1]"
    run, model = ask(terms, {"writer": [f"{QUOTED} {draft}"], "reviewer": [APPROVAL]})
    assert "Doubt: The name Acme Promise is not in [1]." in model.requests[1].text
    assert "Faults already found" not in model.requests[1].text
    assert run["status"] == "success"
    assert [(c["verdict"], c["vouched_by"]) for c in run["claims"]] == [
        ("supported", "code"),
        ("unverified", "reviewer"),
    ]


def test_where_nobody_reviews_a_suspicion_is_unsupported(call):
    run = call(research(terms, writer=lambda task: f"{QUOTED} {FRIENDLY} [1]"), QUESTION)
    assert (run["status"], codes(run)) == ("partial", ["unsupported_claim", "round_cap"])
    assert run["result"].endswith(f"{FRIENDLY} [1] [unsupported]")


def test_a_suspicion_is_still_open_when_the_reviewer_fails():
    def broken(draft):
        raise RuntimeError("No review today.")

    run, _ = ask(terms, {"writer": [f"{QUOTED} {FRIENDLY} [1]"]}, reviewer=broken, max_rounds=0)
    assert (run["status"], codes(run).count("unsupported_claim")) == ("partial", 1)
    assert run["result"].endswith("[unsupported]")


def test_an_entailment_model_vouches_and_is_asked_once_for_each_claim():
    asked = []

    def entailment(claim, passage):
        asked.append(claim)
        return 0.9

    writer = lambda task: "Buyers get their money back. [1]"  # noqa: E731
    run = research(terms, writer=writer, entailment=entailment).invoke({"task": QUESTION})
    assert (run["status"], run["claims"][0]["vouched_by"]) == ("success", "entailment")
    assert asked == ["Buyers get their money back."]


def test_an_answer_may_say_what_the_documents_lack_but_not_only_that():
    lacking = "The documents do not say who pays the postage."
    run, _ = ask(terms, {"writer": [f"{QUOTED} {lacking}"], "reviewer": [APPROVAL]})
    assert (run["status"], run["result"]) == ("success", f"{QUOTED} {lacking}")
    run, _ = ask(terms, {"writer": [lacking]})
    assert (run["status"], codes(run)) == ("failed", ["no_evidence"])


def test_the_writer_sees_each_passages_document_heading_and_page():
    manual = lambda query: [{"source": "manual.pdf", "location": "page 4", "text": "Ask us."}]  # noqa: E731
    _, model = ask([shop, manual], {"writer": [QUOTED], "reviewer": [APPROVAL]}, max_rounds=0)
    assert "] Terms, Money back\n" in model.requests[0].text
    assert "] manual.pdf, page 4\n" in model.requests[0].text


def test_a_revision_that_is_worse_is_dropped_and_the_draft_is_revised_again():
    wrong = "Refunds are given within 30 days of purchase. [1]"
    reviews = [{"approved": False, "comment": "Say more."}, APPROVAL, APPROVAL]
    scripts = {"writer": [QUOTED], "reviewer": reviews, "reviser": [wrong, f"{wrong} {FRIENDLY}"]}
    run, model = ask(terms, scripts)
    assert (run["status"], run["result"], codes(run)) == ("partial", QUOTED, ["round_cap"])
    second_revision = [r.text for r in model.requests if r.member == "reviser"][1]
    assert f"Draft:\n{QUOTED}" in second_revision
    assert "30 days is not in [1]" in second_revision


def test_praise_for_a_draft_that_code_turns_down_reaches_neither_reviser_nor_reader():
    wrong, praise = QUOTED.replace("7", "30"), {"approved": True, "comment": "It is correct."}
    scripts = {"writer": [wrong], "reviewer": [praise], "reviser": [wrong]}
    run, model = ask(terms, scripts)
    told = [model.requests[-1].text, *(found["message"] for found in run["issues"])]
    assert not any("It is correct." in text for text in told)
