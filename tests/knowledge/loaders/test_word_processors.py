"""OpenDocument texts, RTF, and Word's files from before 2007."""

from pathlib import Path

import docx
import pytest
from docx.oxml.ns import qn
from open_documents import merged_table, paragraph, write_open_document

from rolegraph.knowledge import Library

# This is what `write_terms` makes, as LibreOffice saves it: soffice --convert-to doc terms.odt
TERMS_DOC = Path(__file__).with_name("terms.doc")
TERMS = [
    "# Fees",
    "Pay $40^1 in 14 days, or 10^6 yen[1].",
    "The year is 2024.",
    "4. Payment",
    "4.1 Interest",
    "(a) Daily",
    "4.2 Costs",
    "第三条 退款期限为七天。",
    "| Region | 2023 H1 | 2023 H2 |",
    "| --- | --- | --- |",
    "| North | 1 | 2 |",
    "| North | 3 | 4 |",
    "Before.",
    "In a box.",
    "1. Before tax.",
]


def lines_of(path):
    [document] = Library(path).documents()
    return [" ".join(line.split()) for line in document["text"].splitlines() if line]


def write_terms(path):
    level = '<text:list-level-style-number text:level="{}" style:num-format="{}" {}/>'
    styles = (
        '<text:list-style style:name="clauses">'
        + level.format(1, "1", 'style:num-suffix="." text:start-value="4"')
        + level.format(2, "1", 'text:display-levels="2"')
        + level.format(3, "a", 'style:num-prefix="(" style:num-suffix=")"')
        + '</text:list-style><text:list-style style:name="articles">'
        + level.format(
            1, "一, 二, 三, ...", 'style:num-prefix="第" style:num-suffix="条" text:start-value="3"'
        )
        + '</text:list-style><style:style style:name="box" style:family="graphic" '
        'style:parent-style-name="Frame"/>'
    )

    def items(*insides, style=""):
        inside = "".join(f"<text:list-item>{one}</text:list-item>" for one in insides)
        return f"<text:list {style and f'text:style-name={style!r}'}>{inside}</text:list>"

    note = (
        '<text:note text:note-class="footnote"><text:note-citation>1</text:note-citation>'
        f"<text:note-body>{paragraph('Before tax.')}</text:note-body></text:note>"
    )
    box = (
        '<draw:frame draw:style-name="box" text:anchor-type="char" svg:width="4cm" '
        f'svg:height="1cm"><draw:text-box>{paragraph("In a box.")}</draw:text-box></draw:frame>'
    )
    deleted = '<text:change-start text:change-id="c"/>23<text:change-end text:change-id="c"/>'
    subclauses = items(paragraph("Interest") + items(paragraph("Daily")), paragraph("Costs"))
    rows = [["Region", "2023", ""], ["", "H1", "H2"], ["North", "1", "2"], ["", "3", "4"]]
    body = [
        '<text:tracked-changes><text:changed-region text:id="c"><text:deletion>'
        '<office:change-info xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:creator>A</dc:creator>'
        "<dc:date>2024-01-01T00:00:00</dc:date></office:change-info>"
        "</text:deletion></text:changed-region></text:tracked-changes>",
        '<text:h text:outline-level="1">Fees</text:h>',
        paragraph(
            *("Pay $40", ("1", "raised"), " in ", ("30", "struck"), "14 days, or 10"),
            *(("6", "raised"), " yen", note, "."),
        ),
        paragraph("The year is 20", deleted, "24."),
        items(paragraph("Payment") + subclauses, style="clauses"),
        items(paragraph("退款期限为七天。"), style="articles"),
        merged_table(rows, [(0, 0, 1, 0), (0, 1, 0, 2), (2, 0, 3, 0)]),
        paragraph("Before.", box),
    ]
    write_open_document(path, "".join(body), styles)


def test_an_open_document_is_read_as_shown(tmp_path):
    write_terms(tmp_path / "terms.odt")
    assert lines_of(tmp_path) == TERMS
    assert Library(tmp_path).search("clause 4.2")[0].location == 'heading "Fees"'


def test_a_doc_file_is_read_as_shown():
    assert lines_of(TERMS_DOC) == TERMS
    assert Library(TERMS_DOC).partly_read == []


