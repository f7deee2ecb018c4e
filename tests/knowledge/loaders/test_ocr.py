import subprocess
import sys

import pypdfium2
import pytest
from pdfs import Sheet
from PIL import Image, ImageDraw, ImageFont

from rolegraph.graphs import research
from rolegraph.knowledge import Library

CHINESE_FONT = "wqy-microhei.ttc"


def scan_of(sheet):
    page = pypdfium2.PdfDocument(bytes(sheet.output()))[0]
    return page.render(scale=2, crop=(0, 600, 130, 60)).to_pil().convert("RGB")


@pytest.fixture
def notice():
    sheet = Sheet()
    sheet.say("Refunds are paid within 14 days of the return.")
    return scan_of(sheet)


@pytest.fixture
def mixed(tmp_path, notice):
    """A folder with a PDF whose first page has text, and whose second is a scan."""
    sheet = Sheet()
    sheet.say("Shipping is free.")
    sheet.new_page()
    sheet.image(notice, w=450)
    sheet.output(tmp_path / "terms.pdf")
    return tmp_path


def test_only_the_scanned_page_is_recognised_and_its_citation_says_so(mixed):
    library = Library(mixed)
    run = research(library).invoke({"task": "When are refunds paid?"})
    assert run["result"] == "Refunds are paid within 14 days of the return. [1]"
    assert run["evidence"][0]["location"] == "page 2 (OCR)"
    assert library.search("shipping")[0].location == "page 1"
    assert library.partly_read == []


def test_a_table_in_a_crooked_photograph_keeps_its_columns(tmp_path):
    sheet = Sheet()
    sheet.row("Item", "2023", "2022")
    sheet.row("Timber", "1,577", "1,300")
    sheet.row("Nails", "", "95")
    scan_of(sheet).rotate(92, Image.BICUBIC, expand=True, fillcolor="white").save(
        tmp_path / "a.jpg"
    )
    [passage] = Library(tmp_path).search("timber")
    assert passage.location == "picture (OCR)"
    assert passage.text.endswith("| Timber | 1,577 | 1,300 |\n| Nails |  | 95 |")


def test_a_chinese_scan_is_answered_from(tmp_path):
    try:
        font = ImageFont.truetype(CHINESE_FONT, 28)
    except OSError:
        pytest.skip(f"The font {CHINESE_FONT} is not installed.")
    picture = Image.new("RGB", (900, 200), "white")
    ImageDraw.Draw(picture).text((40, 80), "退款将在收到退货后14天内支付。", "black", font)
    picture.save(tmp_path / "条款.pdf")
    run = research(Library(tmp_path)).invoke({"task": "退款多少天内支付？"})
    assert "14天内支付" in run["result"]


def test_without_the_extra_the_page_is_named_until_it_is_installed(mixed, notice, monkeypatch):
    notice.save(mixed / "photo.png")
    (mixed / ".site").mkdir()
    (mixed / ".site/sitecustomize.py").write_text("import sys; sys.modules['rapidocr'] = None")
    program = (
        "import sys; from rolegraph.knowledge import Library; library = Library(sys.argv[1]); "
        "print(*[file['reason'] for file in library.skipped + library.partly_read], sep='\\n')"
    )
    with monkeypatch.context() as without:
        without.setenv("PYTHONPATH", str(mixed / ".site"))
        photo, pdf = subprocess.check_output([sys.executable, "-c", program, mixed]).splitlines()
    assert photo.startswith(b"scanned") and pdf.startswith(b"scanned: only pictures on page 2,")
    assert photo.endswith(b'pip install ".[ocr]"') and pdf.endswith(b'pip install ".[ocr]"')
    assert len(Library(mixed).search("refunds")) == 2
