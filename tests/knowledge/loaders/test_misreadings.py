"""A reader gives the text that the page shows. Each test builds its own file."""

import random

import docx
import openpyxl
import pptx
import pytest
import xlsxwriter
import xlwt
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from open_documents import cell, merged_table, paragraph, table, write_open_document
from pptx.oxml import parse_xml as parse_slide_xml
from pptx.util import Inches

from rolegraph.graphs import research
from rolegraph.knowledge import Library, check_claims

NAMESPACES = (
    f'{nsdecls("w", "m", "a", "w14")} xmlns:wps="urn:shapes" xmlns:a14="urn:drawing" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
EQUATION = (
    "<m:oMath><m:r><m:t>y=2</m:t></m:r><m:f><m:num><m:r><m:t>a+b</m:t></m:r></m:num><m:den>"
    "<m:sSup><m:e><m:r><m:t>10</m:t></m:r></m:e><m:sup><m:r><m:t>6</m:t></m:r></m:sup></m:sSup>"
    "</m:den></m:f></m:oMath>"
)


def text_of(folder):
    [document] = Library(folder).documents()
    return "\n".join(" ".join(line.split()) for line in document["text"].splitlines() if line)


def word_file(folder, *paragraphs, numbering=""):
    document = docx.Document()
    for xml in paragraphs:
        document.element.body.insert(-1, parse_xml(f"<w:p {NAMESPACES}>{xml}</w:p>"))
    document.part.numbering_part.element.extend(parse_xml(f"<all {NAMESPACES}>{numbering}</all>"))
    document.save(folder / "a.docx")


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def slide_file(folder, draw):
    deck = pptx.Presentation()
    draw(deck.slides.add_slide(deck.slide_layouts[6]).shapes)
    deck.save(folder / "a.pptx")


def box(shapes, text, x=0, y=0):
    shape = shapes.add_textbox(Inches(x), Inches(y), Inches(2), Inches(0.5))
    shape.text = text
    return shape


# Each run is its text and whether it is struck or raised.
RUNS = [("Pay $40", ""), ("1", "raised"), (" in ", ""), ("30", "struck"), ("14 days, 10", "")]
RUNS += [("-6", "raised"), (" of it on the 2", ""), ("nd", "raised")]


def marked_word(folder):
    styles = {"": "", "raised": '<w:vertAlign w:val="superscript"/>', "struck": "<w:dstrike/>"}
    hidden = run("Secret.", "<w:vanish/>")
    word_file(folder, "".join(run(text, styles[kind]) for text, kind in RUNS) + hidden)


def marked_slide(folder):
    def draw(shapes):
        line = box(shapes, "").text_frame.paragraphs[0]
        for text, kind in RUNS:
            added = line.add_run()
            added.text = text
            if kind:
                name, value = ("baseline", "30000") if kind == "raised" else ("strike", "sngStrike")
                added.font._element.set(name, value)

    slide_file(folder, draw)


def marked_sheet(folder):
    with xlsxwriter.Workbook(folder / "a.xlsx") as book:
        styles = {"": {}, "raised": {"font_script": 1}, "struck": {"font_strikeout": True}}
        parts = [part for text, kind in RUNS for part in (book.add_format(styles[kind]), text)]
        sheet = book.add_worksheet()
        sheet.write_rich_string("A1", *parts)
        sheet.write("A2", 30, book.add_format(styles["struck"]))


def marked_page(folder):
    tags = {"": "{}", "raised": "<sup>{}</sup>", "struck": "<del>{}</del>"}
    styled = '<span style="text-decoration: line-through">30</span>'
    (folder / "a.html").write_text("".join(tags[kind].format(text) for text, kind in RUNS) + styled)


def marked_page_with_classes(folder):
    rules = "/* {} */ .c1, span.struck {text-decoration: line-through} p.plain {top: -9px}"
    rules += "@media screen {.raised {vertical-align:super}}"
    spans = "".join(f'<span class="c0 {kind or "plain"}">{text}</span>' for text, kind in RUNS)
    (folder / "a.html").write_text(f"<style>{rules}</style>{spans}")


def marked_filing(folder):
    styles = {"": "margin-top:-3pt", "raised": "position:relative;top:-3.5pt"}
    styles["struck"] = "TEXT-DECORATION: LINE-THROUGH"
    spans = (f'<font style="{styles[kind]}">{text}</font>' for text, kind in RUNS)
    (folder / "a.html").write_text("".join(spans))


def marked_word_by_position(folder):
    styles = {"": '<w:position w:val="1"/>', "raised": '<w:position w:val="8"/>'}
    word_file(folder, "".join(run(text, styles.get(kind, "<w:strike/>")) for text, kind in RUNS))


def marked_xls(folder):
    fonts = {"": "", "raised": "escapement superscript", "struck": "struck_out on"}
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet")
    sheet.write_rich_text(0, 0, [(text, xlwt.easyfont(fonts[kind])) for text, kind in RUNS])
    sheet.write(1, 0, 30, xlwt.easyxf("font: struck_out on"))
    book.save(folder / "a.xls")


def marked_odt(folder):
    write_open_document(folder / "a.odt", paragraph(*RUNS, ("Secret.", "hidden")))


def marked_ods(folder):
    runs = [(text, kind.replace("struck", "struck-in-calc")) for text, kind in RUNS]
    write_open_document(folder / "a.ods", table([cell(paragraph(*runs))]))


def marked_rtf(folder):
    groups = {"": "%s", "raised": r"{\super %s}", "struck": r"{\strike %s}"}
    body = "".join(groups[kind] % text for text, kind in RUNS)
    (folder / "a.rtf").write_text(rf"{{\rtf1 {body}{{\v Secret.}}}}")


def marked_rst(folder):
    roles = {"": "{}", "raised": r"\ :sup:`{}`\ ", "struck": r"\ :strike:`{}`\ "}
    (folder / "a.rst").write_text("".join(roles[kind].format(text) for text, kind in RUNS) + "\\")


MARKED = [marked_word, marked_word_by_position, marked_slide, marked_sheet, marked_xls]
MARKED += [marked_page, marked_page_with_classes, marked_filing]
MARKED += [marked_odt, marked_ods, marked_rtf, marked_rst]


@pytest.mark.parametrize("write", MARKED)
def test_raised_numbers_stay_apart_and_struck_text_is_left_out(tmp_path, write):
    write(tmp_path)
    assert text_of(tmp_path).strip("|-\n ") == "Pay $40^1 in 14 days, 10^-6 of it on the 2nd"


def test_struck_markdown_supports_nothing_and_code_keeps_its_tildes(tmp_path):
    source = "Refunds take ~~30\ndays~~ 14 days.\n\nUse `a ~~b~~`.\n\n~~~\nx ~~y~~\n~~~\n"
    (tmp_path / "a.md").write_text(source)
    [passage] = Library(tmp_path).search("refunds")
    assert ("30" in passage.text, passage.location) == (False, "lines 1-7")
    assert passage.text.count("~~b~~") == passage.text.count("~~y~~") == 1
    assert check_claims("Refunds take 30 days. [1]", [source])[0]["verdict"] == "unsupported"


ROWS = [
    ["Region", "Plan", "2023", "", "2024", ""],
    ["", "", "H1", "H2", "H1", "H2"],
    ["North", "Gold", "1", "2", "3", "4"],
    ["", "Basic", "5", "", "7", "8"],
]
MERGES = [(0, 0, 1, 0), (0, 1, 1, 1), (0, 2, 0, 3), (0, 4, 0, 5), (2, 0, 3, 0), (3, 2, 3, 3)]


def fill(grid):
    for top, left, bottom, right in MERGES:
        grid.cell(top, left).merge(grid.cell(bottom, right))
    for at, row in enumerate(ROWS):
        for column, text in enumerate(row):
            if text:
                grid.cell(at, column).text = text


def merged_word(folder):
    document = docx.Document()
    fill(document.add_table(4, 6))
    document.save(folder / "a.docx")


def merged_slide(folder):
    slide_file(folder, lambda shapes: fill(shapes.add_table(4, 6, 0, 0, 900, 900).table))


def merged_sheet(folder):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    for top, left, bottom, right in MERGES:
        book.active.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    book.save(folder / "a.xlsx")


def merged_page(folder):
    (folder / "a.html").write_text(
        "<table><tr><td rowspan=2>Region<td rowspan=2>Plan<td colspan=2>2023<td colspan=2>2024"
        "<tr><td>H1<td>H2<td>H1<td>H2<tr><td rowspan=2>North<td>Gold<td>1<td>2<td>3<td>4"
        "<tr><td>Basic<td colspan=2>5<td>7<td>8</table>"
    )


def merged_xls(folder):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet", cell_overwrite_ok=True)
    for top, left, bottom, right in MERGES:
        sheet.merge(top, bottom, left, right)
    for at, row in enumerate(ROWS):
        for column, text in enumerate(row):
            sheet.write(at, column, int(text) if text.isdigit() else text)
    book.save(folder / "a.xls")


def merged_odt(folder):
    write_open_document(folder / "a.odt", merged_table(ROWS, MERGES))


def merged_ods(folder):
    write_open_document(folder / "a.ods", merged_table(ROWS, MERGES))


def merged_rtf(folder):
    (folder / "a.rtf").write_text(
        r"""{\rtf1\trowd\clvmgf\cellx1000\clvmgf\cellx2000\cellx4000\cellx6000
        \intbl Region\cell Plan\cell 2023\cell 2024\cell\row
        \trowd\clvmrg\cellx1000\clvmrg\cellx2000\cellx3000\cellx4000\cellx5000\cellx6000
        \cell\cell H1\cell H2\cell H1\cell H2\cell\row
        \trowd\clvmgf\cellx1000\cellx2000\cellx3000\cellx4000\cellx5000\cellx6000
        North\cell Gold\cell 1\cell 2\cell 3\cell 4\cell\row
        \trowd\clvmrg\cellx1000\cellx2000\clmgf\cellx3000\clmrg\cellx4000\cellx5000\cellx6000
        \cell Basic\cell 5\cell\cell 7\cell 8\cell\row}"""
    )


def merged_rst(folder):
    (folder / "a.rst").write_text(
        """
        +--------+-------+---------+---------+
        | Region | Plan  | 2023    | 2024    |
        |        |       +----+----+----+----+
        |        |       | H1 | H2 | H1 | H2 |
        +========+=======+====+====+====+====+
        | North  | Gold  | 1  | 2  | 3  | 4  |
        |        +-------+----+----+----+----+
        |        | Basic | 5       | 7  | 8  |
        +--------+-------+---------+----+----+
        """
    )


MERGED = [merged_word, merged_slide, merged_sheet, merged_page, merged_xls]
MERGED += [merged_odt, merged_ods, merged_rtf, merged_rst]


@pytest.mark.parametrize("write", MERGED)
def test_merged_cells_give_each_cell_its_whole_row_and_column_label(tmp_path, write):
    write(tmp_path)
    header, _, *rows = text_of(tmp_path).splitlines()
    assert header == "| Region | Plan | 2023 H1 | 2023 H2 | 2024 H1 | 2024 H2 |"
    assert rows == ["| North | Gold | 1 | 2 | 3 | 4 |", "| North | Basic | 5 | 5 | 7 | 8 |"]


def test_a_header_of_two_rows_with_an_empty_corner(tmp_path):
    rows = "<tr><td><td colspan=2>Sales<tr><td><td>Home<td>Abroad<tr><td>Tea<td>1<td>2"
    (tmp_path / "a.html").write_text(f"<table>{rows}</table>")
    assert text_of(tmp_path).splitlines()[0] == "| | Sales Home | Sales Abroad |"


@pytest.mark.parametrize(
    ("lines", "header"),
    [
        (",2023,,2024,\nItem,H1,H2,H1,H2", "| Item | 2023 H1 | 2023 H2 | 2024 H1 | 2024 H2 |"),
        ("Item,A,,B,\n,H1,H2,H1,H2", "| Item | A H1 | A H2 | B H1 | B H2 |"),
        ("Kind,A,A,B,B\nItem,H1,H2,H1,H2", "| Kind Item | A H1 | A H2 | B H1 | B H2 |"),
        ("Item,A,B,C,D\n,kg,kg,$,", "| Item | A kg | B kg | C $ | D |"),
        ("Item,A,B,C,D\nMilk,n/a,n/a,none,none", "| Item | A | B | C | D |"),
        ("Prices,,,Draft,\nItem,A,B,C,D", "| Item | A | B | C | D |"),
    ],
)
def test_a_header_of_two_rows_needs_no_merged_cells(tmp_path, lines, header):
    (tmp_path / "a.csv").write_text(f"{lines}\nTea,1,2,3,4\nRice,5,6,7,8\n")
    assert f"{header}\n| ---" in text_of(tmp_path)


def test_a_cell_can_span_hundreds_of_rows(tmp_path):
    rows = "<tr><td rowspan=300>North" + "<tr>".join(f"<td>{n}" for n in range(300))
    (tmp_path / "a.html").write_text(f"<table><tr><td>Region<td>Shop{rows}</table>")
    assert text_of(tmp_path).splitlines()[-1] == "| North | 299 |"


def test_words_that_recur_in_their_column_are_data(tmp_path):
    rows = "<tr><td><td colspan=2>Open<tr><td>Shop<td>Yes<td>No<tr><td>Depot<td>Yes<td>Yes"
    (tmp_path / "a.html").write_text(f"<table>{rows}</table>")
    assert "| Shop | Yes | No |" in text_of(tmp_path)


def test_a_row_of_data_under_a_merged_heading_stays_a_row_and_a_title_is_written_once(tmp_path):
    (tmp_path / "a.html").write_text(
        "<table><tr><td colspan=3>Staff<tr><td>Name<td colspan=2>Contact"
        "<tr><td>Sales<td>desk<td>phone"
        "<tr><td colspan=3>Abroad<tr><td>Export<td>post<td>fax</table>"
    )
    assert text_of(tmp_path).splitlines() == [
        "Staff",
        "| Name | Contact | Contact |",
        "| --- | --- | --- |",
        "| Sales | desk | phone |",
        "| Abroad | | |",
        "| Export | post | fax |",
    ]


@pytest.mark.parametrize("seed", range(20))
def test_no_cell_is_lost_however_a_table_is_merged(tmp_path, seed):
    dice, words, rows = random.Random(seed), [], ""
    for _ in range(dice.randint(1, 6)):
        rows += "<tr>"
        for _ in range(dice.choice([1, 3, 4, 70])):
            words.append(dice.choice(["w{}x", "{}.5"]).format(len(words)))
            across, down = dice.choices([1, 2, 3], [6, 2, 1], k=2)
            rows += f"<td colspan={across} rowspan={down}>{words[-1]}" + dice.choice(["", "<td>"])
    (tmp_path / "a.html").write_text(f"<table>{rows}</table>")
    assert set(words) <= set(text_of(tmp_path).split())


def test_words_automatic_numbers_are_read_as_shown(tmp_path):
    def scheme(id, *levels):
        written = "".join(
            f'<w:lvl w:ilvl="{at}"><w:start w:val="{start}"/><w:numFmt w:val="{style}"/>'
            f'<w:lvlText w:val="{text}"/></w:lvl>'
            for at, (start, style, text) in enumerate(levels)
        )
        return (
            f'<w:abstractNum w:abstractNumId="{id}">{written}</w:abstractNum>'
            f'<w:num w:numId="{id}"><w:abstractNumId w:val="{id}"/></w:num>'
        )

    def item(id, depth, text):
        place = f'<w:ilvl w:val="{depth}"/><w:numId w:val="{id}"/>'
        return f"<w:pPr><w:numPr>{place}</w:numPr></w:pPr>{run(text)}"

    numbering = scheme(
        70, (4, "decimal", "%1."), (1, "decimal", "%1.%2"), (1, "lowerLetter", "(%3)")
    )
    numbering += scheme(71, (3, "chineseCounting", "第%1条"))
    numbering += (
        '<w:num w:numId="72"><w:abstractNumId w:val="70"/><w:lvlOverride w:ilvl="0">'
        '<w:startOverride w:val="1"/></w:lvlOverride></w:num>'
    )
    items = [(70, 0, "Fees"), (70, 1, "Pay."), (70, 2, "Cash."), (70, 1, "Interest is due.")]
    items += [(70, 2, "Daily."), (71, 0, "退款。"), (72, 0, "Annex"), (72, 0, "Forms")]
    word_file(tmp_path, *(item(*one) for one in items), numbering=numbering)
    labels = [line.split()[0] for line in text_of(tmp_path).splitlines()]
    assert labels == ["4.", "4.1", "(a)", "4.2", "(a)", "第三条", "1.", "2."]
    assert "4.2 Interest is due." in Library(tmp_path).search("clause 4.2")[0].text


def test_lettered_lists_on_slides_and_pages(tmp_path):
    def draw(shapes):
        for line in box(shapes, "One\nTwo").element.iter("{*}p"):
            number = '<a:buAutoNum type="alphaLcParenBoth" startAt="2"/>'
            line.insert(0, parse_slide_xml(f"<a:pPr {NAMESPACES}>{number}</a:pPr>"))

    slide_file(tmp_path, draw)
    assert text_of(tmp_path / "a.pptx") == "(b) One\n(c) Two"
    (tmp_path / "a.html").write_text("<ol type=i start=4><li>One<li>Two</ol>")
    assert text_of(tmp_path / "a.html") == "- iv. One\n- v. Two"


def test_words_text_boxes_checkboxes_and_equations_are_read_once(tmp_path):
    inside = f"<w:txbxContent><w:p>{run('In a box.')}</w:p></w:txbxContent>"
    twice = (
        f'<w:r><mc:AlternateContent><mc:Choice Requires="wps"><w:drawing><wps:txbx>{inside}'
        f"</wps:txbx></w:drawing></mc:Choice><mc:Fallback><w:pict>{inside}</w:pict></mc:Fallback>"
        "</mc:AlternateContent></w:r>"
    )
    boxes = [
        f'<w:sdt><w:sdtPr><w14:checkbox><w14:checked w14:val="{ticked}"/></w14:checkbox></w:sdtPr>'
        f"<w:sdtContent>{run('☐☒'[ticked])}</w:sdtContent></w:sdt>{run(label)}"
        for ticked, label in [(1, "Paid"), (0, "Sent")]
    ]
    word_file(tmp_path, run("Before.") + twice, *boxes, run("So") + EQUATION)
    assert text_of(tmp_path) == "Before.\nIn a box.\n☑ Paid\n☐ Sent\nSo y=2 (a+b)/(10^6)"


def test_a_word_form_shows_its_chosen_entry(tmp_path):
    entries = '<w:result w:val="1"/><w:listEntry w:val="Gold"/><w:listEntry w:val="Basic"/>'
    field = (
        f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:ddList>{entries}</w:ddList>'
        "</w:ffData></w:fldChar></w:r><w:r><w:instrText>FORMDROPDOWN</w:instrText></w:r>"
        '<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )
    word_file(tmp_path, run("Plan: ") + field)
    assert text_of(tmp_path) == "Plan: Basic"


def test_a_word_heading_is_known_by_its_outline_level_and_not_by_a_hash(tmp_path):
    heading = '<w:pPr><w:outlineLvl w:val="1"/></w:pPr>' + run("Seats")
    word_file(tmp_path, heading, run("# of guests: 4"))
    assert Library(tmp_path).search("guests")[0].location == 'heading "Seats"'


def test_letters_in_a_font_of_symbols_are_read_as_drawn(tmp_path):
    word_file(tmp_path, run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"))
    write_open_document(tmp_path / "a.odt", paragraph("5 ", ("m", "symbol"), "g"))
    (tmp_path / "a.rtf").write_text(r"{\rtf1{\fonttbl{\f1\fcharset2 Symbol;}}5 {\f1 m}g}")
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        symbol = book.add_format({"font_name": "Symbol"})
        book.add_worksheet().write_rich_string("A1", "5 ", symbol, "m", "g")
    book = xlwt.Workbook()
    book.add_sheet("A").write_rich_text(0, 0, ["5 ", ("m", xlwt.easyfont("name Symbol")), "g"])
    book.save(tmp_path / "a.xls")

    def draw(shapes):
        line = box(shapes, "5 ").text_frame.paragraphs[0]
        letter, unit = line.add_run(), line.add_run()
        letter.text, letter.font.name, unit.text = "m", "Symbol", "g"

    slide_file(tmp_path, draw)
    texts = [document["text"].strip("|-\n ") for document in Library(tmp_path).documents()]
    assert texts == ["5 μg"] * 6


def test_a_pages_checkboxes_are_read_but_not_its_switches(tmp_path):
    switch = "<div><input type=checkbox checked><div>Menu</div></div>"
    form = (
        "<div><input type=checkbox checked>Paid</div><label><input type=radio><b>Sent</b></label>"
    )
    (tmp_path / "a.html").write_text(switch + form)
    assert text_of(tmp_path) == "Menu\n☑ Paid\n☐ Sent"


def test_an_equation_on_a_slide_is_read(tmp_path):
    def draw(shapes):
        shape = box(shapes, "So").element
        next(shape.iter("{*}p")).append(parse_slide_xml(f"<a14:m {NAMESPACES}>{EQUATION}</a14:m>"))
        both = (
            f'<mc:AlternateContent {NAMESPACES}><mc:Choice Requires="a14"/></mc:AlternateContent>'
        )
        shape.addnext(wrapper := parse_slide_xml(both))
        wrapper[0].append(shape)

    slide_file(tmp_path, draw)
    assert text_of(tmp_path) == "So y=2 (a+b)/(10^6)"


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("layout", ["beside", "above", "below"])
def test_labels_pair_with_their_figures_in_whatever_order_they_were_added(
    tmp_path, layout, grouped
):
    cards = [("Revenue", "$12M"), ("Profit", "$3M"), ("Staff", "140")]

    def draw(shapes):
        for which in (1, 0):
            into = shapes.add_group_shape().shapes if grouped else shapes
            for at in (2, 0, 1):
                line = 1 - which if layout == "below" else which
                x, y = (4 * which, 1 + at) if layout == "beside" else (3 * at, 1 + line)
                box(into, cards[at][which], x, y)
        box(shapes, "Last year")

    slide_file(tmp_path, draw)
    pairs = [": ".join(card[::-1] if layout == "below" else card) for card in cards]
    assert text_of(tmp_path).splitlines() == ["Last year", *pairs]


def test_a_csv_file_with_a_huge_cell_is_read(tmp_path):
    notes = "Nothing happened. " * 12_000 + "The boiler was replaced in May."
    (tmp_path / "a.csv").write_text(f'Site,Notes\nDepot,"{notes}"\n')
    answer = research(Library(tmp_path)).invoke({"task": "When was the boiler replaced?"})["result"]
    assert "replaced in May" in answer
    assert len(answer) < 2_000


def test_a_csv_file_with_thousands_of_columns_gives_an_answer_of_usual_length(tmp_path):
    rows = [[f"metric{n}" for n in range(5_000)], [str(n + 70_000) for n in range(5_000)]]
    (tmp_path / "a.csv").write_text(f"Site,{','.join(rows[0])}\nDepot,{','.join(rows[1])}\n")
    answer = research(Library(tmp_path)).invoke({"task": "What is metric4321 for Depot?"})["result"]
    assert all(part in answer for part in ("metric4321", "Depot", "74321"))
    assert len(answer) < 2_000


@pytest.mark.parametrize("damage", ["zeroed", "missing"])
@pytest.mark.parametrize("kind", ["store", "idx", "term", "fast", "fieldnorm", "json"])
def test_a_damaged_index_is_rebuilt_with_a_notice(tmp_path, caplog, kind, damage):
    (tmp_path / "a.md").write_text("Refunds take 7 days.")
    Library(tmp_path / "a.md")
    assert caplog.text == ""
    file = next((tmp_path / "home").glob(f"indexes/*/*/passages/[!.]*.{kind}"))
    data = file.read_bytes()
    file.unlink()
    if damage == "zeroed":
        file.write_bytes(bytes(len(data) // 2) + data[len(data) // 2 :])
    assert Library(tmp_path / "a.md").search("refunds")[0].text == "Refunds take 7 days."
    assert "damaged" in caplog.text
