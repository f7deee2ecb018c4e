import pytest
from pdfs import Sheet, raw_pdf, shown, stream

from rolegraph.knowledge import check_claims

BODY = "The workshop opens at nine and closes at five on every working day of the year."


def text_of(library):
    return library.documents()[0]["text"]


def test_headings_come_from_the_type_and_hold_on_the_next_page(tmp_path):
    sheet = Sheet()
    sheet.say("Handbook", size=18)
    sheet.say("Leave", style="B")
    sheet.say(BODY)
    sheet.say("Never leave the kiln alone.", style="B")
    sheet.new_page()
    sheet.say("Parents get ten weeks.")
    sheet.say("Pay", style="B")
    sheet.say("Wages come monthly.")
    library = sheet.library(tmp_path)
    assert library.search("parents")[0].headings[1:] == ("Handbook", "Leave")
    assert library.search("wages")[0].headings[1:] == ("Handbook", "Pay")
    assert "\nNever leave the kiln alone." in text_of(library)


def test_headings_come_from_the_outline_where_the_type_is_plain(tmp_path):
    sheet = Sheet()
    for level, title in enumerate(["Safety", "Gloves"]):
        sheet.start_section(title, level)
        sheet.say(f"{level + 1}. {title}")
    sheet.say("Wear them at the saw.")
    assert sheet.library(tmp_path).search("saw")[0].headings[1:] == ("Safety", "Gloves")


@pytest.mark.parametrize("is_written_across", [False, True])
def test_columns_are_read_one_after_the_other(tmp_path, is_written_across):
    left = [f"and the left column goes on in line {name} of" for name in "abcdef"]
    right = [f"while the right column is at line {name} of" for name in "uvwxyz"]
    places = [
        (x, at, line) for x, side in [(50, left), (310, right)] for at, line in enumerate(side)
    ]
    sheet = Sheet()
    for x, at, line in sorted(places, key=lambda place: place[is_written_across]):
        sheet.put(x, line, lift=-12 * at)
    assert sheet.read(tmp_path) == f"{' '.join(left)}\n\n{' '.join(right)}"


def test_lists_and_code_keep_their_form(tmp_path):
    sheet = Sheet()
    sheet.say(BODY)
    for item in ["Unpack it", "Run this:"]:
        sheet.put(50, "\xb7")
        sheet.say(item, x=70, gap=0)
    sheet.say("if ready:", font="courier", gap=0)
    sheet.say("start()", font="courier", x=74)
    sheet.say("# of users: 4")
    assert sheet.read(tmp_path).removeprefix(BODY) == (
        "\n\n- Unpack it\n- Run this:\n\n```\nif ready:\n    start()\n```\n\n\\# of users: 4"
    )


def test_a_hyphen_at_the_end_of_a_line_stays_only_where_the_word_has_one(tmp_path):
    sheet = Sheet()
    sheet.say(
        "Our long-term plan was agreed by all of the work-",
        "shop's staff, and it sets out each of our own long-",
        "term goals.",
    )
    assert "workshop's staff, and it sets out each of our own long-term" in sheet.read(tmp_path)


@pytest.mark.parametrize(
    ("before", "mark", "after", "expected"),
    [
        ("The fee is $40", "1", " a month.", "The fee is $40^1 a month."),
        ("It holds 10", "6", " rows.", "It holds 10^6 rows."),
        ("Sales of 907", "(2)", " crates.", "Sales of 907 (2) crates."),
    ],
)
def test_a_raised_number_is_not_part_of_the_number_before(tmp_path, before, mark, after, expected):
    sheet = Sheet()
    sheet.put(sheet.put(sheet.put(50, before), mark, size=7, lift=4), after)
    assert sheet.read(tmp_path) == expected


@pytest.mark.parametrize("start", [124.5, 126.1], ids=["overlapping", "a hair apart"])
@pytest.mark.parametrize("figure", ["500", "$500"])
def test_a_figure_that_is_set_tight_after_a_word_is_apart_from_it(tmp_path, start, figure):
    content = shown("more than") + shown(f"{figure} brands use utf8", x=start + 1)
    assert text_of(raw_pdf(tmp_path / "a.pdf", content)) == f"more than {figure} brands use utf8"


