"""Notices a task that does one job for each of many items, in English or Chinese.

A number alone shows nothing ("in 200 words", "the 2023 results"). It must count things, and the
task must do something to each of them.
"""

import re
from collections.abc import Iterator

from ...knowledge.text.numerals import find_numerals
from ...knowledge.text.units import find_unit

_MANY = 10
_YEAR = re.compile(r"(?:19|20)(?!00)\d\d ")
_JOB = re.compile(
    r"\b(?:classify|categori[sz]e|label|tag|annotate|translate|summari[sz]e|score|rate|grade|mark"
    r"|review|check|verify|validate|screen|moderate|triage|analy[sz]e|assess|evaluate|extract|parse"
    r"|transcribe|caption|proofread|rewrite|convert|process|answer|reply to|respond to|read"
    r"|go through)\b"
    r"|分类|归类|标注|标签|翻译|总结|摘要|概括|打分|评分|批改|审核|审阅|检查|核对|筛选|分析|评估|判断"
    r"|提取|抽取|转写|校对|改写|润色|处理|回复"
)
_EACH = re.compile(
    r"\b(?:(?:each|every)\b(?! other)|them\b|one by one|one at a time)"
    r"|[逐每][一个条篇份封张]|分别"
)
_VAGUE_COUNT = re.compile(
    r"\b(?:dozens|hundreds|thousands|a batch|a list) of\b|[几数上][十百千万]|一批"
)
# These measure a text or a result, and are not things to work on.
_MEASURES = (
    r"word|character|token|line|page|point|bullet|step|time|way|star|degree|level"
    r"|morning|night|hour|day|week|month|quarter|year|decade"
)
_GRAMMAR = "of|in|to|for|and|or|by|is|was|has|as|this|its"
_PLURAL = (
    rf"(?: (?!(?:{_MEASURES})s?\b|(?:{_GRAMMAR})\b)[a-z-]+){{0,3}}?"
    rf" (?!(?:{_MEASURES})s\b)(?:[a-z-]{{2,}}[^\Wsui]s|people)\b"
)
_THINGS = re.compile(
    rf"\+?{_PLURAL}|[多余]? ?[条篇份封张则段家位名件道款个](?!字|词|月|小时|类|要点|等级|步骤)"
)
# After these, a number is the size of what is asked for, or part of a name.
_NOT_THE_INPUT = re.compile(
    r"(?:\b(?:in|into|to|as|with|within|under|than|about|on|top|write|give(?: me)?|list|generate"
    r"|suggest|create|windows|http|error|version|chapter|section|[a-z]+-)"
    r"|[成为用出到写前第列]|生成|不超过) ?\Z"
)
_THESE = "(?:these|those|my|our|the following|the attached)"
_WHICH_OF = re.compile(rf"\b(?:which|how many|each|every one) of (?:{_THESE}|the) \Z")
_FOR_EACH = re.compile(
    rf"\b(?:for|from|to|in) (?:each|every)(?: one)? of {_THESE}{_PLURAL}|批量|逐[条篇份封张]"
)
_EACH_AS_OBJECT = re.compile(
    rf" (?:each|every)(?: one)?(?: of (?:{_THESE}|the){_PLURAL}"
    rf"| (?!(?:{_MEASURES}|other|[a-z]+day)\b)[a-z-]+(?: [a-z-]+)?"
    rf" (?:in|from) (?:{_THESE}|the|this)\b)"
)
# Only words such as "all these" or "the sentiment of our" stand between a verb and its object.
_BEFORE_OBJECT = re.compile(
    rf"(?:(?: [a-z]+){{0,5}} (?:of|from|for))?(?: all)?(?: (?:{_THESE}|the))? "
)


def names_a_batch(task: str) -> bool:
    text = " ".join(task[:2_000].lower().split())
    jobs = list(_JOB.finditer(text))
    if any(_EACH_AS_OBJECT.match(text, job.end()) for job in jobs):
        return True
    if (each := _FOR_EACH.search(text)) and (jobs or each[0].isascii()):
        return True
    for start, things in _collections(text):
        if _WHICH_OF.search(text, 0, start):
            return True
        if things.isascii():
            is_object = any(_BEFORE_OBJECT.fullmatch(text, job.end(), start) for job in jobs)
        else:  # In Chinese the verb can stand on either side of its object.
            is_object = bool(jobs)
        if is_object or any(_EACH.search(text, max(j.start() - 2, 0), j.end() + 20) for j in jobs):
            return True
    return False


def _collections(text: str) -> Iterator[tuple[int, str]]:
    """Yield where each mention of many things starts, and the words for the things."""
    counts = [found.span() for found in _VAGUE_COUNT.finditer(text)]
    for numeral in find_numerals(text):
        start, end = numeral.start, numeral.end
        if not numeral.value.isdigit() or int(numeral.value) < _MANY:
            continue
        is_year = _YEAR.match(text, start) and not text.endswith("these ", 0, start)
        if not (is_year or find_unit(text, start, end)[0]):
            counts.append((start, end))
    for start, end in counts:
        if (things := _THINGS.match(text, end)) and not _NOT_THE_INPUT.search(text, 0, start):
            yield start, things[0]
