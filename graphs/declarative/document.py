"""Parses YAML into values that know their line. No scalar has a type yet, and no tag is obeyed.

What a scalar means depends on where it stands, so `no` is a fine name and `1e3` a fine number.
"""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import yaml

from .mistakes import Mistake

MOST_BYTES = 1_000_000
MOST_VALUES = 20_000
MOST_LEVELS = 320

# libyaml is faster, and allows a tab wherever the standard does. PyYAML can be built without it.
_PARSER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_PLAIN_TAGS = (None, "!", "tag:yaml.org,2002:str")
_TOO_DEEP = f"The file is nested over {MOST_LEVELS} levels deep."
_QUOTE = "Put the whole text in quotes"
_SPACES = "Indent with plain spaces."
_COLON = "Follow a key with a plain colon and a space."
# The first of these that the faulty line matches is the likely cause.
_CAUSES = [
    (r"^ *\t", "YAML allows no tab here. Indent with spaces."),
    (r"^ *[^\S ]", f"The line starts with a wide or non-breaking space. {_SPACES}"),
    (r"^```", "Remove the lines of ``` that are around the YAML."),
    (r"\w:[^\S \t]", f"A wide or non-breaking space follows the colon. {_COLON}"),
    (r"^[\s-]*[\w-]+：", f"The colon is full-width. {_COLON}"),
    (r"^\s*\w+:[^\s/]", f"The colon has no space after it. {_COLON}"),
    (
        r"""^[^"']*([:-] +|[\[{].*)\{\{""",
        f'YAML takes {{{{ for a mapping. {_QUOTE}: "{{{{name}}}} …".',
    ),
    (r"""^[^"']*[\[{].*\$\{""", f"Inside brackets, ${{NAME}} needs quotes. {_QUOTE}."),
    (r""": +[^\s"'\[{].*:(\s|$)""", f"YAML takes a second colon for a key. {_QUOTE}."),
    (r'".*\\[^"\\nt]', "In double quotes a backslash is special. Use single quotes."),
    (r"[:-] +[*@`%]", f"Text cannot start with *, @, ` or %. {_QUOTE}."),
    (r""": +(["'\[]).*["'\]] *[^\s#,"'\]}]""", f"Text goes on after its end. {_QUOTE}."),
]


@dataclass(eq=False)
class Value:
    line: int
    content: "str | list[Value] | dict[str, Value]"
    is_quoted: bool = False
    key_line: int = 0
    """The line of the key that it stands under, or else its own."""
    is_cut: bool = False
    """A comment such as `#word` follows it, which may have been meant as part of the text."""
    size: int = 1

    @property
    def is_null(self) -> bool:
        return not self.is_quoted and self.content in ("", "~", "null", "Null", "NULL")


@dataclass
class _Open:
    """A list or a mapping whose end has not come yet."""

    start: Any
    inside: list[Value] = field(default_factory=list)


def parse(text: str) -> Value:
    lines = text.split("\n")
    try:
        return _assemble(yaml.parse(text, _PARSER), lines)
    except yaml.MarkedYAMLError as error:
        raise _explained(error, lines) from None
    except yaml.YAMLError:
        control = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, control.start() if control else 0) + 1
        raise Mistake(line, "There is a control character. Remove it.") from None


def _assemble(events: Any, lines: list[str]) -> Value:
    documents: list[Value] = []
    stack: list[_Open] = []
    anchors: dict[str, Value] = {}
    count = 0
    for event in events:
        line = event.start_mark.line + 1
        if getattr(event, "tag", None) not in _PLAIN_TAGS:
            raise Mistake(line, f"Tags are not read. {_QUOTE}, or use an import path for code.")
        if isinstance(event, yaml.CollectionStartEvent):
            stack.append(_Open(event))
            if len(stack) > MOST_LEVELS:
                raise Mistake(line, _TOO_DEEP)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            ended = stack.pop()
            value, anchor, count = _collection(ended), ended.start.anchor, count + 1
        elif isinstance(event, yaml.ScalarEvent):
            value, anchor, count = _scalar(event, lines), event.anchor, count + 1
        elif isinstance(event, yaml.AliasEvent):
            value, anchor = _alias(event.anchor or "", line, anchors), None
            count += value.size
        else:
            continue
        if count > MOST_VALUES:
            raise Mistake(line, f"With its aliases the file has over {MOST_VALUES:,} values.")
        if anchor:
            anchors[anchor] = value
        if stack or not value.is_null:
            (stack[-1].inside if stack else documents).append(value)
    if len(documents) > 1:
        raise Mistake(documents[1].line, "A second document starts here. Remove the --- above it.")
    return documents[0] if documents else Value(1, {}, key_line=1)


