"""Separates reasoning that a server left in a reply's text from the answer after it."""

import re

_THOUGHT = re.compile(r"\s*<(think|thinking)>.*?(?:</\1>|\Z)", re.DOTALL)
_END = re.compile(r"</think>")
_TAG_AS_SUBJECT = re.compile(r"\s*<think(ing)?> [a-z]")
_SENTENCE_GOES_ON = re.compile(r" [a-z]|[.,;:)!?。，；：、）]")
_SENTENCE_BEFORE = re.compile(r"(\w[,:]? |\()\Z")


def strip_thinking(text: str, *, asked_about: bool = False) -> str:
    """`asked_about` says that the prompt names the tags, so that an answer may well do so too."""
    if asked_about and _TAG_AS_SUBJECT.match(text):
        return text.strip()
    while thought := _THOUGHT.match(text):
        text = text[thought.end() :]
    # A chat template can write the opening tag itself, which leaves only the closing one.
    end = next((m for m in _END.finditer(text) if _ends_thought(text, m, asked_about)), None)
    if end and not text.lstrip().startswith('{"'):
        text = text[end.end() :]
    return text.strip()


def is_quoted(text: str, tag: re.Match[str]) -> bool:
    """Check whether a tag stands in quotation marks or in code."""
    before = text[: tag.start()]
    line = before.rpartition("\n")[2]
    in_code = before.count("```") % 2 or line.replace("```", "").count("`") % 2
    return bool(in_code) or (before[-1:] in "\"'“‘「" and before != "" and before[-2:-1] in " (\n")


def _ends_thought(text: str, tag: re.Match[str], asked_about: bool) -> bool:
    before, after = text[: tag.start()], text[tag.end() :]
    if is_quoted(text, tag) or ("<think>" in before and not asked_about):
        return False
    if asked_about:
        opened = before.rfind("<think>") > before.rfind("</think>")
        return before.endswith("\n") and after.startswith("\n\n") and not opened
    in_sentence = _SENTENCE_BEFORE.search(before[-4:]) or not before.strip()
    return not (in_sentence and (_SENTENCE_GOES_ON.match(after) or (before and not after.strip())))
