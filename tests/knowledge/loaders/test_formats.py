import datetime
import zipfile
from pathlib import Path

import docx
import openpyxl
import pptx
import pytest
from fpdf import FPDF
from PIL import Image

from rolegraph.knowledge import Library


def write_pdf(path, *pages, password=None):
    """A page of None is a picture."""
    pdf = FPDF()
    pdf.set_font("helvetica")
    if password is not None:
        pdf.set_encryption(owner_password="owner", user_password=password)
    for text in pages:
        pdf.add_page()
        if text is None:
            pdf.image(Image.new("L", (8, 8)))
        else:
            pdf.multi_cell(0, text=text)
    pdf.output(path)


def best(path, query):
    return Library(path).search(query, k=1)[0]


def test_a_pdf_is_cited_by_page_and_its_scanned_pages_are_named(tmp_path):
    write_pdf(tmp_path / "RATES.PDF", "Welcome.", None, "", "5.37% is the rate.", password="")
    library = Library(tmp_path)
    (passage,) = library.search("rate 5.37", k=1)
    assert (passage.location, passage.text) == ("page 4", "5.37% is the rate.")
    assert library.skipped == []
    assert "only pictures on page 2," in library.partly_read[0]["reason"]


def test_a_word_file_is_cited_by_heading_and_keeps_its_characters(tmp_path):
    document = docx.Document()
    document.add_paragraph("Read this first.")
    document.add_heading("Terms & fees")
    paragraph = document.add_paragraph("R&D pays <5*3 for sev")
    paragraph.add_run("en").bold = True
    paragraph.add_run(" a_b.")
    table = document.add_table(2, 2)
    for at, text in enumerate(["Plan", "Price", "Gold", "9"]):
        table.cell(*divmod(at, 2)).text = text
    document.save(tmp_path / "a.docx")
    passage = best(tmp_path, "seven")
    assert passage.location == 'heading "Terms & fees"'
    assert "R&D pays <5*3 for seven a_b." in passage.text
    assert "| Plan | Price |\n| --- | --- |\n| Gold | 9 |" in passage.text
    assert best(tmp_path, "first").location == "paragraph 1"


def test_slides_are_cited_by_number_with_their_groups_and_notes(tmp_path):
    deck = pptx.Presentation()
    _, second, third = (deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(3))
    second.shapes.title.text = "Q&A"
    second.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Grouped words."
    third.notes_slide.notes_text_frame.text = "Mention the budget."
    deck.save(tmp_path / "a.pptx")
    passage = best(tmp_path, "grouped")
    assert (passage.location, passage.headings) == ("slide 2", ("a", "Q&A"))
    assert best(tmp_path, "budget").location == "slide 3"


