"""Recognise tables of contents and indexes, which name every topic and explain none."""

import re

_TITLE = re.compile(
    r"(?:(?:back|return) to )?(?:(?:table of )?contents|(?:alphabetical |subject )?index)"
    r"|目 ?录|索 ?引",
    re.IGNORECASE,
)


def is_navigation_title(text: str) -> bool:
    return _TITLE.fullmatch(text.strip()) is not None
