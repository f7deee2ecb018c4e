import pytest
from pdfs import Sheet

from rolegraph.knowledge import check_claims

CRAFTS = [f"{a} {b}" for a in ("Oak", "Elm", "Ash", "Fir", "Yew") for b in "ABCDEFGHIJKLMNOP"]


def statement(sheet, labels):
    sheet.say("Statement of Costs", style="B", size=13)
    sheet.say("(in thousands)")
    sheet.put(380, "Year ended June 30,", align="C")
    sheet.down()
    sheet.row("", "2023", "2022")
    figures(sheet, labels)


def figures(sheet, labels):
    for label in labels:
        sheet.row(
            f"{label} workshop", f"{4000 + CRAFTS.index(label):,}", f"({CRAFTS.index(label)})"
        )


@pytest.mark.parametrize("repeats_header", [False, True])
def test_the_last_row_has_its_caption_unit_and_header_after_a_page_break(tmp_path, repeats_header):
    sheet = Sheet()
    statement(sheet, CRAFTS[:40])
    sheet.new_page()
    if repeats_header:
        sheet.put(380, "Year ended June 30,", align="C")
        sheet.down()
        sheet.row("", "2023", "2022")
    figures(sheet, CRAFTS[40:])
    sheet.row("Grand total", "9,870", "6,540")
    [passage] = sheet.library(tmp_path).search("grand total")
    assert passage.location == "page 2"
    assert passage.text.startswith(
        "Statement of Costs\n\n(in thousands)\n\n"
        "|  | Year ended June 30, 2023 | Year ended June 30, 2022 |\n"
    )
    claims = [
        "The grand total was 9.87 million in 2023. [1]",
        "The grand total was 9.87 million in 2022. [1]",
        "The grand total was $9,870 in 2023. [1]",
    ]
    flagged = [check_claims(c, [passage])[0]["verdict"] == "unsupported" for c in claims]
    assert flagged == [False, True, True]


def test_a_passage_from_the_middle_of_a_table_has_its_section(tmp_path):
    sheet = Sheet()
    statement(sheet, [])
    sheet.row("Closed sites:")
    for label in CRAFTS[:42]:
        sheet.row(f"{label} workshop and its yard", "1,000", "2,000")
    sheet.row("Kiln", "7", "8")
    [passage] = sheet.library(tmp_path).search("kiln")
    assert "| --- |\n| Closed sites: |  |  |\n" in passage.text
    assert "Oak A" not in passage.text


@pytest.mark.parametrize("cue", ["rules", "centred", "repeats"])
def test_a_name_over_several_columns_goes_to_each(tmp_path, cue):
    sheet = Sheet()
    leaves = ["Units", "Value"] * 2 if cue == "repeats" else ["Cars", "Vans", "Boats", "Ships"]
    for name, left, right in [("Home", 310, 420), ("Abroad", 470, 570)]:
        if cue == "centred":
            sheet.put((left + right) / 2, name, align="C")
        else:
            sheet.put(left, name)
        if cue == "rules":
            sheet.line(left, sheet.line_at + 3, right, sheet.line_at + 3)
    sheet.down()
    sheet.row("", *leaves)
    sheet.row("Sold", "1,100", "2,200", "3,300", "4,400")
    sheet.row("Held", "5,500", "", "", "8,800")
    a, b, c, d = leaves
    header, _, _, held = sheet.read(tmp_path).split("\n")
    assert header == f"|  | Home {a} | Home {b} | Abroad {c} | Abroad {d} |"
    assert held == "| Held | 5,500 |  |  | 8,800 |"


def test_the_first_line_of_a_wrapped_name_stays_in_its_column(tmp_path):
    sheet = Sheet()
    sheet.row("", "", "Accumulated", "")
    sheet.row("", "Cost", "wear", "Net")
    sheet.row("Tools", "90", "(30)", "60")
    assert sheet.read(tmp_path).startswith("|  | Cost | Accumulated wear | Net |")


def test_one_tables_years_are_not_carried_into_the_next(tmp_path):
    sheet = Sheet()
    for years, amounts in [(("2023", "2022"), ("15", "14")), (("2021", "2020"), ("13", "12"))]:
        sheet.row("June 30,", *years)
        sheet.row("Cash", *amounts)
    rule = "| --- | --- | --- |"
    assert sheet.read(tmp_path).split("\n\n") == [
        f"| June 30, | 2023 | 2022 |\n{rule}\n| Cash | 15 | 14 |",
        f"| June 30, | 2021 | 2020 |\n{rule}\n| Cash | 13 | 12 |",
    ]


def test_signs_join_their_figures_and_labels_wrap(tmp_path):
    sheet = Sheet()
    sheet.row("", "2023", "2022")
    sheet.row("Amounts owed to suppliers of timber, net of")
    sheet.put(290, "$")
    sheet.put(345, "$")
    sheet.row("discounts", "1,577", "(1,300)")
    sheet.put(350, "%")
    sheet.row("Share", "12.5", "-")
    assert sheet.read(tmp_path).split("\n")[2:] == [
        "| Amounts owed to suppliers of timber, net of discounts | $1,577 | $(1,300) |",
        "| Share | 12.5% | - |",
    ]


