"""The footnotes of a Word report: one for each place in a source, where it is first cited."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any
from urllib.parse import quote

from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part, XmlPart
from docx.oxml.ns import qn

from ..text.citations import CITATION, CITATION_RUN, cited_numbers, restore_citations
from .word_markup import field, paragraph, run, storable, tag

_MARK = "FootnoteReference"
_WEB_ADDRESS = re.compile(r"https?://[\w.-]+(?::\d{1,5})?(?:[/?#]\S*)?", re.IGNORECASE)
_FILE = re.compile(r"(?!\w+://).*\.[A-Za-z]\w{0,7}")


class Notes:
    def __init__(self, document: Document, evidence: Sequence[Mapping[str, Any]]) -> None:
        self._evidence = evidence
        self._numbers: dict[tuple[str, str], int] = {}
        self.cited: list[int] = []  # This has a passage's number for each note.
        self._names = _short_names({passage["source"] for passage in evidence})
        self.root = tag("footnotes")
        for id, kind in ((-1, "separator"), (0, "continuationSeparator")):
            rule = paragraph("FootnoteText", tag("r", tag(kind)))
            self.root.append(tag("footnote", rule, type=kind, id=id))
        name, package = PackURI("/word/footnotes.xml"), document.part.package
        assert package is not None
        self._part = XmlPart(name, CONTENT_TYPE.WML_FOOTNOTES, self.root, package)
        document.part.relate_to(self._part, RELATIONSHIP_TYPE.FOOTNOTES)

    def marks(self, cited: Sequence[int]) -> list[Any]:
        """Return the raised marks of some citations that stand together."""
        marks: list[Any] = []
        for number in {self._place(number): number for number in cited}.values():
            marks += [run(",", _MARK)] * bool(marks) + self._mark(number)
        return marks

    def named_in(self, message: str) -> str:
        """Name the places that a message cites, since the notes are numbered otherwise."""

        def names(found: re.Match[str]) -> str:
            cited = [n for mark in CITATION.findall(found[0]) for n in cited_numbers(mark)]
            places = dict.fromkeys(filter(None, map(self._place, cited)))
            named = (self._names[file] + f" ({place})" * bool(place) for file, place in places)
            return ", ".join(named) or found[0]

        return restore_citations(CITATION_RUN.sub(names, message))

    def source(self, cited: int, part: Part) -> list[Any]:
        """Return the runs that name a passage. A link belongs to the `part` that shows it."""
        passage = self._evidence[cited - 1]
        url = storable(str(passage.get("metadata", {}).get("url") or passage["source"]))
        has_link = _WEB_ADDRESS.fullmatch(url)
        name = self._names[passage["source"]]
        if has_link and name == url:
            name = str(passage.get("metadata", {}).get("title") or "")
        label = " ".join(", ".join(filter(None, [name, passage["location"]])).split())
        if not has_link:
            return [run(label)]
        link = tag("hyperlink", run(url, "Hyperlink"))
        target = quote(url, safe="%/:?#@!$&'()*+,;=")
        link.set(qn("r:id"), part.relate_to(target, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
        return [run(f"{label}, " if label else ""), link]

    def _place(self, cited: int) -> tuple[str, str] | None:
        if not 0 < cited <= len(self._evidence):
            return None
        return self._evidence[cited - 1]["source"], self._evidence[cited - 1]["location"]

    def _mark(self, cited: int) -> list[Any]:
        if (place := self._place(cited)) is None:
            return [run("?", _MARK)]
        is_new = place not in self._numbers
        number = self._numbers.setdefault(place, len(self._numbers) + 1)
        bookmark = f"_Ref{number:09}"
        if not is_new:
            # A cross-reference keeps up with the note's number when the document is edited.
            return [field(rf"NOTEREF {bookmark} \f \h", run(str(number), _MARK))]
        self.cited.append(cited)
        text = [_raised(tag("footnoteRef")), run(" "), *self.source(cited, self._part)]
        self.root.append(tag("footnote", paragraph("FootnoteText", *text), id=number))
        return [
            tag("bookmarkStart", id=number, name=bookmark),
            _raised(tag("footnoteReference", id=number)),
            tag("bookmarkEnd", id=number),
        ]


def _raised(mark: Any) -> Any:
    return tag("r", tag("rPr", tag("rStyle", val=_MARK)), mark)


def _short_names(sources: set[str]) -> dict[str, str]:
    """A file goes by its name, since its folder means nothing to a reader, unless two share it."""
    names = {s: PureWindowsPath(s).name if _FILE.fullmatch(s) else s for s in sources}
    uses = Counter(names.values())
    return {source: name if uses[name] == 1 else source for source, name in names.items()}
