"""Read the text in a shape, which has the same markup on a slide and on a sheet."""

import re
from typing import Any

from ..equations import MATH, equation_text
from ..list_numbers import format_list_number
from ..runs import Run, shown_text
from ..symbols import as_drawn

DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_NUMBER_STYLES = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "ea1": "chinese"}
_NUMBER_STYLES |= {"romanLc": "lowerRoman", "romanUc": "upperRoman"}
_NUMBER_MARKS = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}


def text_in(element: Any) -> str:
    paragraphs: list[str] = []
    counters: dict[int, int] = {}
    for paragraph in element.iter(f"{DRAWING}p"):
        if text := shown_text(map(_run, paragraph)).strip():
            paragraphs.append(_number(paragraph, counters) + text)
    return "\n\n".join(paragraphs)


def _number(paragraph: Any, counters: dict[int, int]) -> str:
    """Return a paragraph's automatic number. `counters` has the last number at each depth."""
    properties = paragraph.find(f"{DRAWING}pPr")
    depth = 0 if properties is None else int(properties.get("lvl", 0))
    numbering = paragraph.find(f"{DRAWING}pPr/{DRAWING}buAutoNum")
    for ended in [at for at in counters if at > depth or (at == depth and numbering is None)]:
        del counters[ended]
    if numbering is None:
        return ""
    counters[depth] = counters.get(depth, int(numbering.get("startAt", 1)) - 1) + 1
    kind = numbering.get("type", "")
    style = next((name for start, name in _NUMBER_STYLES.items() if kind.startswith(start)), "")
    mark = next((form for end, form in _NUMBER_MARKS.items() if kind.endswith(end)), "{}")
    return mark.format(format_list_number(counters[depth], style)) + " "


def _run(element: Any) -> Run:
    if element.tag == f"{DRAWING}br":
        return Run("\n")
    if (equation := element.find(f".//{MATH}oMath")) is not None:
        return Run(re.sub(" +", " ", f" {equation_text(equation)} "))
    style = {} if (found := element.find(f"{DRAWING}rPr")) is None else found.attrib
    is_struck = style.get("strike", "noStrike") != "noStrike"
    is_raised = float(style.get("baseline", "0").rstrip("%")) > 0
    font = element.find(f"{DRAWING}rPr/{DRAWING}latin")
    text = element.findtext(f"{DRAWING}t", "")
    # Inserted symbols have private codes, and a font of their own.
    if re.search("[\uf020-\uf0ff]", text):
        symbols = element.find(f"{DRAWING}rPr/{DRAWING}sym")
        name = None if symbols is None else symbols.get("typeface")
        text = re.sub("[\uf020-\uf0ff]+", lambda found: as_drawn(found[0], name), text)
    return Run(text, is_struck, is_raised, None if font is None else font.get("typeface"))