def test_struck_text_supports_nothing_and_underlined_text_stays(tmp_path):
    sheet = Sheet()
    end = sheet.put(sheet.put(50, "Refunds take "), "30", style="S")
    sheet.put(sheet.put(end, "14", style="U"), " days.")
    passages = sheet.library(tmp_path).search("refunds")
    assert passages[0].text == "Refunds take 14 days."
    assert check_claims("Refunds take 30 days. [1]", passages)[0]["verdict"] == "unsupported"


def test_text_that_a_reviewer_struck_out_is_left_out(tmp_path):
    stroke = "<</Subtype/StrikeOut/Rect[72 697 86 711]/QuadPoints[72 711 86 711 72 697 86 697]>>"
    content = shown("30 14 days")
    library = raw_pdf(tmp_path / "a.pdf", content, page="/Annots[6 0 R]", objects=[stroke])
    assert text_of(library) == "14 days"


def test_a_filled_form_has_its_values_beside_their_labels(tmp_path):
    widget = "<</Type/Annot/Subtype/Widget/F 4/T({})/Rect[{}]{}>>".format
    states = "/AP<</N<</Yes 10 0 R/Off 10 0 R>>>>"
    objects = [
        widget("a", "160 695 300 712", "/FT/Tx/V(Mill Lane 4)"),
        widget("b", "160 675 300 692", "/FT/Ch/Ff 131072/Opt[[(1)(Basic)][(2)(Pro)]]/V(2)"),
        widget("c", "72 656 84 668", f"/FT/Btn/V/Yes/AS/Yes{states}"),
        widget("d", "72 636 84 648", f"/FT/Btn/V/Off/AS/Off{states}"),
        stream(""),
    ]
    labels = shown("Address:") + shown("Plan:", y=680)
    labels += shown("Insured", 90, 658) + shown("Retired", 90, 638)
    fields = "[6 0 R 7 0 R 8 0 R 9 0 R]"
    form = {"page": f"/Annots{fields}", "catalog": f"/AcroForm<</Fields{fields}>>"}
    library = raw_pdf(tmp_path / "a.pdf", labels, objects=objects, **form)
    lines = [line for line in text_of(library).split("\n") if line]
    assert lines == ["Address: Mill Lane 4", "Plan: Pro", "☑ Insured", "☐ Retired"]


def mapped(path, text, letters):
    pairs = " ".join(f"<{ord(code):02X}> <{ord(letter):04X}>" for code, letter in letters.items())
    cmap = f"1 begincodespacerange <00> <FF> endcodespacerange {len(letters)} beginbfchar {pairs}"
    font = "/BaseFont/Helvetica/ToUnicode 6 0 R"
    return raw_pdf(path, shown(text), font=font, objects=[stream(f"{cmap} endbfchar")])


def test_radicals_that_stand_for_chinese_characters_are_found(tmp_path):
    library = mapped(
        tmp_path / "a.pdf", "ABCD", dict(zip("ABCD", "\u2f08\u2ea0增\u2ed3", strict=True))
    )
    assert library.search("人民")[0].text == "人民增长"


def test_a_ligature_is_found_by_its_letters(tmp_path):
    library = mapped(tmp_path / "a.pdf", "The oXcer signs.", {"X": "\ufb03"})
    assert library.search("officer")[0].text == "The officer signs."


def test_a_ligature_with_no_letters_makes_the_file_doubtful(tmp_path):
    font = "/BaseFont/Helvetica/Encoding<</Differences[14/g77]>>"
    library = raw_pdf(tmp_path / "a.pdf", shown("The O\\016cer signs for the cash."), font=font)
    assert library.partly_read[0]["reason"].startswith("doubtful: some letters on page 1")
    assert "Ocer" not in text_of(library)
