"""The planner knows the library, aims at its documents, and searches again for what is missing."""

import pytest
from langchain_core.documents import Document

from rolegraph.graphs import research
from rolegraph.knowledge import Library
from rolegraph.models import ScriptedModel

from members import codes, members

APPROVAL = {"approved": True, "comment": ""}
DESCRIBED = "The pump is described here once more."
FILLER = [f"# Topic {n}\n\n{DESCRIBED}" for n in range(30)]
FACT = "Torque the bolts to 45 Nm."


def pages(source, *texts):
    return [Document(text, metadata={"source": source, "page": n}) for n, text in enumerate(texts)]


manuals = Library.from_documents(
    pages("Kestrel manual v2.pdf", *FILLER, f"# Fasteners\n\n{FACT}")
    + pages("Osprey manual v1.pdf", "# Fasteners\n\nTorque the bolts to 90 Nm.")
    + pages("说明.md", "# 说明\n\n这台水泵每年需要保养一次。")
)
QUESTION = "How tight should the Kestrel pump be?"


def run_with(plans, drafts=(f"{FACT} [1]",), library=manuals, question=QUESTION, **options):
    model = ScriptedModel({"planner": plans, "writer": drafts, "reviewer": [APPROVAL]})
    run = research(library, **options).invoke({"task": question}, context={"model": model})
    return run, [request.text for request in model.requests if request.member == "planner"]


def lookup(action, target="", document="Kestrel manual v2.pdf"):
    return {"queries": [], "lookups": [{"document": document, "action": action, "target": target}]}


@pytest.mark.parametrize(
    "plan", [lookup("page", "31"), lookup("section", "Fasteners"), lookup("search", "torque")]
)
def test_a_planner_can_open_a_page_or_a_section_or_search_one_document(plan):
    run, (prompt,) = run_with([plan])
    assert (run["status"], run["evidence"][0]["location"]) == ("success", "page 31")
    assert {passage["source"] for passage in run["evidence"]} == {"Kestrel manual v2.pdf"}
    assert "English (2), Chinese (1)" in prompt and "Fasteners (page 31)" in prompt


def test_a_planner_that_asks_for_an_outline_is_shown_it_and_asked_again():
    asked = lookup("outline", document="Osprey manual v1.pdf")
    run, (first, second) = run_with([asked, lookup("page", "31")], [f"{FACT} [2]"])
    assert run["status"] == "success"
    assert "# Fasteners (page 1)" in second and "# Fasteners (page 1)" not in first


def test_lookups_and_prompts_keep_to_the_sources():
    plan = lookup("page", "1", "Osprey manual v1.pdf")
    run, (prompt,) = run_with([plan], [f"{DESCRIBED} [1]"], sources=["Kestrel manual v2.pdf"])
    assert "Osprey" not in prompt and "90 Nm" not in str(run["evidence"])


def test_the_prompt_is_bounded_however_large_the_library_is():
    many = Library.from_texts({f"Note {n}": f"Pump {n} is blue." for n in range(1500)})
    _, (prompt,) = run_with([["pump"]], ["Pump 1 is blue. [1]"], many, "Is pump 1499 blue?")
    assert len(prompt) < 5000
    assert "Documents: 1500" in prompt and "- Note 1499" in prompt


def test_what_the_writer_lacks_is_searched_for():
    drafts = ["NO_EVIDENCE: the torque", f"{FACT} [2]"]
    run, (_, second) = run_with([["pump"], ["bolts"]], drafts)
    assert (run["status"], run["plan"]) == ("success", ["pump", "bolts"])
    assert "lacks:\nthe torque" in second


def test_the_writer_is_not_asked_again_if_nothing_new_is_found():
    run, _ = run_with([["pump"], ["zebra"]], ["NO_EVIDENCE: the colour"])
    assert (run["status"], codes(run), members(run).count("writer")) == (
        "failed",
        ["no_evidence"],
        1,
    )
    assert run["issues"][0]["message"].endswith("Missing: the colour")


def test_searching_again_stops_at_max_hops():
    texts = [f"# Part {n}\n\nThe word{n} is here." for n in range(30)]
    library = Library.from_texts({"Long": "\n\n".join(texts)})
    plans = [[f"word{n}"] for n in range(9)]
    run, prompts = run_with(plans, ["NO_EVIDENCE"] * 9, library, "Which?", max_hops=3)
    assert (run["status"], len(prompts), members(run).count("writer")) == ("failed", 4, 4)


def test_in_a_tiny_library_the_writers_own_words_are_the_query():
    notes = Library.from_texts({"Pump": "The pump is blue.", "Bolts": FACT})
    drafts = ["NO_EVIDENCE: bolts", f"{FACT} [2]"]
    run, prompts = run_with([["pump"]], drafts, notes, "How tight is the pump?")
    assert (run["status"], len(prompts)) == ("success", 1)


@pytest.mark.parametrize("size", [500, 900, 32_000])
def test_evidence_is_limited_by_its_size_and_not_by_a_count(size):
    run = research(manuals, max_evidence=size).invoke({"task": "Where is the pump described?"})
    used = sum(len(passage["text"]) for passage in run["evidence"])
    assert min(size, 1450) * 0.85 < used <= size


def test_evidence_that_a_review_adds_stays_within_the_size_and_keeps_cited_numbers():
    draft = f"{DESCRIBED} [1]"
    reviews = iter([{"approved": False, "comment": "More.", "search": ["bolts"]}, APPROVAL])
    drafts = iter([draft, f"{draft} Use 45 Nm. [2]"])
    roles = {"writer": lambda text: next(drafts), "reviewer": lambda text: next(reviews)}
    run = research(manuals, max_evidence=600, **roles).invoke(
        {"task": "Is Kestrel's pump described?"}
    )
    assert sum(len(passage["text"]) for passage in run["evidence"]) <= 600
    assert "Topic 0" in run["evidence"][0]["text"] and FACT in run["evidence"][-1]["text"]


def test_a_passage_that_is_too_long_alone_is_cut_at_a_sentence():
    run = research(lambda query: [{"source": "a", "text": "Tea is hot. " * 99}], max_evidence=500)
    assert (
        run.invoke({"task": "Is tea hot?"})["evidence"][0]["text"] == ("Tea is hot. " * 41).strip()
    )
    with pytest.raises(ValueError, match="max_evidence"):
        research(manuals, max_evidence=10)
