"""Reports and answers as Word files, read back with python-docx and with the library's loader."""

from io import BytesIO
from zipfile import ZipFile

import docx
import pytest
from lxml import etree

from rolegraph.graphs import report, report_docx, research
from rolegraph.knowledge import Library

from command import ROOT

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
PASSAGES = [
    {"source": "/data/menu.pdf", "location": "page 3", "text": "Tea is served at four."},
    {"source": "/data/prices.pdf", "location": "page 9", "text": "Cake costs 5 euros."},
]


def answered(draft, passages=PASSAGES, question="When is tea?"):
    team = research(lambda _: passages, writer=lambda _: draft, max_rounds=0)
    return report_docx(team.invoke({"task": question}), question=question)


def part(file, name):
    return etree.fromstring(ZipFile(BytesIO(file)).read(f"word/{name}.xml"))


def values(root, name, attribute="val"):
    return [element.get(W + attribute) for element in root.iter(W + name)]


def text_of(element):
    return "".join(text.text or "" for text in element.iter(f"{W}t"))


def notes(file):
    return [text_of(note).strip() for note in part(file, "footnotes") if not note.get(f"{W}type")]


def styled(file, style):
    runs = part(file, "document").iter(f"{W}r")
    return [text_of(run) for run in runs if style in values(run, "rStyle")]


def test_a_report_has_headings_and_reads_back_whole(tmp_path):
    run = report(Library([ROOT / "examples/handbook/en"])).invoke({"task": "Refunds, certificates"})
    (tmp_path / "report.docx").write_bytes(report_docx(run))
    document = docx.Document(tmp_path / "report.docx")
    outline = [(p.style.name, p.text) for p in document.paragraphs]
    assert [one for one in outline if one[0] in ("Title", "Heading 1")] == [
        ("Title", "Refunds, certificates"),
        *(("Heading 1", section["heading"]) for section in run["sections"]),
        ("Heading 1", "Sources"),
    ]
    assert document.core_properties.title == "Refunds, certificates"
    [read] = Library([tmp_path / "report.docx"]).documents()
    assert len(run["claims"]) > 3
    assert [c["claim"] for c in run["claims"] if c["claim"] not in read["text"]] == []


def test_a_place_gets_one_footnote_and_later_citations_refer_to_it():
    file = answered("Cake costs 5 euros. [2] Tea is served at four. [1] Cake costs 5 euros. [2][1]")
    assert notes(file) == ["prices.pdf, page 9", "menu.pdf, page 3"]
    body = part(file, "document")
    assert values(body, "footnoteReference", "id") == ["1", "2"]
    targets = [code.split()[1] for code in values(body, "fldSimple", "instr")]
    assert targets == values(body, "bookmarkStart", "name")
    assert "[" not in text_of(body)


def test_files_of_one_name_keep_their_folders_and_only_a_web_address_is_a_link():
    text = "Tea is served at four."
    passages = [
        {"source": "2023/menu.md", "text": text, "url": "javascript:alert(1)"},
        {"source": "2024/menu.md", "text": text},
        {"source": "Menu", "text": text, "url": 'https://example.com/茶?a="1"&b=2'},
    ]
    file = answered(f"{text} [1][2][3]", passages)
    assert notes(file) == ["2023/menu.md", "2024/menu.md", f"Menu, {passages[2]['url']}"]
    links = etree.fromstring(ZipFile(BytesIO(file)).read("word/_rels/footnotes.xml.rels"))
    assert [link.get("Target") for link in links] == ["https://example.com/%E8%8C%B6?a=%221%22&b=2"]


def test_doubtful_sentences_are_marked_and_explained():
    file = answered(
        "Tea is served at four. [1] **Cake** costs 9 euros. [2] People get tea at four. [1]"
    )
    assert "".join(styled(file, "Unsupported")[1:]) == "Cake costs 9 euros."
    assert styled(file, "Unverified")[1:] == ["People get tea at four."]
    document = docx.Document(BytesIO(file))
    [comment] = document.comments
    assert "9 euros" in comment.text
    assert "prices.pdf (page 9)" in comment.text
    assert values(part(file, "document"), "commentReference", "id") == [str(comment.comment_id)]
    lines = [p.text for p in document.paragraphs]
    assert "9 euros" in lines[lines.index("Open issues") + 1]


