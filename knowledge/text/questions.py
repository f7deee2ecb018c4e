"""Turn a question into search queries, and a query into keywords."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from .languages import is_plainly_english, latin_language
from .layout import find_sentences
from .stemming import native_matches
from .stop_words import is_stop_word
from .terms import bigrams, fold, is_cjk, stem, words_and_runs

MAX_QUESTION = 10_000
_MOST_QUERIES = 6

_REQUEST = re.compile(
    r"^(?:(?:(?:hi|hello|please|kindly|briefly|also|and|(?:can|could|would|will) you|help me"
    r"|i(?: would|['’]d)? (?:like|want|need) to know|(?:tell|show|give) me(?: about)?"
    r"|summari[sz]e|explain|describe|outline|list(?= the| all)"
    r"|(?:an? )?(?:summary|overview) of)\b"
    r"|你好|您好|请问|请你|请(?![假求柬帖])|麻烦你?|能不能|能否|可以(?=帮|告诉)|帮我|帮忙|给我|告诉我"
    r"|我?想(?:知道|了解|问)|简单(?=[总介说讲])|简要|总结|概括|概述|简述|介绍|解释|说明(?!书)|列出"
    r"|说说|讲讲|一下|另外|还有)[\s,，:：]*)+",
    re.IGNORECASE,
)
_ANOTHER_QUESTION = re.compile(
    r"[;；]|,? and (?=(?:what|how|when|where|why|who)\b(?: \S+){3}|(?:can|do|does) (?:i|we|you)\b)"
    r"|(?<=[吗呢么些少久])[，,]|[，,](?:另外|还有|以及)",
    re.IGNORECASE,
)

_HOW_MUCH = re.compile(
    r"\bhow (?:many|much|long|old|far|often)\b|^\W*when\b|\b(?:what|which) (?:year|date|time)\b"
    r"|多[少久长]|几[个天年月次点]|什么时候|何时|哪一?年"
    r"|\b(?:wie ?viele?n?|wie (?:lange|alt|oft|hoch)|wann|welchem jahr|cuánt[oa]s?|cuándo|qué año"
    r"|combien|quelle année|quant[oaie]s?|(?:che|que) ann?o|hoeveel|hoe lang|wanneer|welk jaar"
    r"|сколько|каком году|كم|متى|أي (?:عام|سنة))\b|^\W*(?:quand|quando|когда)\b"
    r"|कितन|कब |किस (?:वर्ष|साल)|กี่(?!ยว)|เท่า(?:ไห?ร|ใด)|เมื่อ(?:ไห?ร|ใด)|ปี(?:ใด|ไหน|อะไร)",
    re.IGNORECASE,
)

# Stop words carry the grammar of a question and say nothing about its subject.
_STOP_WORDS_EN = """
    a about after all also am an and any anything are as at be been before being by called can could
    d did do does doing don done during each else for from get gets getting got had happen happened
    happens has have having he her him his how i if in into is it its kind known ll long m many may
    me might much must my name named need needed needs no not obtain of on one or other our please
    re s shall she should so some sort t take takes than that the their them then there these they
    this those to type us ve want was we were what whats when where which while who whom whose why
    will with would you your
"""
_STOP_WORDS_ZH = """
    什么时候 什么样 为什么 多长时间 怎么样 怎么办 是不是 有没有 能不能 可不可以
    什么 哪些 哪里 哪儿 哪个 哪一 哪种 哪位 哪年 多少 多久 几个 如何 怎么 怎样 为何 何时
    是否 能否 可以 需要 应该 才能 获得 获取 得到 拿到 满足 符合 我们 你们 他们 这个 那个
    一下 一个 关于 有关 分别 请问 的 是 了 吗 呢 吧 啊 谁 哪 几 我 你 它 在 有 和 与 被
"""
# Aspect words are optional in a match, since a note on refunds need not call itself a "policy".
_ASPECTS_EN = """
    key main important policy policies condition conditions rule rules requirement requirements
    terms detail details point points criteria information summary overview
