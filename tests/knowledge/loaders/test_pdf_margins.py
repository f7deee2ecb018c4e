import pytest
from fpdf import FPDF

from rolegraph.knowledge import Library, quote_answer


def printed(folder, pages):
    """A library of one PDF. Each page is its header, its body and its footer."""
    pdf = FPDF()
    pdf.set_font("helvetica")
    for head, body, foot in pages:
        pdf.add_page()
        pdf.text(20, 12, head)
        for at, line in enumerate(body.split("\n")):
            pdf.text(20, 26 + 8 * at, line)
        pdf.text(100, 285, foot)
    pdf.output(folder / "a.pdf")
    return Library(folder)


def answer(library, question):
    return quote_answer(question, [vars(found) for found in library.search(question)], library)


@pytest.mark.parametrize("footer", ["Page {} of 5", "{}", "- {} -"])
def test_page_numbers_and_a_running_header_are_not_quoted(tmp_path, footer):
    facts = ["Sales were 40 crates.", "Staff numbered\n4", "Rent was 9 euros."]
    pages = [("Acme annual report", fact, footer.format(n)) for n, fact in enumerate(facts, 3)]
    library = printed(tmp_path, pages)
    assert library.documents()[0]["text"] == "\n\n".join(["Acme annual report", *facts])
    assert library.search("rent")[0].headings[1:] == ("Acme annual report",)
    question = "What was the rent in the Acme annual report?"
    assert answer(library, question) == "Rent was 9 euros. [1]"


@pytest.mark.parametrize(
    "body", ["Invoice number\n1{}\nPaid.", "Room\nMost guests\n{}", "{}\nItem Price\nTea 4"]
)
def test_numbers_that_count_up_in_the_body_are_kept(tmp_path, body):
    bodies = [body.format(n) for n in (1, 2, 3)]
    library = printed(tmp_path, [("", text, "") for text in bodies])
    assert library.documents()[0]["text"] == "\n\n".join(bodies)


def test_years_in_a_margin_are_kept(tmp_path):
    library = printed(tmp_path, [("", "Accounts.", str(year)) for year in (2020, 2021, 2022)])
    assert "2021" in library.documents()[0]["text"]


def test_a_notice_at_the_head_of_every_page_can_be_quoted(tmp_path):
    notice = "Refunds are paid within 14 days."
    library = printed(tmp_path, [(notice, f"Receipt for {name}.", "") for name in "ABC"])
    assert notice in answer(library, "When are refunds paid?")


def test_a_footer_that_carries_the_page_number_is_left_out_after_its_first_page(tmp_path):
    pages = [("", f"Fact {name}.", f"Acme 2023 Report {n}") for n, name in enumerate("ABCD", 7)]
    assert printed(tmp_path, pages).documents()[0]["text"].count("Acme 2023 Report") == 1


def test_a_unit_at_the_head_of_every_page_is_kept(tmp_path):
    library = printed(tmp_path, [("(in thousands)", f"Fees were {n}0.", "") for n in (4, 5, 9)])
    assert library.documents()[0]["text"].count("(in thousands)") == 3
