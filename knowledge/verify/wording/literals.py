"""Check the text that a claim must copy exactly: URLs, quotations and commands."""

import re
from itertools import pairwise

from ...text.wording import Wording, find_urls
from ..findings import Finding, Findings, proved, suspected
from ..sources.source import Source, Sources, citation_marks, normalize_typography, normalize_url
from ..statements import Statement

_QUOTATION = re.compile(
    r'(?<![\da-zA-Z])"([^"]{1,600})"|“([^“”]{1,600})”|「([^「」]{1,600})」|《([^《》]{1,200})》'
)
_DOCUMENT_TITLE = re.compile("(?:政策|手册|指南|须知|说明|规则|条款|常见问题)》")
_OMISSION = re.compile(r"\.\.\.|…|\[[^\[\]]{0,40}\]")
_CODE_SPAN = re.compile(r"`([^`]{1,500})`")
# Outside backticks, a command is recognised by a flag, a path, or a setting with a text value.
_ARGUMENT = re.compile(
    r"(?<![^\s(])(?:--?[a-zA-Z][\w-]*(?:=\S+)?|[a-z_]+=[a-zA-Z/~.]\S*|~?(?:/[\w.-]+){2,})", re.ASCII
)
_PLACEHOLDER = re.compile(r"<[^<>]*>|\.\.\.|…|^(?:[$#>\\]|sudo|export|&&|\|\|?)$")
_FLAG_WITH_VALUE = re.compile(r"(?<!\S)(--[\w-]+)=")
# A shorter quotation may be only a term or a label, so its absence is suspected and not proved.
_SHORTEST_QUOTATION = 4
_SHORTEST_CHINESE_QUOTATION = 8
_TITLE_CASE = 0.75


def check_urls(text: str, sources: Sources) -> Findings:
    for url in find_urls(text):
        if not any(normalize_url(url) in source.urls for source in sources):
            yield proved(f"The URL {url} is in no source.")


def check_quotations(text: str, cited: Sources, question: Source) -> Findings:
    for found in _QUOTATION.finditer(_CODE_SPAN.sub("", text)):
        if _DOCUMENT_TITLE.search(found[0]):
            continue
        for part in map(Wording.of, _OMISSION.split(found[found.lastindex or 0])):
            words = [token for token in part.tokens if token.is_content]
            is_found = any(part.phrase in source.whole.phrase for source in (*cited, question))
            is_translated = any(source.is_other_language(part.text) for source in cited)
            if not words or is_found or is_translated:
                continue
            # A quotation in title case is a name, which may be given in part.
            if sum(word.written[0].isupper() for word in words) >= max(_TITLE_CASE * len(words), 2):
                continue
            shortest = _SHORTEST_QUOTATION if part.text.isascii() else _SHORTEST_CHINESE_QUOTATION
            reason = f"The quotation {found[0]} is not in {citation_marks(cited)}."
            is_long = len(part.tokens) >= shortest and found[0][0] != "《"
            yield Finding(reason, is_proved=is_long)


def check_commands(statement: Statement, cited: Sources, question: Source) -> Findings:
    """Check that code, flags and paths are spelt as in the cited sources or the question."""
    is_code = statement.sentence.kind == "code"
    commands = [statement.text] if is_code else _CODE_SPAN.findall(statement.text)
    known = _FLAG_WITH_VALUE.sub(r"\1 ", " ".join(s.verbatim for s in (*cited, question)))
    for command in map(normalize_typography, commands):
        # Models also put calculations in backticks, and those have a check of their own.
        if re.search(r"\d\S* ?[-+*/×÷] ?[($]*\d.*[=≈]|[=≈] ?[($]*\d\S* [-+*/×÷] ", command):
            continue
        yield from _check_command(command, known, cited)
    prose = "" if is_code else _CODE_SPAN.sub("", statement.text)
    for argument in _ARGUMENT.findall(_FLAG_WITH_VALUE.sub(r"\1 ", prose)):
        if not _contains(known, normalize_typography(argument).rstrip(".,;:)*")):
            yield proved(f"{argument.rstrip('.,;:)*')} is not in {citation_marks(cited)}.")


def _check_command(command: str, known: str, cited: Sources) -> Findings:
    typed = _FLAG_WITH_VALUE.sub(r"\1 ", command.partition(" # ")[0]).split()
    words = [word for word in typed if not _PLACEHOLDER.search(word)]
    if not words or command.startswith("# ") or _contains(known, " ".join(words)):
        return
    missing = [word for word in words if not _is_known(word, known)]
    # A setting's name and number must occur together, as in `retries: 3`.
    missing = missing or [
        f"{name} {value}"
        for name, value in pairwise(words)
        if name.endswith(":") and value.isdigit() and not _contains(known, f"{name} {value}")
    ]
    reason = f"`{command}` is not in {citation_marks(cited)}"
    if missing and len(words) > 1:
        yield proved(f"The command {reason}, which lacks {' and '.join(missing)}.")
    elif missing:
        yield proved(f"{reason}.") if _ARGUMENT.fullmatch(command) else suspected(f"{reason}.")
    elif original := _find_reordered(words, known):
        yield proved(f"The command `{command}` is `{original}` in {citation_marks(cited)}.")
    elif len(words) > 2:
        yield suspected(f"The command {reason} as a whole.")


def _is_known(word: str, known: str) -> bool:
    """Accept `LEVEL=debug` also if the sources have both words and never set `LEVEL=`."""
    name, is_set, value = word.strip("\"'").partition("=")
    if is_set and f"{name}=" not in known:
        return _contains(known, name) and _contains(known, value.strip("\"'"))
    return _contains(known, word.strip("\"'"))


def _find_reordered(words: list[str], known: str) -> str | None:
    """Find a source's command with the same words but another order of positional arguments."""
    typed = [word.strip("`").rstrip(".,;`") for word in known.split()]
    for at in (at for at, word in enumerate(typed) if word == words[0]):
        original = typed[at : at + len(words)]
        if sorted(original) == sorted(words) and _positional(original) != _positional(words):
            return " ".join(original)
    return None


def _positional(words: list[str]) -> list[str]:
    return [word for word in words if not word.startswith("-") and "=" not in word]


def _contains(known: str, typed: str) -> bool:
    """Match only a whole word or path, since `/var` is not `/var/cache`."""
    return re.search(rf"(?<![\w-]){re.escape(typed)}(?!/?[\w-])", known, re.ASCII) is not None
