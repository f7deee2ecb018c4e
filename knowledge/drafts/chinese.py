"""Words and names in Chinese, which has no spaces or capitals to show them."""

import re

from rjieba import cut, tag

from ..text.terms import CJK

# Without its model for new words, jieba gives only those of its dictionary, which are surer.
_GUESSES_NEW_WORDS = False
_NAME_TAGS = ("nr", "nrt", "nrfg", "ns", "nt")  # These are for people, places and organisations.
_HAN = re.compile(f"[{CJK}]{{2,}}")


def words_and_characters(run: str) -> list[str]:
    """A rewording often keeps only one character of a word: 改走 for 走向."""
    return [*run, *cut(run, _GUESSES_NEW_WORDS)]


def chinese_names(text: str) -> list[str]:
    tagged = (pair for run in _HAN.findall(text) for pair in tag(run, _GUESSES_NEW_WORDS))
    return [word for word, kind in tagged if kind in _NAME_TAGS and len(word) > 1]
