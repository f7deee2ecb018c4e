"""Documents that look alike are told apart by whose they are and from when."""

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding

from rolegraph.graphs import research
from rolegraph.knowledge import Library

from members import codes


def report(company, year, staff, extra=""):
    return (
        f"# Annual Report\n\n{company}, Inc.\n\nFor the year ended December 31, {year}\n\n"
        f"## People\n\nWe employ {staff} people, and {company} trains them all.\n\n"
        f"## Customers\n\nWe sell to shops. {extra}"
    )


REPORTS = {
    "BLUEHERON_2017": report("Blue Heron", 2017, 170),
    "BLUEHERON_2019": report("Blue Heron", 2019, 190),
    "scan 0041": report("Quillon", 2019, 55, "Our largest buyer is Marlow Stores."),
}
reports = Library.from_texts(REPORTS)


def ask(question, library=reports, **options):
    return research(library, **options).invoke({"task": question})


def test_a_document_is_known_by_its_name_or_else_by_its_first_page():
    told = [(one["subject"], one["kind"], one["date"]) for one in reports.catalog()]
    assert told[0] == ("Blue Heron", "annual report", "2017")
    assert told[2] == ("Quillon", "annual report", "2019-12-31")


@pytest.mark.parametrize(
    ("question", "staff"),
    [
        ("How many people did Blue Heron employ in FY2017?", 170),
        ("How many people did Blue Heron employ in FY17?", 170),
        ("how many people did blue heron employ in 2019", 190),
        ("How many people does Blue-Heron employ?", 190),
        ("How many people does BLHE employ?", 190),
        ("How many people does Quillon employ?", 55),
    ],
)
def test_the_answer_is_from_the_named_subject_and_edition_alone(question, staff):
    run = ask(question)
    assert run["status"] == "success"
    assert {n for n in (170, 190, 55) if f"employ {n} people" in run["result"]} == {staff}


def test_a_comparison_gets_an_answer_for_each_subject_and_no_conflict():
    run = ask("How many people do Blue Heron and Quillon employ?")
    assert run["status"] == "success"
    assert "190 people" in run["result"] and "55 people" in run["result"]


@pytest.mark.parametrize(
    "question",
    [
        "How many people does Tarnwick employ?",
        "What is tarnwick's number of people?",
        "Tarnwick people employed",
        "How many people does Blue Lake employ?",
        "How many people does Marlow Stores employ?",
        "How many people did Blue Heron employ in 2009?",
    ],
)
def test_a_subject_or_a_year_that_the_library_lacks_is_refused(question):
    run = ask(question)
    assert (run["status"], codes(run)) == ("failed", ["no_evidence"])


def test_the_refusal_names_the_stranger_and_asks_no_writer():
    run = ask("How many people does Tarnwick employ?", writer=lambda text: "We employ 55. [1]")
    assert (run["result"], run["issues"][0]["message"]) == (None, "No document is about Tarnwick.")


def test_a_name_that_is_only_mentioned_is_answered_from_its_mention():
    assert (
        "largest buyer is Marlow Stores" in ask("Whose largest buyer is Marlow Stores?")["result"]
    )


def test_a_limit_on_sources_hides_the_other_editions_and_subjects():
    assert "170 people" in ask("How many does Blue Heron employ?", sources=[*REPORTS][:1])["result"]
    assert ask("How many does Quillon employ?", sources=[*REPORTS][:2])["evidence"] == []


@pytest.mark.parametrize(
    ("old", "new", "asked"),
    [("handbook-2021", "handbook-2023", "in 2021"), ("Manual v1.9", "Manual v1.10", "in v1.9")],
)
def test_a_later_edition_comes_first_and_is_no_conflict(old, new, asked):
    editions = Library.from_texts(
        {old: "Staff get 20 days of leave.", new: "Staff get 25 days of leave."}
    )
    run = ask("How many days of leave do staff get?", editions)
    assert (run["status"], run["result"]) == ("success", "Staff get 25 days of leave. [1]")
    assert "20 days" in ask(f"How many days of leave do staff get {asked}?", editions)["result"]


def test_chinese_reports_are_told_apart_too():
    def annual(company, year, staff):
        return f"# {company}股份有限公司{year}年年度报告\n\n公司共有员工{staff}人。"

    library = Library.from_texts(
        {"a": annual("青松电气", 2021, 210), "b": annual("青松电气", 2022, 220)}
        | {"c": annual("白鹭食品", 2022, 90)}
    )
    assert ask("青松电气2021年有多少员工？", library)["result"] == "公司共有员工210人。 [1]"
    assert ask("白鹭的员工有多少？", library)["result"] == "公司共有员工90人。 [1]"
    assert ask("远山汽车2022年有多少员工？", library)["status"] == "failed"


def test_a_note_on_a_topic_belongs_to_no_subject():
    notes = Library.from_texts({"Refund policy": "Ask for refunds within 7 days, by card or cash."})
    assert notes.catalog()[0]["subject"] == ""
    assert notes.search("Can I get a refund on Visa's cards?")


def test_identities_steer_a_search_by_meaning_too_and_its_query_is_embedded_once():
    queries = []

    class Counting(DeterministicFakeEmbedding):
        def embed_query(self, text):
            queries.append(text)
            return super().embed_query(text)

    library = Library.from_texts(REPORTS, embeddings=Counting(size=64))
    queries.clear()
    found = library.search("How many people did Blue Heron employ in 2017?")
    assert "170 people" in found[0].text and len(queries) == 1
    assert "scan 0041" not in {passage.source for passage in found}
