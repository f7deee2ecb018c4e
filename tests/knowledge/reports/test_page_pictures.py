"""The picture of a cited page: where its marks are, and which files it may come from."""

from io import BytesIO

import pytest
from fpdf import FPDF
from langchain_core.documents import Document
from PIL import Image, ImageChops
from playwright.sync_api import expect
from pypdfium2 import PdfDocument

from rolegraph.graphs import answer_html, research
from rolegraph.knowledge import Library

QUESTION = "What did research cost in 2023?"
ANSWER = "Research cost 640 in 2023. [1]"
PICTURE = "data:image/"


def write_accounts(file, research="640", pages_before=1):
    """Only the cell that the answer rests on is blue, so a test can see where it is."""
    rows = [("", "2023", "2022"), ("Revenue", "5,200", "4,000"), ("Marketing", "640", "640")]
    rows += [("Research", research, "640"), ("Net income", "780", "395")]
    pdf = FPDF(unit="pt")
    pdf.set_font("helvetica", size=11)
    for _ in range(pages_before):
        pdf.add_page()
        pdf.text(50, 100, "Acme was founded in Leeds.")
    pdf.add_page()
    for line, row in enumerate(rows):
        for column, (x, cell) in enumerate(zip((50, 340, 440), row, strict=True)):
            pdf.set_text_color(0, 0, 255 * ((line, column) == (3, 1)))
            pdf.text(x, 200 + 18 * line, cell)
    pdf.output(file)


@pytest.fixture
def accounts(tmp_path):
    (tmp_path / "docs").mkdir()
    write_accounts(file := tmp_path / "docs" / "my accounts #1.pdf")
    return file


def answer(library, text=ANSWER):
    return research(library, writer=lambda _: text).invoke({"task": QUESTION})


@pytest.mark.parametrize("rotation", [0, 90])
def test_the_page_is_shown_with_its_cell_marked_and_linked(opened, accounts, tmp_path, rotation):
    pdf = PdfDocument(accounts.read_bytes())
    pdf[1].set_rotation(rotation)
    pdf.save(accounts)
    html = answer_html(answer(Library(accounts), f"{ANSWER} Net income was 780. [1]"))
    assert html.count(PICTURE) == 1
    (tmp_path / "page.html").write_text(html, "utf-8")
    page = opened(tmp_path / "page.html")
    page.set_viewport_size({"width": 1280, "height": 3000})
    page.locator(".citation").first.click()
    panel = page.get_by_role("dialog")
    expect(panel.get_by_role("link")).to_have_attribute("href", f"{accounts.as_uri()}#page=2")
    picture = panel.get_by_role("img", name=f"Page 2 of {accounts.name}")
    boxes = [mark.bounding_box() for mark in picture.locator("rect.mark").all()]
    page.locator("rect").evaluate_all("all => all.forEach(rect => rect.remove())")
    red, _, blue = Image.open(BytesIO(picture.screenshot())).convert("RGB").split()
    inked = ImageChops.subtract(blue, red).point(lambda lead: lead > 100).getbbox()
    corner = picture.bounding_box()
    left, top = (min(box[side] for box in boxes) - corner[side] for side in "xy")
    right = max(box["x"] + box["width"] for box in boxes) - corner["x"]
    bottom = max(box["y"] + box["height"] for box in boxes) - corner["y"]
    assert left - 2 <= inked[0] and top - 2 <= inked[1]
    assert inked[2] <= right + 2 and inked[3] <= bottom + 2
    assert (right - left) * (bottom - top) < 4 * (inked[2] - inked[0]) * (inked[3] - inked[1])


@pytest.mark.parametrize("is_read_again", [False, True])
@pytest.mark.parametrize("change", [{"research": "999"}, {"pages_before": 2}, None])
def test_a_file_that_has_changed_or_gone_shows_no_page(accounts, change, is_read_again):
    (accounts.parent / "other.md").write_text("Tea is at four.")
    run = answer(Library(accounts.parent))
    assert PICTURE in answer_html(run)
    if change:
        write_accounts(accounts, **change)
    else:
        accounts.unlink()
    if is_read_again:
        Library(accounts.parent)
    html = answer_html(run)
    assert PICTURE not in html and "file://" not in html
    assert "the file is not here as it was read" in html and "<mark>640</mark>" in html


def test_a_path_that_is_only_named_gives_no_picture(accounts, tmp_path):
    real = answer(Library(accounts))["evidence"][0]
    unread = tmp_path / "private.pdf"
    unread.write_bytes(accounts.read_bytes())
    named = [
        real | {"source": str(unread)},
        real | {"text": "Research"},
        real | {"text": f"{real['text']}\n| Bribes | 7 | 8 |"},
        real | {"location": "page 1"},
        real | {"source": "web", "metadata": {"source": str(accounts), "page": 2}},
    ]
    for passage in named:
        html = answer_html(answer(lambda query, passage=passage: [passage]))
        assert PICTURE not in html and "file://" not in html
    assert PICTURE in answer_html(answer(lambda query: [real]))


def test_pages_that_your_own_reader_numbers_get_no_picture(accounts):
    def reader(path):
        return [Document("Research cost 640 in 2023.", metadata={"page_label": "1"})]

    run = answer(Library(accounts, readers={".pdf": reader}))
    assert run["evidence"][0]["location"] == "page 1"
    assert PICTURE not in answer_html(run)


def test_a_relative_source_starts_from_the_folder_of_the_run(accounts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = answer(Library("docs"))
    del run["evidence"][0]["metadata"]  # The first release stored none.
    monkeypatch.chdir(accounts.parent)
    assert PICTURE not in answer_html(run)
    assert PICTURE in answer_html(run, folder=tmp_path)


def test_pictures_and_links_can_each_be_left_out(accounts):
    run = answer(Library(accounts))
    html = answer_html(run, file_links=False)
    assert PICTURE in html and "file://" not in html
    html = answer_html(run, max_pictures=0)
    assert PICTURE not in html and "#page=2" in html and "to keep this file small" in html
