"""Show a passage under its source's name, with a link to it and the picture of its page."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ...search.originals import Originals, pdf_page_named
from ...verify.support.highlights import Highlight
from .passages import PassageMarkup
from .pictures import draw_pages
from .words import Words

_FILE_NAME = re.compile(r"[^/\\]+\.[A-Za-z]\w{1,7}$")
_OPENING = 120


class Files(NamedTuple):
    """Where the cited files are, and what the page may have of them."""

    folder: Path
    max_pictures: int
    are_linked: bool


class SourceViews:
    """`shown` has the numbers of the passages on the page. The first of them get the pictures."""

    def __init__(
        self,
        evidence: Sequence[Mapping[str, Any]],
        shown: Sequence[int],
        words: Words,
        files: Files,
    ) -> None:
        self._evidence, self._words, self._files = evidence, words, files
        self._names = _short_names({evidence[number - 1]["source"] for number in shown})
        find = Originals(files.folder).find
        self._originals = {number: find(evidence[number - 1]) for number in shown}
        pages = [*dict.fromkeys(one for one in self._originals.values() if one and one.page)]
        self._pictures = draw_pages(pages[: files.max_pictures])
        self._without_room = set(pages[files.max_pictures :])

    def definitions(self) -> str:
        images = "".join(picture.definition() for picture in self._pictures.values())
        return images and f'<svg class="store" aria-hidden="true"><defs>{images}</defs></svg>'

    def label(self, number: int) -> str:
        passage = self._evidence[number - 1]
        place = escape(self._words.place(passage["location"]))
        name = f'<bdi class="name">{escape(self._names[passage["source"]])}</bdi>'
        return f'<span class="cited">[{number}]</span> {name} <bdi class="place">{place}</bdi>'

    def opening(self, number: int, highlights: Sequence[Highlight]) -> str:
        """Return a few words that tell a passage from the others of its page."""
        text = self._evidence[number - 1]["text"]
        start = min((one.extent[0] for one in highlights), default=0)
        line = text[start:].lstrip("#| \n").partition("\n")[0][:_OPENING]
        return escape(" · ".join(filter(None, (c.strip("* ") for c in line.split("|")))))

    def whole(self, number: int, highlights: Sequence[Highlight]) -> str:
        markup = PassageMarkup(self._evidence[number - 1]["text"], highlights, abridge=False)
        return self._view(number, markup, highlights, "", "")

    def excerpt(self, number: int, highlights: Sequence[Highlight], check: str) -> str:
        """Show what one sentence rests on. If nothing confirmed it, the words are only close."""
        words = self._words
        markup = PassageMarkup(self._evidence[number - 1]["text"], highlights, abridge=True)
        told = {"unsupported": words.at_odds, "unverified": words.closest}.get(
            check, words.supporting
        )
        under = f"<span>{told if highlights else words.nothing_marked}</span>"
        if markup.is_abridged:
            under += f'<button popovertarget="passage-{number}">{words.whole_passage}</button>'
        return self._view(number, markup, highlights, under, " at-odds" * (check == "unsupported"))

    def _view(
        self, number: int, markup: PassageMarkup, lit: Sequence[Highlight], under: str, kind: str
    ) -> str:
        source = escape(self._evidence[number - 1]["source"])
        return (
            f'<div class="source{kind}"><div class="title">'
            f'<h3 title="{source}">{self.label(number)}</h3>{self._link(number)}</div>'
            f'<div class="passage">{markup.html()}</div>'
            + (under and f'<p class="under">{under}</p>')
            + f"{self._figure(number, lit)}</div>"
        )

    def _link(self, number: int) -> str:
        passage, words = self._evidence[number - 1], self._words
        links = []
        if self._files.are_linked and (original := self._originals[number]):
            page = original.page
            label = words.open_page.format(page) if page else words.open_file
            links.append((original.path.as_uri() + (f"#page={page}" if page else ""), label))
        for url in (passage["metadata"].get("url"), passage["source"]):
            if host := _web_host(url):
                links.append((url, words.open_url.format(host)))
                break
        return "".join(
            f'<a href="{escape(url)}" target="_blank" rel="noreferrer">{escape(label)}</a>'
            for url, label in links
        )

    def _figure(self, number: int, highlights: Sequence[Highlight]) -> str:
        passage, original, words = self._evidence[number - 1], self._originals[number], self._words
        if not (page := pdf_page_named(passage)) or _web_host(passage["source"]):
            return ""
        if not (picture := original and self._pictures.get(original)):
            why = words.no_room if original in self._without_room else words.no_original
            return f'<p class="under">{why}</p>'
        title = escape(words.picture.format(page=page, name=self._names[passage["source"]]))
        return (
            f'<figure><figcaption><span>{title}</span><label><input type="checkbox">'
            f'{words.enlarge}</label></figcaption><div class="sheet">'
            f'<svg role="img" aria-label="{title}" viewBox="0 0 {picture.width} {picture.height}">'
            f"{picture.marked(passage['text'], highlights)}</svg></div></figure>"
        )


def _web_host(url: object) -> str | None:
    if isinstance(url, str) and url.isprintable() and re.match(r"(?i)https?://[^\s\\/]", url):
        with suppress(ValueError):
            return urlsplit(url.replace("\\", "/")).hostname  # Browsers read a backslash so.
    return None


def _short_names(sources: set[str]) -> dict[str, str]:
    """Leave out a file's folders, unless another file has its name."""
    found = {s: None if "://" in s else _FILE_NAME.search(s) for s in sources}
    names = {source: name[0] if name else source for source, name in found.items()}
    taken = [*names.values()]
    return {source: name if taken.count(name) == 1 else source for source, name in names.items()}
