"""The look of a Word report. All of it is in named styles, so that a reader can restyle it."""

from typing import Any

import docx
from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.shared import Twips

from .labels import RIGHT_TO_LEFT
from .word_markup import field, paragraph, run, tag

# Lengths are in twentieths of a point. The page is A4, with margins of an inch.
_PAGE, _MARGIN = (11_906, 16_838), 1_440
TEXT_WIDTH = _PAGE[0] - 2 * _MARGIN
INDENT, CELL_MARGIN = 400, 80
_INK, _GREY, _RULE, _RED = "1F3552", "595959", "C9CED6", "B42318"
_EAST_ASIAN = {
    "zh": ("zh-CN", "Microsoft YaHei"),
    "ja": ("ja-JP", "Yu Gothic"),
    "ko": ("ko-KR", "Malgun Gothic"),
}
_COMPLEX_FONTS = {"hi": "Nirmala UI", "th": "Leelawadee UI"} | dict.fromkeys(RIGHT_TO_LEFT, "Arial")
_HEADING_POINTS = (15, 12.5, 11, 11, 11, 11)


def styled_document(language: str) -> Document:
    """Return an empty document with numbered pages, and none of python-docx's own sample styles."""
    document = docx.Document()
    document.styles.element[:] = [_defaults(language), *_paragraphs(), *_characters(), _table()]
    document.part.numbering_part.element[:] = []
    word_2013 = {"uri": "http://schemas.microsoft.com/office/word", "val": 15}
    document.settings.element[:] = [
        tag("footnotePr", tag("footnote", id=-1), tag("footnote", id=0)),
        tag("compat", tag("compatSetting", name="compatibilityMode", **word_2013)),
    ]
    assert document.part.package is not None
    for links in (document.part.rels, document.part.package.rels):
        for id, link in [*links.items()]:
            if link.reltype.endswith("stylesWithEffects") or link.reltype in (
                RELATIONSHIP_TYPE.THUMBNAIL,
                RELATIONSHIP_TYPE.CUSTOM_XML,
            ):
                del links[id]
    page = document.sections[0]
    page.page_width, page.page_height = map(Twips, _PAGE)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Twips(_MARGIN)
    page.footer.is_linked_to_previous = False
    page.footer.part.element[:] = [paragraph("Footer", field("PAGE", run("1")))]
    return document


def _defaults(language: str) -> Any:
    east_asian, east_asian_font = _EAST_ASIAN.get(language, _EAST_ASIAN["zh"])
    is_complex = language in _COMPLEX_FONTS
    fonts = {"eastAsia": east_asian_font, "cs": _COMPLEX_FONTS.get(language, "Arial")}
    # Word keeps a language for each of three kinds of script.
    languages = {
        "val": "en-US" if is_complex or language in (*_EAST_ASIAN, "en") else language,
        "eastAsia": east_asian,
        "bidi": language if is_complex else "ar-SA",
    }
    text = [tag("rFonts", ascii="Calibri", hAnsi="Calibri", **fonts), *_size(11)]
    spacing = tag("spacing", after=140, line=269, lineRule="auto")
    return tag(
        "docDefaults",
        tag("rPrDefault", tag("rPr", *text, tag("lang", **languages))),
        tag("pPrDefault", tag("pPr", tag("widowControl"), spacing)),
    )


def _paragraphs() -> list[Any]:
    def style(id: str, name: str, layout: list[Any], text: list[Any]) -> Any:
        is_heading = id.startswith(("Title", "Heading"))
        return tag(
            "style",
            tag("name", val=name),
            tag("basedOn", val="Normal"),
            tag("next", val="Normal") if is_heading else None,
            tag("qFormat"),
            tag("pPr", *([tag("keepNext"), tag("keepLines")] if is_heading else []), *layout),
            tag("rPr", *text),
            type="paragraph",
            styleId=id,
        )

    def tight(after: int, before: int = 0) -> Any:
        return tag("spacing", before=before, after=after, line=240, lineRule="auto")

    def strong(points: float) -> list[Any]:
        return [tag("b"), tag("bCs"), tag("color", val=_INK), *_size(points)]

    def quiet() -> list[Any]:
        return [tag("color", val=_GREY), *_size(9)]

    normal = [tag("name", val="Normal"), tag("qFormat")]
    headings = [
        style(
            f"Heading{at + 1}",
            f"heading {at + 1}",
            [tight(100, before=240 if at else 360), tag("outlineLvl", val=at)],
            strong(points),
        )
        for at, points in enumerate(_HEADING_POINTS)
    ]
    underline = tag("pBdr", _line("bottom", space=8))
    code = [_fill("F3F4F6"), tight(140)]
    return [
        tag("style", *normal, type="paragraph", styleId="Normal", default=1),
        style("Title", "Title", [underline, tight(200)], strong(21)),
        *headings,
        style("ListParagraph", "List Paragraph", [tag("spacing", after=100)], []),
        style("Quote", "Quote", [tag("ind", left=INDENT)], [tag("color", val=_GREY)]),
        style("SourceCode", "Source Code", code, [_monospace(), tag("noProof"), *_size(9)]),
        style("TableText", "Table Text", [tight(40, before=40)], _size(9.5)),
        style("Remark", "Remark", [tight(140, before=60)], quiet()),
        style("FootnoteText", "footnote text", [tight(20)], _size(8.5)),
        style("CommentText", "annotation text", [tight(0)], _size(10)),
        style("Footer", "footer", [tight(0), tag("jc", val="center")], quiet()),
    ]


def _characters() -> list[Any]:
    looks = {
        ("FootnoteReference", "footnote reference"): [tag("vertAlign", val="superscript")],
        ("Hyperlink", "Hyperlink"): [tag("color", val="1A56B0"), tag("u", val="single")],
        ("InlineCode", "Inline Code"): [_monospace(), tag("noProof")],
        ("Unsupported", "Unsupported"): [tag("u", val="wave", color=_RED), _fill("FDE7E5")],
        ("Unverified", "Unverified"): [tag("u", val="dotted", color="B58500")],
        ("CommentReference", "annotation reference"): _size(8),
    }
    return [
        tag("style", tag("name", val=name), tag("rPr", *look), type="character", styleId=id)
        for (id, name), look in looks.items()
    ]


def _table() -> Any:
    borders = tag("tblBorders", *map(_line, ("top", "bottom", "insideH")))
    padding = tag(
        "tblCellMar", *(tag(side, w=CELL_MARGIN, type="dxa") for side in ("left", "right"))
    )
    header = [tag("rPr", tag("b"), tag("bCs")), tag("tcPr", _fill("EEF1F5"))]
    return tag(
        "style",
        tag("name", val="Report Table"),
        tag("tblPr", borders, padding),
        tag("tblStylePr", *header, type="firstRow"),
        type="table",
        styleId="ReportTable",
    )


def _size(points: float) -> list[Any]:
    return [tag(name, val=round(points * 2)) for name in ("sz", "szCs")]


def _fill(color: str) -> Any:
    return tag("shd", val="clear", color="auto", fill=color)


def _line(side: str, space: int = 0) -> Any:
    return tag(side, val="single", sz=4, space=space, color=_RULE)


def _monospace() -> Any:
    return tag("rFonts", ascii="Consolas", hAnsi="Consolas")
