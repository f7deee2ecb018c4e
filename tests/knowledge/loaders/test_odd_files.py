"""Files that are misnamed, locked, damaged or made to be far larger than they look."""

import random
import struct
from pathlib import Path

import docx
import openpyxl
import pptx
import pytest
import xlwt
from open_documents import cell, paragraph, table, write_open_document

from rolegraph.knowledge import Library

DOC = Path(__file__).with_name("terms.doc").read_bytes()
SUFFIXES = [".doc", ".docx", ".odt", ".rtf", ".xls", ".xlsx", ".ods", ".pptx"]


def write(path):
    """Write a file with the word "Fees", in the format that its suffix names."""
    match path.suffix:
        case ".doc":
            path.write_bytes(DOC)
        case ".docx":
            (document := docx.Document()).add_paragraph("Fees")
            document.save(path)
        case ".odt" | ".ods":
            write_open_document(path, table([cell(paragraph("Fees"))]))
        case ".rtf":
            path.write_text(r"{\rtf1 F\'65es}")
        case ".xls":
            (old := xlwt.Workbook()).add_sheet("A").write(0, 0, "Fees")
            old.save(path)
        case ".xlsx":
            (book := openpyxl.Workbook()).active.append(["Fees"])
            book.save(path)
        case ".pptx":
            deck = pptx.Presentation()
            deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Fees"
            deck.save(path)
    return path.read_bytes()


def reason_for(path):
    path.with_name("other.txt").write_text("Other.")
    [skipped] = Library([path, path.with_name("other.txt")]).skipped
    return skipped["reason"]


@pytest.mark.parametrize("real", SUFFIXES)
def test_a_file_is_read_alike_under_any_suffix(tmp_path, real):
    data = write(tmp_path / f"a{real}")
    for suffix in [*SUFFIXES, ".txt", ".csv", ".html"]:
        (tmp_path / f"a{suffix}").write_bytes(data)
    library = Library(tmp_path)
    [text] = {document["text"] for document in library.documents()}
    assert "Fees" in text
    assert library.skipped == []


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.xls", "Item\tPrice\nTea\t2", "utf-16"),
        ("a.xls", "<table><tr><td>Item<td>Price<tr><td>Tea<td>2</table>", "utf-8-sig"),
        (
            "a.doc",
            "MIME-Version: 1.0\nContent-Type: text/html\nContent-Transfer-Encoding: "
            "quoted-printable\n\n<table><tr><td>Item<td>Price<tr><td>T=65a<td>2</table>",
            "ascii",
        ),
    ],
)
def test_exports_that_only_pose_as_office_files_are_read(tmp_path, name, text, encoding):
    (tmp_path / name).write_text(text, encoding)
    [document] = Library(tmp_path).documents()
    assert document["text"] == "| Item | Price |\n| --- | --- |\n| Tea | 2 |"


@pytest.mark.parametrize("suffix", [suffix for suffix in SUFFIXES if suffix != ".rtf"])
def test_a_file_with_a_password_is_named_as_locked(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    if suffix in (".odt", ".ods"):
        write_open_document(path, "", encryption="<manifest:encryption-data/>")
    elif suffix == ".doc":
        data = bytearray(DOC)
        data[data.index(b"\xec\xa5") + 11] |= 1  # This flag in the file's header means encrypted.
        path.write_bytes(data)
    elif suffix == ".xls":
        # The record that gives the cipher takes the place of one that is not needed.
        path.write_bytes(write(path).replace(b"\xe1\0\2\0\xb0\4", b"\x2f\0\2\0\1\0"))
    else:
        # A newer file is encrypted into a stream of this name, in the older files' container.
        data = bytearray(write(tmp_path / "container.xls"))
        at = data.index("Workbook".encode("utf-16-le"))
        data[at : at + 66] = struct.pack("<64sH", "EncryptedPackage".encode("utf-16-le"), 34)
        path.write_bytes(data)
    assert reason_for(path) == "locked: it needs a password, so save a copy without one"


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_file_that_is_cut_short_is_named_as_broken(tmp_path, suffix):
    data = write(path := tmp_path / f"a{suffix}")
    path.write_bytes(data[: len(data) // 2])
    assert reason_for(path).startswith(f"broken: not a sound {suffix} file")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_random_bytes_are_never_taken_for_text(tmp_path, suffix):
    (path := tmp_path / f"a{suffix}").write_bytes(random.Random(0).randbytes(5000))
    assert reason_for(path).startswith(("broken", "unreadable"))


@pytest.mark.parametrize("name", ["a.ods", "a.odt"])
def test_billions_of_repeated_cells_are_refused(tmp_path, name):
    row = [cell(paragraph("x"), 'table:number-columns-repeated="16384"')]
    sheet = table(row, row_attributes='table:number-rows-repeated="1000000"')
    write_open_document(tmp_path / name, sheet)
    assert reason_for(tmp_path / name).startswith("too large")


def test_a_few_cells_that_span_a_huge_table_are_refused(tmp_path):
    book = openpyxl.Workbook()
    for at in range(1, 4_000):
        book.active.cell(at, at, "x")
    book.save(tmp_path / "a.xlsx")
    assert reason_for(tmp_path / "a.xlsx").startswith("too large")


def test_endless_nesting_is_refused(tmp_path):
    (tmp_path / "a.rtf").write_text(r"{\rtf1" + "{" * 100_000 + "x" + "}" * 100_001)
    (tmp_path / "a.rst").write_text("".join(f"{' ' * n}.. only:: x\n\n" for n in range(100)))
    spans = "<text:span>" * 5_000 + "x" + "</text:span>" * 5_000
    write_open_document(tmp_path / "a.odt", paragraph(spans))
    for name in ("a.rtf", "a.rst", "a.odt"):
        assert reason_for(tmp_path / name).startswith("broken")
