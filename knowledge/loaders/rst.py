"""Read reStructuredText, including Sphinx's, without opening any file or address that it names."""

import re
from collections.abc import Iterator
from io import StringIO
from pathlib import Path
from textwrap import dedent
from typing import Any

from docutils import nodes
from docutils.frontend import get_default_settings
from docutils.parsers.rst import Parser
from docutils.transforms.references import Footnotes, Substitutions
from docutils.utils import new_document

from .blocks import Block, Cell, part_of, table_blocks
from .document import Contents, UnreadableError, list_some, with_plain_line_ends
from .list_numbers import format_list_number
from .plain_text import read_plain_text
from .runs import Run, shown_text
from .tables import Span

LONGEST_LINE = 100_000
DEEPEST_DIRECTIVE = 20
_SETTINGS = {"file_insertion_enabled": False, "syntax_highlight": "none", "halt_level": 5}
_SETTINGS |= {"report_level": 5, "line_length_limit": LONGEST_LINE}
_DIRECTIVE = re.compile(r"\s*\.\. +([\w:.+-]+?) ?::(.*(?:\n *\S.*)*)((?s:.*))")
_OPTION = re.compile(r"(?m)^ *:([\w-]+):(?: +(.*))?$")
_ROLE = re.compile(r"(?s):([\w:.+-]+):`(.*)`|`(.*)`:([\w:.+-]+):")
_CODE = re.compile(r"code(-block)?|sourcecode|doctest|test(code|output)|ipython|math|graphviz")
_UNSEEN = re.compile(r"(\w+:)?(current)?module|highlight|index|tabularcolumns|test(setup|cleanup)")
_LABELS = {"deprecated": "Deprecated since version", "versionadded": "Added in version"}
_LABELS |= {"versionchanged": "Changed in version", "versionremoved": "Removed in version"}
_LABELS |= {"seealso": "See also:"}
_STRUCK = {"strike", "strikethrough", "del", "s", "line-through"}
_STRIKE_TAG = re.compile(r"\s*<(/?)(?:s|del|strike)>\s*")
_LIST_STYLES = {"loweralpha": "lowerLetter", "upperalpha": "upperLetter"}
_LIST_STYLES |= {"lowerroman": "lowerRoman", "upperroman": "upperRoman"}


def read_rst(path: Path) -> Contents:
    text = with_plain_line_ends(read_plain_text(path))
    if any(len(line) > LONGEST_LINE for line in text.split("\n")):
        raise UnreadableError(f"too large: a line has over {LONGEST_LINE:,} characters")
    settings = get_default_settings(Parser())
    vars(settings).update(_SETTINGS, warning_stream=StringIO())
    document = new_document(path.name, settings)
    included: list[str] = []
    document.extend(_parse(text, document, included, depth=0))
    document.transformer.add_transforms([Substitutions, Footnotes])
    document.transformer.apply_transforms()
    warning = f"included files are not read: {list_some(included)}" if included else ""
    return Contents([part_of(_blocks(document, depth=0))], warning)


def _parse(text: str, document: Any, included: list[str], depth: int) -> list[Any]:
    """Parse within the one document, so that its substitutions and footnotes hold throughout."""
    if depth > DEEPEST_DIRECTIVE:
        raise UnreadableError(f"broken: its directives are nested over {DEEPEST_DIRECTIVE} deep")
    Parser().parse(text, document)
    parsed = nodes.container("", *document.children)
    document.clear()
    for error in [*parsed.findall(nodes.system_message)]:
        # An error quotes the text that docutils gave up on, and a warning text that it kept.
        source = "\n".join(quote.astext() for quote in error.findall(nodes.literal_block))
        if directive := _DIRECTIVE.match(source):
            kept = _directive_nodes(directive, document, included, depth)
        elif title := re.fullmatch(r"(?:\W+\n)? *(.*\w.*)\n\W+", source):
            kept = [nodes.rubric("", title[1])] if error["level"] > 2 else []
        else:
            kept = [nodes.literal_block("", source)] if error["level"] > 2 else []
        error.parent.replace(error, kept)
    return parsed.children


def _directive_nodes(
    found: re.Match[str], document: Any, included: list[str], depth: int
) -> list[Any]:
    """Keep the text of a directive that docutils does not know, or has refused."""
    name, head, body = found[1].lower(), found[2], dedent(found[3]).strip("\n")
    options = dict(_OPTION.findall(head))
    argument = re.sub(r"(?m)^ +", "", _OPTION.sub("", head)).strip()
    if file := argument if name.endswith("include") else options.get("file") or options.get("url"):
        included.append(file)
        return []
    caption = nodes.paragraph("", options.get("caption", ""))
    if _CODE.fullmatch(name):
        return [caption, nodes.literal_block("", body or argument)]
    argument = "" if _UNSEEN.fullmatch(name) else f"{_LABELS.get(name, '')} {argument}".strip()
    return [caption, *_parse(f"{argument}\n\n{body}", document, included, depth + 1)]