def test_a_doc_file_with_the_class_id_that_wps_office_writes_is_read(tmp_path):
    data = TERMS_DOC.read_bytes()
    (tmp_path / "a.doc").write_bytes(data[:8] + bytes(range(16)) + data[24:])
    assert lines_of(tmp_path) == TERMS


def test_an_open_documents_checkboxes_and_equations_are_read(tmp_path):
    form = (
        '<office:forms><form:form><form:checkbox form:id="a" form:label="Paid" '
        'form:current-state="checked"/><form:checkbox form:id="b" form:label="Sent"/>'
        "</form:form></office:forms>"
    )
    boxes = paragraph('<draw:control draw:control="a"/><draw:control draw:control="b"/>')
    equation = (
        '<draw:frame><draw:object><math xmlns="http://www.w3.org/1998/Math/MathML"><mfrac>'
        "<mn>1</mn><msup><mn>10</mn><mn>6</mn></msup></mfrac></math></draw:object></draw:frame>"
    )
    write_open_document(tmp_path / "a.odt", form + boxes + paragraph("So", equation))
    assert lines_of(tmp_path) == ["☑ Paid ☐ Sent", "So 1/(10^6)"]


CHECKBOX = r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres%d}}}{\fldrslt}}"


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        (r"{\listtext 4.2\tab}Costs\par{\listtext\f2\'b7\tab}Tea", ["4.2 Costs", "- Tea"]),
        (r"{\listtext\f1\'b5\'da\'c8\'fd\'cc\'f5\tab}{\f1\'cd\'cb\'bf\'ee}", ["第三条 退款"]),
        (r"caf\'e9 \u-10174?\u-8265?\uc2\u36864\'cd\'cb", ["café 𠮷退"]),
        (r"In 20{\deleted 23}{\revised 24}.", ["In 2024."]),
        (r"$40{\super\chftn{\footnote\chftn Net.}} each", ["$40[1] each", "1. Net."]),
        (r"10{\up6 6} in {\up1 2024}", ["10^6 in 2024"]),
        (r"A{\shp{\*\shpinst{\shptxt Box\par}}{\shprslt Box}}\par B", ["A", "Box", "B"]),
        (CHECKBOX % 1 + r"Paid\par" + CHECKBOX % 0 + "Sent", ["☑ Paid", "☐ Sent"]),
        (r"So{\mmath{\*\moMath{\mf{\mnum{\mr a+b}}{\mden{\mr 2}}}}}", ["So (a+b)/2"]),
        (r"{\header Draft}\outlinelevel1 Fees\par\pard{\pict\bin2 }}}Low.", ["## Fees", "Low."]),
    ],
)
def test_rich_text_is_read_as_shown(tmp_path, body, lines):
    fonts = r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset134 SimSun;}{\f2\fcharset2 Symbol;}}"
    (tmp_path / "a.rtf").write_text(rf"{{\rtf1\ansi\deff0{fonts}{body}}}")
    assert lines_of(tmp_path) == lines


def test_embedded_objects_are_named_as_unread(tmp_path):
    (tmp_path / "a.rtf").write_text(r"{\rtf1 So{\object{\*\objdata 0105}{\result{\pict 00}}}}")
    frame = "<draw:frame><draw:object-ole/></draw:frame>"
    write_open_document(tmp_path / "a.odt", paragraph("So", frame))
    reasons = [warning["reason"].split(":")[0] for warning in Library(tmp_path).partly_read]
    assert reasons == ["embedded objects"] * 2


def test_a_doc_files_checkboxes_are_named_as_unread():
    # LibreOffice saved this from a .docx with one of Word's older checkboxes, before "Paid".
    library = Library(TERMS_DOC.with_name("form.doc"))
    assert library.documents()[0]["text"] == "Paid"
    assert "(checkboxes), so save it as .docx" in library.partly_read[0]["reason"]


def test_a_word_field_is_read_as_the_text_that_it_shows(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("See clause ")
    field = paragraph._p.makeelement(qn("w:fldSimple"), {qn("w:instr"): r"REF fees \r"})
    field.append(paragraph.add_run("4.2")._r)
    paragraph._p.append(field)
    document.save(tmp_path / "a.docx")
    assert lines_of(tmp_path) == ["See clause 4.2"]