"""
_ASPECTS_ZH = "关键 主要 重要 具体 相关 政策 条件 规则 规定 要求 要点 内容 信息 情况"


def _any_word(english: str, chinese: str) -> re.Pattern[str]:
    whole_word = rf"(?<![a-zà-ɏ\d])(?:{'|'.join(english.split())})(?![a-zà-ɏ\d+#])"
    return re.compile("|".join([whole_word, *chinese.split()]))


_STOP_WORD = _any_word(_STOP_WORDS_EN, _STOP_WORDS_ZH)
_ASPECT = _any_word(_ASPECTS_EN, _ASPECTS_ZH)


@dataclass(frozen=True)
class Keywords:
    """The stemmed keywords of a query. An unbroken run of Chinese counts as one keyword."""

    subject: list[str]
    aspects: list[str]
    # These are the subject's words by their stems, unless the query is plainly English.
    words: dict[str, str] = field(default_factory=dict)

    def forms_of(self, keyword: str) -> list[str]:
        """Return the terms that count as a keyword, in any language of the Latin script."""
        return [keyword, *native_matches(self.words.get(keyword, ""))]

    @property
    def native_terms(self) -> list[str]:
        """Any of these does in place of a wanted term. English passages have none of them."""
        return [*{term: None for word in self.words.values() for term in native_matches(word)}]

    @property
    def wanted_terms(self) -> list[str]:
        """A match needs one of these terms. Lone Chinese characters are a last resort."""
        content = [item for item in self.subject if len(item) > 1 or not is_cjk(item)]
        return _search_terms(content or self.subject)

    @property
    def helpful_terms(self) -> list[str]:
        """These terms raise a match's score, but do not make a passage match."""
        wanted = set(self.wanted_terms)
        return [term for term in _search_terms(self.subject + self.aspects) if term not in wanted]


def plan_queries(question: str) -> list[str]:
    """Return one to six search queries, one for each thing that is asked. No model is used.

    Args:
        question: Text in any language. Phrases such as "please tell me" are dropped.

    Raises:
        ValueError: The question is empty or has over 10,000 characters.
    """
    if not question.strip():
        raise ValueError("The question is empty: say what you want to know.")
    if len(question) > MAX_QUESTION:
        raise ValueError(f"The question is over {MAX_QUESTION:,} characters: shorten it.")
    sentences = [sentence.text for sentence in find_sentences(question)]
    asking = [text for text in sentences if text.endswith(("?", "？", "؟")) or _REQUEST.match(text)]
    parts = [part.strip() for text in asking for part in _ANOTHER_QUESTION.split(text)]
    parts = [_REQUEST.sub("", part).strip(" ,，.。!！?？¿؟") for part in parts]
    queries = [part for part in parts if content_words(part)]
    if len(asking) < len(sentences):
        # In "I bought a course. Can I return it?", only the statement names the subject.
        queries.append(" ".join(_REQUEST.sub("", text) for text in sentences).strip())
    queries = list(dict.fromkeys(filter(None, queries)))
    if len(queries) > _MOST_QUERIES:
        queries[_MOST_QUERIES - 1 :] = [" ".join(queries[_MOST_QUERIES - 1 :])]
    return queries or [question.strip()]


def find_keywords(query: str, respell: Callable[[str], str] = str) -> Keywords:
    """Extract a query's keywords. A query with no others falls back on its stop words."""
    content = " ".join(content_words(_REQUEST.sub("", query)))
    subject = words_and_runs(_ASPECT.sub(" ", content))
    aspects = _ASPECT.findall(content) if subject else []
    subject = list(dict.fromkeys(subject or words_and_runs(content or query)))
    is_english = is_plainly_english(words_and_runs(query))
    stems = [item if is_cjk(item) else respell(stem(item)) for item in subject]
    return Keywords(
        subject=stems,
        aspects=[item if is_cjk(item) else stem(item) for item in aspects],
        words={} if is_english else dict(zip(stems, subject, strict=True)),
    )


def asks_for_number(query: str) -> bool:
    return _HOW_MUCH.search(query) is not None


def content_words(text: str) -> list[str]:
    words = words_and_runs(text)
    language = "en" if any(map(is_cjk, words)) else latin_language(words)
    if language == "en":
        words = words_and_runs(_STOP_WORD.sub(" ", fold(text)))
    return [word for word in words if not is_stop_word(word, language)]


def _search_terms(items: list[str]) -> list[str]:
    terms = ((bigrams(item) or [item]) if is_cjk(item) else [item] for item in items)
    return list(dict.fromkeys(term for group in terms for term in group))