def _blocks(node: Any, depth: int) -> Iterator[Block]:
    if isinstance(node, nodes.Invisible | nodes.system_message | nodes.image | nodes.decoration):
        return
    if isinstance(node, nodes.raw):
        yield Block(_html_text(node), "table" if "<table" in node.astext() else "paragraph")
    elif isinstance(node, nodes.FixedTextElement):
        yield Block(node.astext(), "code")
    elif isinstance(node, nodes.rubric):
        yield Block(_text(node), "heading", depth + 1)
    elif isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
        yield Block(_text(node), "heading", depth)
    elif isinstance(node, nodes.TextElement | nodes.option_group):
        yield Block(_text(node))
    elif isinstance(node, nodes.tgroup):
        yield from _table(node, depth)
    elif isinstance(node, nodes.field | nodes.footnote | nodes.citation | nodes.option_list_item):
        mark = "." if isinstance(node, nodes.footnote) else ":"
        yield from _labelled(_text(node[0]) + mark, _blocks_of(node[1:], depth))
    elif isinstance(node, nodes.Admonition) and not isinstance(node, nodes.admonition):
        yield from _labelled(f"{type(node).__name__.title()}:", _blocks_of(node, depth))
    elif isinstance(node, nodes.enumerated_list):
        style = _LIST_STYLES.get(node["enumtype"], "decimal")
        for number, item in enumerate(node.children, node.get("start", 1)):
            label = f"{node['prefix']}{format_list_number(number, style)}{node['suffix']}"
            yield from _labelled(label, _blocks_of(item, depth))
    elif isinstance(node, nodes.list_item):
        for at, block in enumerate(_blocks_of(node, depth)):
            if block.kind == "bullet":
                yield Block(block.text, "bullet", block.level + 1)
            else:
                yield Block(block.text, "bullet") if (at, block.kind) == (0, "paragraph") else block
    elif isinstance(node, nodes.Element) and not {"contents", *_STRUCK} & {*node["classes"]}:
        yield from _blocks_of(node.children, depth + isinstance(node, nodes.section))


def _blocks_of(children: Any, depth: int) -> list[Block]:
    return [block for child in children for block in _blocks(child, depth) if block.text.strip()]


def _labelled(label: str, blocks: list[Block]) -> list[Block]:
    if blocks and blocks[0].kind == "paragraph":
        return [Block(f"{label} {blocks[0].text}"), *blocks[1:]]
    return [Block(label), *blocks]


def _table(group: Any, depth: int) -> list[Block]:
    rows = [row for part in group if not isinstance(part, nodes.colspec) for row in part]
    grid: dict[int, list[Cell]] = {at: [()] * group["cols"] for at in range(len(rows))}
    spans: list[Span] = []
    covered_until = [-1] * group["cols"]
    for at, row in enumerate(rows):
        column = 0
        for entry in row:
            while covered_until[column] >= at:
                column += 1
            bottom, right = at + entry.get("morerows", 0), column + entry.get("morecols", 0)
            grid[at][column] = _blocks_of(entry, depth)
            covered_until[column : right + 1] = [bottom] * (right - column + 1)
            if (bottom, right) != (at, column):
                spans.append(Span(at, column, bottom, right))
    return table_blocks(grid, spans, sum(isinstance(row.parent, nodes.thead) for row in rows))


def _text(node: Any) -> str:
    return shown_text(_runs(node)).replace("\n", " ")


def _runs(node: Any) -> Iterator[Run]:
    if isinstance(node, nodes.problematic):
        yield _unknown_role(node.astext())
    elif isinstance(node, nodes.Text | nodes.option_group):
        yield Run(node.astext())
    elif isinstance(node, nodes.footnote_reference | nodes.citation_reference):
        yield Run(f"[{node.astext()}]")
    elif isinstance(node, nodes.raw):
        yield Run(_html_text(node) or " ")
    elif isinstance(node, nodes.superscript) or _STRUCK & {*node["classes"]}:
        is_raised = isinstance(node, nodes.superscript)
        yield Run(node.astext(), is_struck=not is_raised, is_raised=is_raised)
    elif not isinstance(node, nodes.image | nodes.system_message):
        is_struck = False
        for child in node.children:
            # The language has no mark for struck text, so authors put raw tags around it.
            if isinstance(child, nodes.raw) and (tag := _STRIKE_TAG.fullmatch(child.astext())):
                is_struck = not tag[1]
            yield from [Run(" ")] if is_struck else _runs(child)


def _unknown_role(source: str) -> Run:
    """Show a role as Sphinx does: its title without the target, or the end of a name after `~`."""
    if not (found := _ROLE.fullmatch(source)):
        return Run(source)
    text = re.sub(r"(?s)(?<=\S)\s+<[^<>]+>$|^~(?:\w+\.)+|^!", "", found[2] or found[3] or "")
    return Run(text, is_struck=(found[1] or found[4]) in _STRUCK)


def _html_text(raw: Any) -> str:
    from .html import html_contents

    return html_contents(raw.astext()).parts[0].text if "html" in raw["format"] else ""
