"""Works out what a guard removed from a value, and removes the same from other values."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import chain
from typing import Any, Self

from ...state import Issue, Step, Turn, abridged, text_of
from ...state.content import abridged_halves
from ...state.records import LONGEST_INPUT
from .brief import Brief
from .replacements import TOKEN, Pieces, Replacements, stands_in

WITHHELD = "[withheld]"
# Anything shorter, such as "a" or "30", would also be found where it means something else.
_SHORTEST_BYTES = 3
_SHORTEST_WHOLE = 12
_BETWEEN_ENTRIES = re.compile(r"[,;]\s+|\s*[\n，、；]\s*")
_CODE = re.compile(r"(?<!\S)(?=\S*[@\d])\S{7,}")
STEP_TEXTS = ("input", "output", "notes", "served", "artifact", "exchanges", "cited")
BLOCK_TYPES = ("text", "image", "image_url", "file", "audio", "video")
# A change to any of these would break an attachment. Data can have such a `type` too.
_MEDIA_KEYS = (*BLOCK_TYPES[1:], "type", "url", "base64", "data", "source", "source_type")
_MEDIA_KEYS += ("mime_type", "id", "file_id")


class Redaction:
    """Maps the texts that guards removed to what they put there.

    `wholes` are replaced where they are a whole value, and `parts` inside other texts too.
    """

    def __init__(
        self,
        wholes: Mapping[str, str] = {},
        parts: Mapping[str, str] = {},
        *,
        is_rewrite: bool = False,
    ) -> None:
        self.is_rewrite = is_rewrite
        """Whether the guard gave a new text, so that no one part can be named as removed."""
        self._wholes: dict[str, str] = {}
        self._parts = Replacements()
        self.add(wholes, parts)

    @classmethod
    def between(cls, given: Any, passed: Any) -> Self:
        before, after = "\n".join(_texts_in(given)), "\n".join(_texts_in(passed))
        if before.strip() in after:
            return cls()
        edits, left = _edits(before, after), after.casefold()
        parts = {
            old: new
            for edit in edits or ()
            for old, new in (edit, *_listed_in(*edit))
            if len(old.encode(errors="replace")) >= _SHORTEST_BYTES + (not old.isascii())
            and not stands_in(old.casefold(), left)
        }
        parts |= {before: after} if len(before) >= _SHORTEST_WHOLE else {}
        wholes = {abridged(before, LONGEST_INPUT): abridged(after, LONGEST_INPUT), before: after}
        return cls(wholes, parts, is_rewrite=edits is None)

    def __bool__(self) -> bool:
        return bool(self._wholes)

    @property
    def texts(self) -> dict[str, dict[str, str]]:
        """The arguments with which `add` takes this one in, as data that can be stored."""
        return {"wholes": self._wholes, "parts": self._parts.new_for}

    def add(self, wholes: Mapping[str, str], parts: Mapping[str, str]) -> None:
        for old, new in parts.items():
            self._parts.add(old, new)
        self._wholes.update(wholes)

    def of(self, value: Any) -> Any:
        """Return the value, which is text or JSON-like data, without what was removed."""
        if isinstance(value, dict):
            kept = _MEDIA_KEYS if value.get("type") in BLOCK_TYPES[1:] else ()
            return {key: one if key in kept else self.of(one) for key, one in value.items()}
        if type(value) in (list, tuple):
            return type(value)(map(self.of, value))
        if type(value) is int:
            return self._parts.new_for.get(str(value), value)
        if not isinstance(value, str):
            return value
        return self._wholes[value] if value in self._wholes else self._parts.apply(value)

    def of_steps(self, steps: Iterable[Step]) -> list[Step]:
        """A long input was abridged, perhaps in the middle of what was removed."""
        clean, pieces = self._in_each(steps, STEP_TEXTS), None
        for step in clean:
            if isinstance(step["input"], str) and (halves := abridged_halves(step["input"])):
                start, note, end = halves
                pieces = pieces or Pieces([*self._parts.new_for])
                step["input"] = note.join(pieces.replace(start, end, WITHHELD))
        return clean

    def of_issues(self, issues: Iterable[Issue]) -> list[Issue]:
        return self._in_each(issues, ("message",))

    def of_turns(self, turns: Iterable[Turn]) -> list[Turn]:
        return self._in_each(turns, ("content", "tools"))

    def of_brief(self, brief: Brief, *, for_guard: bool) -> Brief:
        """A guard reads little but its input, and the rest can be as long as all the items are."""
        shown = ["input", "subtask", "vars", "items"]
        if not for_guard:
            shown += ["task", "results", "draft", "review", "evidence"]
        elif text_of(brief.task) in (brief.input, brief.subtask):
            shown += ["task"]
        changes = {name: self.of(getattr(brief, name)) for name in shown}
        sections = tuple(
            replace(
                section,
                parts=section.parts if section.is_rule else self.of(section.parts),
                source=changes["input"] if section.source is brief.input else section.source,
            )
            for section in brief.prompt.sections
        )
        task = brief.prompt.task if for_guard else self.of(brief.prompt.task)
        earlier = tuple(self.of_turns(brief.prompt.earlier))
        prompt = replace(brief.prompt, task=task, earlier=earlier, sections=sections)
        return replace(brief, prompt=prompt, **changes)

    def _in_each(self, records: Iterable[Mapping[str, Any]], keys: Sequence[str]) -> list[Any]:
        return [{k: self.of(v) if k in keys else v for k, v in one.items()} for one in records]


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in chain(*value.items()) if isinstance(value, dict) else value:
            yield from _texts_in(part)
    elif value is not None:
        yield str(value)


def _edits(before: str, after: str) -> list[tuple[str, str]] | None:
    """Return each part that was replaced with what replaced it, or `None` if no word was kept."""
    old, new = [*TOKEN.finditer(before)], [*TOKEN.finditer(after)]
    matcher = SequenceMatcher(None, [t[0] for t in old], [t[0] for t in new])
    # Punctuation that happens to match, as in a masked number, does not part two edits.
    kept = [
        block
        for block in matcher.get_matching_blocks()
        if any(token[0].isalnum() for token in old[block.a : block.a + block.size])
    ]
    words_kept = sum(t[0].isalnum() for b in kept for t in new[b.b : b.b + b.size])
    if 2 * words_kept < sum(token[0].isalnum() for token in new):
        return None
    edits, at_old, at_new = [], 0, 0
    for a, b, size in [*kept, (len(old), len(new), 0)]:
        gone, put = old[at_old:a], new[at_new:b]
        while gone and put and gone[-1][0] == put[-1][0]:
            gone, put = gone[:-1], put[:-1]
        if gone:
            edits.append((_spanned(before, gone), _spanned(after, put)))
        at_old, at_new = a + size, b + size
    return edits


def _listed_in(old: str, new: str) -> list[tuple[str, str]]:
    """One edit can remove a list, such as of addresses, each of which may recur alone."""
    olds, news = _BETWEEN_ENTRIES.split(old), _BETWEEN_ENTRIES.split(new)
    entries = zip(olds, news if len(news) == len(olds) else [new] * len(olds), strict=True)
    found = list(entries)
    for entry, put in found.copy():
        codes, puts = _CODE.findall(entry), put.split()
        found += zip(codes, puts if len(puts) == len(codes) else [put] * len(codes), strict=True)
    return found


def _spanned(text: str, tokens: Sequence[re.Match[str]]) -> str:
    return text[tokens[0].start() : tokens[-1].end()] if tokens else ""
