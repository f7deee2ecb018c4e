"""Explains a search by keywords that fails because the documents are in another language."""

import re
from collections import Counter
from collections.abc import Iterable

from ...knowledge.search.view import LibraryView
from ...knowledge.text.languages import (
    COMMON_WORDS,
    detect_language,
    is_plainly_english,
    language_name,
)

EMBEDDINGS_HINT = " Embeddings (--semantic) find the passages, but an answer needs a model."
_MOST_NAMED = 3


def language_gap(question: str, views: Iterable[LibraryView]) -> str:
    """Return sentences to add to a `no_evidence` message, or "" if the languages may be the same.

    Only the documents in the views count, so nothing is told of those outside a limit.
    """
    written = Counter(one.language for view in views for one in view.identities().values())
    asked = detect_language(question)
    if not written or asked in written or (asked == "en" and _may_be_in(question, written)):
        return ""
    names = " or ".join(language_name(code) for code, _ in written.most_common(_MOST_NAMED))
    return (
        " The question is not in the documents' language, and keywords do not cross languages. "
        f"Ask in {names}, or set a model (--model)."
    )


def _may_be_in(question: str, languages: Iterable[str]) -> bool:
    """A few words, or a name, are taken for English whichever Latin language they are in."""
    words = re.findall("[a-z]+", question.lower())
    shares_script = any(code in COMMON_WORDS for code in languages)
    return not words or (shares_script and not is_plainly_english(words))
