import re

from rolegraph.graphs import report
from rolegraph.knowledge import Library, check_claims
from rolegraph.models import ScriptedModel

from command import ROOT
from members import broken, codes, says

notes = Library.from_texts(
    {
        "Tea": "Tea is served at four.",
        "Cake": "Cake is free on Fridays.",
        "Parking": "Parking costs 3 euros.",
    }
)
OUTLINE = [
    {"heading": "Drinks", "question": "When is tea?"},
    {"heading": "Food", "question": "Is cake free?"},
]


def test_with_no_model_it_is_a_digest_and_says_so(call):
    run = call(report(Library(ROOT / "examples" / "handbook")), "Refunds and certificates")
    assert (run["status"], run["mode"]) == ("success", "extractive")
    assert all(part in run["result"] for part in ("digest of quotations", "7 days", "final exam"))
    assert len(run["sections"]) >= 2
    for section in run["sections"]:
        verdicts = {claim["verdict"] for claim in check_claims(section["text"], run["evidence"])}
        assert verdicts == {"supported"}


def test_a_chinese_topic_gets_a_chinese_report():
    run = report(Library(ROOT / "examples" / "handbook")).invoke({"task": "退款和证书"})
    assert all(part in run["result"] for part in ("## 来源", "7 天", "证书"))


def test_sections_are_written_by_a_model_and_their_sources_numbered_once(call):
    def write(request):
        assert "In the office" not in request.text
        assert "Be dry." in request.text
        return (
            "Tea is served at four. [1]"
            if "When is tea?" in request.text
            else "Cake is free on Fridays. [1]"
        )

    model = ScriptedModel(
        {
            "outliner": [{"sections": OUTLINE}],
            "writer": write,
            "reviewer": lambda _: {"approved": True},
        }
    )
    team = report(notes, planner=lambda question: [question], instructions="Be dry.")
    run = call(team, "In the office: tea and cake", model=model)
    assert (run["status"], run["mode"]) == ("success", "generated")
    assert "## Food\n\nCake is free on Fridays. [2]" in run["result"]
    assert [passage["source"] for passage in run["evidence"]] == ["Tea", "Cake"]
    assert [claim["cites"] for claim in run["claims"]] == [[1], [2]]
    assert "> Cake is free" in model.requests[0].text


def test_a_citation_of_nothing_does_not_become_a_real_one():
    def writer(text, step):
        return (
            "Tea is served at five. [2]" if "tea" in step.task else "Cake is free on Fridays. [1]"
        )

    outline = [*OUTLINE, OUTLINE[1], "Zebras"]
    run = report(notes, outliner=says("outliner", outline), writer=writer).invoke(
        {"task": "Office"}
    )
    assert "Tea is served at five. [?] [unsupported]" in run["result"]
    assert {"unsupported_claim", "no_evidence"} <= set(codes(run))
    assert re.findall("## (.*)", run["result"]) == ["Drinks", "Food", "Open issues", "Sources"]
    assert "Zebras" in run["result"]


def test_an_issue_names_its_source_and_not_the_sections_own_number():
    run = report(notes, writer=lambda _: "Parking costs 9 euros. [1]").invoke({"task": "Parking"})
    for said in (run["issues"][0]["message"], run["claims"][0]["reason"]):
        assert "in Parking" in said
        assert "[1]" not in said


def test_with_no_outline_the_topic_is_one_section_and_with_no_evidence_it_fails():
    run = report(notes, outliner=broken()).invoke({"task": "Parking"})
    assert (run["status"], len(run["sections"])) == ("partial", 1)
    run = report(notes).invoke({"task": "Zebras"})
    assert (run["status"], set(codes(run))) == ("failed", {"no_evidence"})


def test_one_run_can_be_limited_to_some_sources():
    run = report(notes).invoke({"task": "Tea and cake", "sources": ["Cake"]})
    assert (run["status"], [section["heading"] for section in run["sections"]]) == (
        "success",
        ["Cake"],
    )


def test_with_no_model_a_documents_sections_keep_their_order():
    text = "# Sowing\n\nSow tea in spring.\n\n# Picking\n\nPick tea, and dry tea as tea is dried."
    run = report(Library.from_texts({"Farm": text})).invoke({"task": "Tea"})
    assert [section["heading"] for section in run["sections"]] == ["Sowing", "Picking"]