def _scalar(event: Any, lines: list[str]) -> Value:
    line, end = event.start_mark.line + 1, event.end_mark
    is_quoted = bool(event.style or event.tag)
    after = "".join(lines[end.line : end.line + 1])[end.column : end.column + 3]
    is_cut = not is_quoted and " " in event.value and bool(re.match(r" #\w", after))
    return Value(line, event.value, is_quoted, line, is_cut)


def _alias(anchor: str, line: int, anchors: dict[str, Value]) -> Value:
    if anchor not in anchors:
        raise Mistake(
            line,
            f"No anchor &{anchor} is complete before this alias. If it is text, put it in quotes.",
        )
    return replace(anchors[anchor], key_line=line)


def _collection(ended: _Open) -> Value:
    line, inside = ended.start.start_mark.line + 1, ended.inside
    content = inside if isinstance(ended.start, yaml.SequenceStartEvent) else _mapping(inside)
    return Value(line, content, key_line=line, size=1 + sum(one.size for one in inside))


def _mapping(inside: list[Value]) -> dict[str, Value]:
    own: dict[str, Value] = {}
    merged: dict[str, Value] = {}
    for key, value in zip(inside[::2], inside[1::2], strict=True):
        if not isinstance(name := key.content, str):
            raise Mistake(key.line, f'YAML takes {{{{ for a mapping. {_QUOTE}: "{{{{name}}}}".')
        if not key.is_quoted and name != name.lstrip():
            raise Mistake(key.line, f"The line starts with a wide or non-breaking space. {_SPACES}")
        if name == "<<" and not key.is_quoted:
            for one in value.content if isinstance(value.content, list) else [value]:
                if not isinstance(one.content, dict):
                    raise Mistake(key.line, "<< takes a mapping, such as *defaults.")
                merged = one.content | merged
        elif name in own:
            first = own[name].key_line
            raise Mistake(key.line, f"{name} is given twice, here and on line {first}. Keep one.")
        else:
            own[name], value.key_line = value, key.line
    return merged | own


def _explained(error: yaml.MarkedYAMLError, lines: list[str]) -> Mistake:
    """PyYAML's own message is not used whole, since it quotes a line that may hold a key."""
    found, began = (
        min(mark.line, len(lines) - 1) if mark else 0
        for mark in (error.problem_mark, error.context_mark or error.problem_mark)
    )
    if "nesting depth" in (error.problem or ""):  # libyaml reads ahead, and has a limit too.
        return Mistake(found + 1, _TOO_DEEP)
    context = error.context or ""
    # A line with no colon runs on into the next, and the fault is noticed only there.
    before = [at for at in range(found) if lines[at].strip()][-1:]
    runs_on = [at for at in before if ": " not in f"{lines[at]} " and "#" not in lines[at]]
    suspects = [found, *runs_on] if "block" in context else [began, found, *runs_on]
    for at in suspects:
        for pattern, cause in _CAUSES:
            if re.search(pattern, lines[at][:500]):
                return Mistake(at + 1, cause)
    if "quoted" in context or "flow" in context:
        return Mistake(began + 1, "A quote or a bracket opens here, and is not closed properly.")
    if "simple key" in context or (runs_on and not context):
        at = began if context else runs_on[0]
        return Mistake(
            at + 1, f"A colon may be missing. {_COLON} For text of several lines, use |."
        )
    cure = "Check the indentation: keys that belong together start in the same column."
    return Mistake(found + 1, f"This is not valid YAML ({error.problem}). {cure}")
