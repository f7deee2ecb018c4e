import datetime

import openpyxl
import pytest
import xlsxwriter
import xlwt
from open_documents import cell, paragraph, table, write_open_document

from rolegraph.knowledge import Library

ACCOUNTS = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'
BY_SIZE = '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0'
CELLS = [
    (0.0754, "0%", "7.54%"),
    (7, '0"%"', "7%"),
    (1200.5, "[$€-407]#,##0", "€1200.5"),
    (-3, "[$CHF-807] 0", "CHF -3"),
    (-1234.5, ACCOUNTS, "-$1234.5"),
    (0, ACCOUNTS, "$0"),
    (0, '0;-0;"-"', "0"),
    (5, '0" kg"', "5 kg"),
    (12_500_000, "#,##0,", "12500"),
    (125_000, '0\\.0,"万元"', "12.5万元"),
    (12_500_000, BY_SIZE, "12.5M"),
    (2_500, BY_SIZE, "2.5K"),
    (501, "00000", "00501"),
    (1.2e-7, "0.00E+00", "1.2e-07"),
    (1, '"Yes";;"No"', "Yes"),
    (42, ";;;", ""),
    (1.5, "[h]:mm", "36:00:00"),
    (datetime.date(2024, 1, 2), "dd/mm/yyyy", "2024-01-02"),
    (True, "General", "True"),
]


def values_in(path):
    [document] = Library(path).documents()
    return [line.split("|")[2].strip() for line in document["text"].splitlines()[2:]]


def write_xlsx(path, cells):
    book = openpyxl.Workbook()
    for row, (value, number_format) in enumerate(cells, 1):
        book.active.cell(row, 1, "label")
        book.active.cell(row, 2, value).number_format = number_format
    book.save(path)


def write_xls(path, cells):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet")
    for row, (value, number_format) in enumerate(cells):
        sheet.write(row, 0, "label")
        sheet.write(row, 1, value, xlwt.easyxf(num_format_str=number_format))
    book.save(path)


def write_ods(path, cells, styles=""):
    label = cell(paragraph("label"))
    write_open_document(path, table([label, label], *([label, one] for one in cells)), styles)


@pytest.mark.parametrize(("name", "write"), [("a.xlsx", write_xlsx), ("a.xls", write_xls)])
def test_a_value_is_unrounded_but_has_the_unit_and_scale_that_it_shows(tmp_path, name, write):
    write(tmp_path / name, [("Value", "General"), *(one[:2] for one in CELLS)])
    assert values_in(tmp_path / name) == [shown for *_, shown in CELLS]


def test_an_open_workbooks_values_are_written_as_excels_are(tmp_path):
    digits = '<number:number number:min-integer-digits="1" number:display-factor="{}"/>'
    loss = '<style:map style:condition="value()&lt;0" style:apply-style-name="millions"/>'
    kinds = {
        "share": ("percentage", digits.format(1) + "<number:text>%</number:text>"),
        "millions": ("number", digits.format(1000000) + "<number:text>M</number:text>"),
        "weight": ("number", digits.format(1) + f"<number:text> kg</number:text>{loss}"),
    }
    styles = "".join(
        f'<number:{kind}-style style:name="{name}">{inside}</number:{kind}-style><style:style '
        f'style:name="{name}" style:family="table-cell" style:data-style-name="{name}"/>'
        for name, (kind, inside) in kinds.items()
    )
    number = 'office:value-type="float" office:value="{}" table:style-name="{}"'
    cells = {
        "7.54%": number.format(0.0754, "share"),
        "12.5M": number.format(12_500_000, "millions"),
        "5 kg": number.format(5, "weight"),
        "-2M": number.format(-2_000_000, "weight"),
        "3 EUR": 'office:value-type="currency" office:value="3" office:currency="EUR"',
        "2024-01-02": 'office:value-type="date" office:date-value="2024-01-02"',
    }
    write_ods(tmp_path / "a.ods", [cell(paragraph("###"), one) for one in cells.values()], styles)
    assert values_in(tmp_path / "a.ods") == [*cells]


def test_formulas_with_no_stored_value_are_named_and_left_blank(tmp_path):
    write_xlsx(tmp_path / "blank.xlsx", [("Value", "General"), ("=1+1", "0")])
    write_xls(tmp_path / "blank.xls", [("Value", "General"), (xlwt.Formula("1+1"), "0")])
    write_ods(tmp_path / "blank.ods", [cell("", 'table:formula="of:=1+1"')])
    for name, results in [("zeroed", [0]), ("saved", [0, 2])]:
        with xlsxwriter.Workbook(tmp_path / f"{name}.xlsx") as book:
            sheet = book.add_worksheet("Sheet")
            sheet.write_row(0, 0, ["label", "Value"])
            for row, result in enumerate(results, 1):
                sheet.write(row, 0, "label")
                sheet.write_formula(row, 1, "=1+1", None, result)
    warnings = Library(tmp_path).partly_read
    assert len(warnings) == 4
    for warning in warnings:
        assert "no value is stored for Sheet!B2," in warning["reason"]
        assert values_in(warning["source"]) == [""]
    assert values_in(tmp_path / "saved.xlsx") == ["0", "2"]


def test_repeated_rows_keep_their_numbers_and_text_boxes_are_read(tmp_path):
    box = f"<draw:frame><draw:text-box>{paragraph('Draft only.')}</draw:text-box></draw:frame>"
    comment = f"<office:annotation>{paragraph('Unseen.')}</office:annotation>"
    gap = '<table:table-row table:number-rows-repeated="1000000"><table:table-cell '
    gap += 'table:number-columns-repeated="16384"/></table:table-row>'
    sheet = table([cell(paragraph("Item") + box)], [cell(comment + paragraph("Tea"))])
    between = "</table:table-row><table:table-row"
    write_open_document(
        tmp_path / "a.ods", sheet.replace(between, between.replace("><", f">{gap}<"))
    )
    library = Library(tmp_path)
    assert library.search("tea")[0].location == 'sheet "Sheet", rows 1-1000002'
    assert library.search("draft")[0].location == 'sheet "Sheet", text box'
    assert library.search("unseen") == []


def test_a_text_box_on_an_excel_sheet_is_read(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Sheet").insert_textbox("B2", "Draft only.")
    assert Library(tmp_path).search("draft")[0].location == 'sheet "Sheet", text box'
