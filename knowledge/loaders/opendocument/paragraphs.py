"""Work out the text that an OpenDocument paragraph shows."""

import posixpath
import re
from collections import ChainMap
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from ..equations import mathml_text
from ..runs import Run, shown_text
from .package import DRAW, FORM, OFFICE, STYLE, TEXT, XML_ID, Package

Look = Mapping[str, str]  # These are the text properties that are in force.
PARAGRAPHS = (f"{TEXT}p", f"{TEXT}h")

_SPACES = {f"{TEXT}s": " ", f"{TEXT}tab": " ", f"{TEXT}line-break": "\n"}
_NOT_IN_LINE = (f"{OFFICE}annotation", f"{TEXT}number", f"{TEXT}ruby-text", f"{TEXT}script")
_STRIKE = f"{STYLE}text-line-through-style"
_LINK = "{http://www.w3.org/1999/xlink}href"


class Paragraphs:
    """Reads paragraphs in their order in the file, since a tracked deletion can span several."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self.look = cache(self._look)
        self._deletions = {
            region.get(f"{TEXT}id") or region.get(XML_ID)
            for region in package.body.iterfind(f"{TEXT}tracked-changes/*")
            if region.find(f"{TEXT}deletion") is not None
        }
        self._open_deletions: set[str] = set()
        self._controls = {
            control.get(f"{FORM}id") or control.get(XML_ID): control
            for form in package.body.iter(f"{FORM}form")
            for control in form
        }
        self.notes: list[Any] = []  # These are the footnotes that the text read so far refers to.

    def text(self, paragraph: Any, around: Look) -> tuple[str, list[Any]]:
        """Return the paragraph's text, and the drawings that are anchored in it."""
        drawings: list[Any] = []
        if paragraph.find(f".//{TEXT}hidden-paragraph[@{TEXT}is-hidden='true']") is not None:
            return "", drawings
        look = {**around, **self.look("paragraph", paragraph.get(f"{TEXT}style-name"))}
        return shown_text(self._runs(paragraph, look, drawings)), drawings

    def track_deletions(self, mark: Any) -> None:
        """Word leaves deleted text in place between two marks, and LibreOffice moves it away."""
        if (change := mark.get(f"{TEXT}change-id")) in self._deletions:
            if mark.tag == f"{TEXT}change-start":
                self._open_deletions.add(change)
            else:
                self._open_deletions.discard(change)

    def control_text(self, drawing: Any) -> str:
        control = self._controls.get(drawing.get(f"{DRAW}control"))
        if control is None:
            return ""
        label = control.get(f"{FORM}label", "")
        if control.tag not in (f"{FORM}checkbox", f"{FORM}radio"):
            return control.get(f"{FORM}current-value", "" if "button" in control.tag else label)
        state = control.get(f"{FORM}current-state") or control.get(f"{FORM}current-selected")
        return f"{'☑' if state in ('checked', 'true') else '☐'} {label}"

    def _look(self, family: str, name: str | None) -> Look:
        styles = self._package.lineage(family, name)
        found = (style.find(f"{STYLE}text-properties") for style in styles)
        return dict(ChainMap(*(_own_look(one) for one in found if one is not None)))

    def _runs(self, element: Any, look: Look, drawings: list[Any]) -> Iterator[Run]:
        yield self._run(re.sub(r"\s", " ", element.text or ""), look)
        for child in element:
            self.track_deletions(child)
            if child.tag == f"{TEXT}span":
                inner = {**look, **self.look("text", child.get(f"{TEXT}style-name"))}
                yield from self._runs(child, inner, drawings)
            elif (text := self._stand_in(child, look, drawings)) is not None:
                yield self._run(text, look)
            else:
                yield from self._runs(child, look, drawings)
            yield self._run(re.sub(r"\s", " ", child.tail or ""), look)

    def _stand_in(self, element: Any, look: Look, drawings: list[Any]) -> str | None:
        """Return the text for an element that does not show its own, or else None."""
        tag = element.tag
        if tag in _SPACES:
            return _SPACES[tag]
        if (
            not isinstance(tag, str)
            or tag in _NOT_IN_LINE
            or element.get(f"{TEXT}is-hidden") == "true"
            or element.get(f"{TEXT}display") == "none"
        ):
            return ""
        if tag.endswith("}fieldmark"):
            return _field_text(element)
        if tag != f"{TEXT}note" and not tag.startswith(DRAW):
            return None
        if is_struck(look) or self._is_hidden(look):
            return ""
        if tag == f"{TEXT}note":
            self.notes.append(element)
            return f"[{len(self.notes)}]"
        drawings += [] if tag == f"{DRAW}control" else [element]
        inline = self.control_text(element) or self._equation(element)
        return f" {inline} " if inline else ""

    def _equation(self, frame: Any) -> str:
        embedded = frame.find(f"{DRAW}object")
        if embedded is None:
            return ""
        if link := embedded.get(_LINK):
            embedded = self._package.parse(posixpath.normpath(f"{link}/content.xml"))
        return "".join(map(mathml_text, embedded.iter("{*}math")))

    def _run(self, text: str, look: Look) -> Run:
        is_raised = re.match(r"super|1[5-9]|[2-9]\d|100", look.get(f"{STYLE}text-position", ""))
        font = self._package.fonts.get(look.get(f"{STYLE}font-name"))
        return Run("" if self._is_hidden(look) else text, is_struck(look), bool(is_raised), font)

    def _is_hidden(self, look: Look) -> bool:
        return look.get(f"{TEXT}display") == "none" or bool(self._open_deletions)


def is_struck(look: Look) -> bool:
    return look.get(_STRIKE, "none") != "none"


def _own_look(properties: Any) -> dict[str, str]:
    # Calc may give only the type of the line through a text, and other programs only its style.
    kind = properties.get(f"{STYLE}text-line-through-type")
    return ({_STRIKE: kind} if kind else {}) | dict(properties.attrib)


def _field_text(field: Any) -> str:
    """Write a checkbox or a drop-down list of the kind that Word's forms have."""
    pairs = [
        tuple(value for key in ("}name", "}value") for n, value in p.items() if n.endswith(key))
        for p in field
    ]
    settings = dict(pair for pair in pairs if len(pair) == 2)
    if any(value.endswith("FORMCHECKBOX") for value in field.values()):
        return "☑ " if settings.get("Checkbox_Checked") == "true" else "☐ "
    choices = [pair[-1] for pair in pairs if pair[:1] == ("Dropdown_ListEntry",)]
    chosen = int(settings.get("Dropdown_Selected", 0))
    return "".join(choices[chosen : chosen + 1])
