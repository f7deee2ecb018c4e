"""Tell the writer's own views, judgements and methods from what a document could bear out."""

import re

from ..text.layout import Sentence
from ..verify.remarks import is_reasoning
from .figures import Figure

_OPINION = re.compile(
    r"\b(?:(?:I|we)(?: \w+)? (?:think|believe|feel|suspect|doubt|like|prefer|recommend|rate|see"
    r"|view|expect|remain|would|hope)|(?:my|our) (?:view|opinion|take|read|estimate|target|rating"
    r"|thesis)|arguably|probably|perhaps|hopefully|seems?|looks?|remains to be seen|time will tell"
    r"|(?:investors|readers|shareholders) (?:should|may|might|will|would))\b"
    r"|(?:我们?|笔者)(?:认为|觉得|相信|建议|预计|看好)|在我们?看来|值得|或许|也许|有望|[?？]$",
    re.IGNORECASE,
)
# A sentence with one of these and no figure or date is a judgement, which no document can settle.
_JUDGES = re.compile(
    r"\b(?:good|bad|great|poor(?:ly)?|solid|strong(?:ly|er)?|weak(?:er)?|hard|tough|difficult|healthy"
    r"|robust|impressive|disappointing|remarkabl[ey]|excellent|outstanding(?! shares)|spectacular"
    r"|mixed|bright|encouraging|worr(?:y|ying|ies)|concern(?:ing)?|attractive|cheap|expensive"
    r"|sensible|resilient|modest|decent|comfortabl[ey]|star|story|engine|picture|highlight|headwinds?"
    r"|tailwinds?|momentum|overall|important|interesting|exciting|challenging|stellar|sluggish"
    r"|generous|promising|notabl[ey]|clearly|unfortunately|better|worse|best(?![ -]sell)"
    r"|worst|likely|might"
    r"|could|obvious(?:ly)?|weakness(?:es)?|strengths?|steady|boom|windfall|plenty|real risk"
    r"|in sight|braced?|well(?<!as well)|badly|fragile|vulnerable|painful|rough"
    r"|upbeat|cautious|convincing|open question|yet to|heavy|burden)\b"
    r"|^Overall|出色|强劲|疲软|稳健|亮眼|优秀|令人|不错|糟糕|乐观|悲观|总体|总之|看来"
)
_VERDICT = re.compile(
    r"\W*(?:(?:key |our |my )?(?:takeaways?|view|verdict|assessment)|(?:the )?bottom line"
    r"|点评|观点)\W*",
    re.IGNORECASE,
)
_DEFINES = re.compile(r"\bis (?:a measure of|(?:calculated|defined) (?:as|by))\b|是指")
_WORKS_OUT = r"(?:calculate|compute|determine|work out|sum|subtract|divide|multiply|convert)"
INSTRUCTS = re.compile(
    rf"^\W*(?:\w+, )?(?:to |let's |we (?:\w+ ){{0,2}})?{_WORKS_OUT}\b|\bis calculated (?:as|by)\b",
    re.IGNORECASE,
)
_LOOKS_AHEAD = re.compile(
    r"\b(?:will|would|could|should|expect|next|target|estimate|forecast|worth)|将|预计|有望|明年",
    re.I,
)


def is_writers_own(text: str, figures: list[Figure]) -> bool:
    """A view with no figure is no claim, and nor are the figures of a forecast or a valuation."""
    return bool(_OPINION.search(text) and (_LOOKS_AHEAD.search(text) or not figures))


def needs_no_evidence(
    sentence: Sentence, figures: list[Figure], heading: str, is_dated: bool
) -> bool:
    text = sentence.text.replace("**", "")
    if _OPINION.search(text) or INSTRUCTS.search(text) or _only_counts(sentence, figures):
        return True
    labels = (heading, text.partition(":")[0])
    is_judgement = not is_dated and (_JUDGES.search(text) or any(map(_VERDICT.fullmatch, labels)))
    is_method = sentence.kind != "code" and (is_reasoning(text) or _DEFINES.search(text))
    return not figures and bool(is_judgement or is_method)


def _only_counts(sentence: Sentence, figures: list[Figure]) -> bool:
    """The two of "There are two reasons:" may be the writer's own count."""
    return sentence.introduces and not any(figure.token.digits for figure in figures)