def test_a_ruled_table_has_its_merged_cells_in_each_row_and_column(tmp_path):
    sheet = Sheet()
    sheet.set_font("helvetica", size=10)
    with sheet.table(num_heading_rows=2) as table:
        top = table.row()
        top.cell("Region", rowspan=2)
        top.cell("Shop", rowspan=2)
        top.cell("2024", colspan=2)
        table.row(["Q1", "Q2"])
        north = table.row()
        north.cell("North", rowspan=2)
        for text in ["The old mill by the river, beside the stone bridge", "10", "20"]:
            north.cell(text)
        table.row(["Harbour", "30", ""])
    assert sheet.read(tmp_path).split("\n") == [
        "| Region | Shop | 2024 Q1 | 2024 Q2 |",
        "| --- | --- | --- | --- |",
        "| North | The old mill by the river, beside the stone bridge | 10 | 20 |",
        "| North | Harbour | 30 |  |",
    ]


def test_a_table_of_words_needs_no_rules(tmp_path):
    sheet = Sheet()
    sheet.set_font("helvetica", size=10)
    rows = [
        ["Plan", "Support", "Refunds"],
        ["Basic", "By email on working days, with an answer within the week", "None"],
        ["Pro", "By phone", "In the first month, if the account has not been used at all"],
    ]
    with sheet.table(rows, borders_layout="NONE", text_align="L", v_align="T", line_height=12):
        pass
    lines = sheet.read(tmp_path).split("\n")
    assert lines[:1] + lines[2:] == [f"| {' | '.join(row)} |" for row in rows]


def test_a_table_that_is_turned_on_its_page_is_read(tmp_path):
    sheet = Sheet()
    with sheet.rotation(90, 300, 300):
        sheet.row("", "2023", "2022")
        sheet.row("Cash", "15", "14")
    assert sheet.read(tmp_path) == "|  | 2023 | 2022 |\n| --- | --- | --- |\n| Cash | 15 | 14 |"


def test_names_with_only_a_space_between_them_keep_to_their_columns(tmp_path):
    sheet, at = Sheet(), (340, 406, 472)
    sheet.row("", "FISCAL 2023", "FISCAL 2022", "% CHANGE", at=at, style="B")
    sheet.row("Boots", "4,543", "4,111", "11%", at=at)
    assert sheet.read(tmp_path).startswith("|  | FISCAL 2023 | FISCAL 2022 | % CHANGE |")


def test_the_last_line_of_a_name_may_look_like_a_figure(tmp_path):
    sheet = Sheet()
    sheet.down()
    sheet.put(50, "Asset")
    sheet.put(340, "Total", align="R")
    sheet.put(420, "Level", align="R", lift=11)
    sheet.put(412, "2", align="R")
    sheet.down()
    sheet.row("Cash", "1,326", "1,248")
    sheet.row("Bonds", "2,273", "38")
    assert sheet.read(tmp_path).startswith("| Asset | Total | Level 2 |")


def test_a_year_under_a_pair_of_names_serves_both(tmp_path):
    sheet = Sheet()
    sheet.row("", "Shares", "Amount", "Shares", "Amount")
    sheet.row("", "", "2023", "", "2022")
    sheet.row("Spring", "17", "4,600", "21", "6,200")
    assert "| Shares 2023 | Amount 2023 | Shares 2022 | Amount 2022 |" in sheet.read(tmp_path)


def test_a_table_of_words_is_not_the_header_of_the_next_table(tmp_path):
    sheet = Sheet()
    sheet.row("Record date", "Payable date", style="B")
    sheet.row("March 9", "April 2")
    sheet.row("May 11", "June 4")
    sheet.row("Quarter", "Spring", "Summer", style="B")
    sheet.row("Sales", "117", "123")
    assert "| Quarter | Spring | Summer |\n| --- | --- | --- |\n| Sales |" in sheet.read(tmp_path)


def test_a_label_that_wraps_above_its_figures_stays_out_of_the_header_and_the_row_before(tmp_path):
    sheet = Sheet()
    sheet.row("", "Place", "2023", style="B")
    sheet.say("Held for sale:", gap=1)
    for label, figure in (("options", "118"), ("swaps", "152")):
        sheet.put(50, "Forward contracts and")
        sheet.put(340, "Other", align="R")
        sheet.down(10)
        sheet.row(label, "assets", figure)
    lines = sheet.read(tmp_path).split("\n")
    assert lines[0] == "|  | Place | 2023 |"
    assert lines[-2:] == [
        "| Forward contracts and options | Other assets | 118 |",
        "| Forward contracts and swaps | Other assets | 152 |",
    ]


def test_a_rule_that_is_drawn_cell_by_cell_gives_its_name_to_every_column(tmp_path):
    sheet = Sheet()
    sheet.put(345, "At fair value")
    for left in (265, 345, 425):
        sheet.line(left, sheet.line_at + 3, left + 77, sheet.line_at + 3)
    sheet.down()
    sheet.row("", "Low", "Mid", "Total")
    sheet.row("Debt", "10", "60", "70")
    assert "| At fair value Low | At fair value Mid | At fair value Total |" in sheet.read(tmp_path)


def test_figures_halfway_between_two_lines_have_both_as_their_label(tmp_path):
    sheet = Sheet()
    sheet.row("", "2023", "2022")
    sheet.row("Yield", "4.5", "4.3")
    sheet.say("Expected Volatility", "Of The Shares", gap=1)
    sheet.put(340, "26.5", align="R", lift=20.5)
    sheet.put(420, "20.9", align="R", lift=20.5)
    sheet.row("Term", "5.1", "5.2")
    assert "| Expected Volatility Of The Shares | 26.5 | 20.9 |" in sheet.read(tmp_path)


def test_a_first_row_of_amounts_in_words_is_not_part_of_the_header(tmp_path):
    sheet = Sheet()
    sheet.row("", "2021", "2020")
    sheet.row("Expected life", "7 years", "5 years")
    sheet.row("Volatility", "14%", "15%")
    assert "| --- |\n| Expected life | 7 years | 5 years |" in sheet.read(tmp_path)