def test_a_sheets_rows_keep_their_header_and_their_signs(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Prices")
    for row in [["Price list"], ["Exported", "May"], [], ["Item", "Discount", "Price", "From"]]:
        sheet.append(row)
    for number in range(5, 200):
        sheet.append([f"item{number}", 0.07, 1200.5, datetime.date(2024, 1, 2)])
        sheet.cell(number, 2).number_format = "0%"
        sheet.cell(number, 3).number_format = "[$€-407]#,##0.00"
    book.save(tmp_path / "a.xlsx")
    passage = best(tmp_path, "item150")
    caption, table = passage.text.rsplit("\n\n", 1)
    assert caption.startswith("Price list")
    header, _, *rows = table.split("\n")
    assert header == "| Item | Discount | Price | From |"
    first, last = map(int, passage.location.removeprefix('sheet "Prices", rows ').split("-"))
    assert rows == [f"| item{n} | 7% | €1200.5 | 2024-01-02 |" for n in range(first, last + 1)]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_csv_rows_keep_their_header_and_their_line(tmp_path, delimiter, encoding):
    rows = [["价格表"], [], ["名称", "说明"], ["课程", '"两行,\r\n文字"'], ["-", "-"]]
    rows += [[f"item{line}", "可以申请全额退款"] for line in range(7, 300)]
    text = "".join(delimiter.join(row) + "\r\n" for row in rows)
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    passage = best(tmp_path, "item200")
    caption, _, header, _, first, *_ = passage.text.split("\n")
    assert (caption, header) == ("价格表", "| 名称 | 说明 |")
    line = passage.location.removeprefix("lines ").split("-")[0]
    assert first == f"| item{line} | 可以申请全额退款 |"
    assert "| 课程 | 两行, 文字 |" in best(tmp_path, "课程").text


@pytest.mark.parametrize("hint", ["sep=;", '"sep=;"'])
def test_excels_hint_names_the_delimiter_and_is_not_text(tmp_path, hint):
    (tmp_path / "a.csv").write_text(
        f"{hint}\r\nItem, size;Price, net\r\nTea, large;1,50", "utf-8-sig"
    )
    passage = best(tmp_path, "tea")
    assert passage.text == "| Item, size | Price, net |\n| --- | --- |\n| Tea, large | 1,50 |"
    assert passage.location == "lines 2-3"


def test_a_long_markdown_table_repeats_its_header_only_for_its_own_rows():
    table = "| Name | Size |\n|---|---|\n" + "".join(f"| row{n} | {n} |\n" for n in range(400))
    library = Library.from_texts({"t": f"{table}\n{'Closing words. ' * 60}"})
    assert library.search("row399")[0].text.startswith("| Name | Size |\n|---|---|\n| row")
    assert library.search("closing")[0].text.startswith("Closing")


@pytest.mark.parametrize(
    ("encoding", "label"), [("utf-8", "gb2312"), ("gb18030", "gb2312"), ("utf-16", "utf-8")]
)
def test_a_web_page_gives_only_what_a_reader_sees(tmp_path, encoding, label):
    page = f"""<meta charset="{label}"><style>p {{}}</style><script>track()</script>
        <nav>Home</nav><table><tr><td><h2>退款</h2><p>Up to <b>10</b><sup>3</sup>
        <a href="/x">days</a>.<!-- draft --><img src="a.png">
        <table><tr><th>Plan<th>Term<tr><td rowspan=2>Gold<td>1<tr><td>2<br>years</table></table>"""
    (tmp_path / "a.html").write_bytes(page.encode(encoding))
    passage = best(tmp_path, "gold")
    assert passage.location == 'heading "退款"'
    assert passage.text == (
        "## 退款\n\nUp to 10^3 days.\n\n"
        "| Plan | Term |\n| --- | --- |\n| Gold | 1 |\n| Gold | 2 years |"
    )


def test_bad_files_are_named_with_their_cause_and_the_rest_is_read(tmp_path):
    write_pdf(tmp_path / "good.pdf", "Apples.")
    write_pdf(tmp_path / "scan.pdf", None)
    write_pdf(tmp_path / "secret.pdf", "Pears.", password="key")
    (tmp_path / "secret.xlsx").write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600))
    (tmp_path / "deep.html").write_text("<div>" * 5000 + "Pears.")
    for suffix in ("pdf", "docx", "pptx", "xlsx"):
        (tmp_path / f"cut.{suffix}").write_bytes(b"PK\x03\x04 cut short")
    with zipfile.ZipFile(tmp_path / "bomb.docx", "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("word/document.xml", bytes(100_000_001))
    for library in (Library(tmp_path), Library(tmp_path)):
        assert {Path(s["source"]).name: s["reason"].split(":")[0] for s in library.skipped} == {
            "scan.pdf": "scanned",
            "secret.pdf": "locked",
            "secret.xlsx": "locked",
            "bomb.docx": "too large",
            "deep.html": "broken",
            **{f"cut.{suffix}": "broken" for suffix in ("pdf", "docx", "pptx", "xlsx")},
        }
        assert [document["text"] for document in library.documents()] == ["Apples."]