def test_lists_nest_and_each_counts_from_its_own_start():
    file = answered("3. Tea [1]\n   - Hot [1]\n4. Cake [2]\n\n## Later\n\n1. Tea again [1]")
    numbering = part(file, "numbering")
    shapes = {one.get(f"{W}abstractNumId"): one for one in numbering.iter(f"{W}abstractNum")}
    lists = {
        one.get(f"{W}numId"): shapes[one[0].get(f"{W}val")] for one in numbering.iter(f"{W}num")
    }
    found = []
    for item in part(file, "document").iter(f"{W}numPr"):
        depth = int(values(item, "ilvl")[0])
        level = lists[values(item, "numId")[0]][depth]
        found.append((depth, *values(level, "numFmt"), *values(level, "start")))
    assert found[:4] == [
        (0, "decimal", "3"),
        (1, "bullet", "1"),
        (0, "decimal", "3"),
        (0, "decimal", "1"),
    ]


def test_a_table_repeats_its_header_which_holds_no_footnote():
    file = answered("| Item [1] | Price |\n|---|---|\n| Cake \\| pie [2] | 9 euros |")
    [table] = docx.Document(BytesIO(file)).tables
    assert [[c.text for c in row.cells] for row in table.rows] == [
        ["Item", "Price"],
        ["Cake | pie", "9 euros"],
    ]
    header, row = part(file, "document").iter(f"{W}tr")
    assert [len(values(one, "tblHeader")) for one in (header, row)] == [1, 0]
    assert not values(header, "footnoteReference", "id")
    assert sorted(notes(file)) == ["menu.pdf, page 3", "prices.pdf, page 9"]


def test_a_table_wider_than_the_page_goes_in_parts():
    years = [str(year) for year in range(1950, 2020)]
    figures = [f"1,{year}" for year in years]
    rows = [["Item", *years], ["---"] * 71, ["Tea [1]", *figures]]
    file = answered("\n".join(f"| {' | '.join(row)} |" for row in rows))
    tables = docx.Document(BytesIO(file)).tables
    assert {table.cell(1, 0).text[:3] for table in tables} == {"Tea"}
    assert [cell.text for table in tables for cell in table.rows[1].cells[1:]] == figures
    assert min(column.width.pt for table in tables for column in [*table.columns][1:]) > 38


def test_text_stays_text_and_control_characters_are_dropped():
    hostile = 'Tea <w:br/> & ![a](http://x) {INCLUDETEXT "c"} is\x00\x01\x02 ser\x1bved\uffff.'
    passages = [{"source": "</w:t>\x07 menu", "location": "a\x0cb", "text": hostile}]
    file = answered(f"{hostile} [1] Tea costs 9\x08 euros. [1]", passages, "<Tea>\x0b?" * 60)
    document = docx.Document(BytesIO(file))
    assert document.paragraphs[0].text.startswith("<Tea> ?<Tea>")
    shown = "\n".join(p.text for p in document.paragraphs)
    assert 'Tea <w:br/> & ![a](http://x) {INCLUDETEXT "c"} is served.' in shown
    assert styled(file, "Unsupported")[-1] == "Tea costs 9 euros."
    assert notes(file) == ["</w:t> menu, a b"]
    assert not [*part(file, "document").iter(f"{W}hyperlink", f"{W}drawing", f"{W}instrText")]


def test_code_keeps_its_lines_and_its_indexes():
    file = answered("Run `rows[1]`. [1]\n\n```\nif tea:\n    pour(cups[2])\n```")
    texts = [p.text for p in docx.Document(BytesIO(file)).paragraphs]
    assert {"Run rows[1].", "if tea:\n    pour(cups[2])"} <= set(texts)
    assert notes(file) == ["menu.pdf, page 3"]


def test_chinese_gets_its_language_its_font_and_its_labels():
    file = report_docx(report(Library([ROOT / "examples/handbook/zh"])).invoke({"task": "退款"}))
    defaults = part(file, "styles")[0]
    assert values(defaults, "lang", "eastAsia") == ["zh-CN"]
    assert values(defaults, "rFonts", "eastAsia") == ["Microsoft YaHei"]
    assert "来源" in [p.text for p in docx.Document(BytesIO(file)).paragraphs]
    assert not values(part(file, "document"), "bidi")


def test_arabic_runs_from_the_right_around_a_latin_name():
    text = "يمكن استرداد المبلغ عبر PayPal Express فقط."
    file = answered(f"{text} [1]", [{"source": "terms", "text": text}], "كيف يمكن الاسترداد؟")
    assert values(part(file, "styles")[0], "lang", "bidi") == ["ar"]
    answer = part(file, "document")[0][1]
    assert answer.find(f"{W}pPr/{W}bidi") is not None
    runs = [(text_of(run), bool(values(run, "rtl"))) for run in answer.iter(f"{W}r")]
    assert runs[:3] == [
        ("يمكن استرداد المبلغ عبر ", True),
        ("PayPal Express", False),
        (" فقط.", True),
    ]


def test_a_failed_run_has_no_file():
    with pytest.raises(ValueError, match="did not fail"):
        report_docx(research(lambda _: []).invoke({"task": "When is tea?"}))
