"""Parts a choice from the reason that follows it, where code can be sure which is which."""

import re

YES = frozenset(["yes", "true", "是", "是的", "对", "正确"])
NO = frozenset(["no", "false", "否", "不是", "不对", "错误"])
OPTION = re.compile(r"(?:(?:option|choice|选项|选) ?)?[(（]?([a-h])[)）]?", re.IGNORECASE)

_EMPHASIS = re.compile(r"\*\*|__")
_BECAUSE = r"because\b|因为|由于"
_BREAK = re.compile(
    r"[.!,;:]\s+|\s*\n\s*|\s+[-–]\s+|\s*—+\s*|\s+\(|(?<=^[A-Ha-h]\))\s+|(?<=^\([A-Ha-h]\))\s+"
    rf"|[。！，；：（]|\s*(?={_BECAUSE})|\s+(?=since (?:it|they)\b)",
    re.IGNORECASE,
)
_GIVES_CAUSE = re.compile(
    rf"{_BECAUSE}|(?:since|as|given|due to|owing to) (?!well\b|of\b|long\b|\d)"
    r"|(?:the )?(?:reason(?:ing)?|rationale|explanation)\b|理由|原因",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(r"(?i:it|its|they|their|this|that|which)(?:['’]\w+)? [a-zA-Z]|它|其")
# A choice that comes with a condition, a second thought or an alternative is another answer.
_QUALIFIES = re.compile(
    r"\b(?:but|unless|if|however|although|though|except|provided|actually|wait|instead|otherwise)\b"
    r"|^(?:or|and|only|then|plus|not)\b|但|不过|除非|如果|只要|只有|^或|^和",
    re.IGNORECASE,
)
# These make a statement or an opening remark of the words before the break.
_NAMES_NOTHING = re.compile(
    r"\b(?:i|we|you|he|she|it|they|this|that|there|here|let|is|are|was|were|has|have|had|did|does"
    r"|sure|ok|okay|well|hmm|certainly|course|sorry|thanks|hello|hi|dear|question|answer|summary"
    r"|conclusion|mainly|mostly|partly|probably)\b|好的|当然|答案|结论|问题|我|这|主要|是",
    re.IGNORECASE,
)
_ASKS_FOR_CAUSE = re.compile(
    r"\b(?:why|cause[sd]?|reasons?|explain|how come)\b|为什么|为何|原因|解释", re.IGNORECASE
)
_ASKS_FOR_CHOICE = re.compile(
    r"\b(?:which|or|choose|pick|recommend|should|best)\b|哪|还是|选|推荐", re.IGNORECASE
)
_FIGURE = re.compile(r"[-+$€£¥]?\d[\d,./]*(?: ?[%a-z]{1,12})?", re.IGNORECASE)
_PROSE = re.compile(r"[^\W\d]\S* [a-z]|[\u4e00-\u9fff]{4}")
_LIST = re.compile(r"1[.:]\s")
_MOST_WORDS, _LONGEST_CHOICE = 5, 60


def choice_in(answer: str, task: str = "") -> str:
    """Return the choice in "Postgres, because it scales", or else the whole answer."""
    text = _EMPHASIS.sub("", answer).strip()
    found = _BREAK.search(text, 1, 2 * _LONGEST_CHOICE)
    if not found or found.start() > _LONGEST_CHOICE:
        return answer
    choice, rest = text[: found.start()], text[found.end() :].lstrip()
    if _QUALIFIES.search(rest) or _LIST.match(text):
        return answer
    if option := OPTION.fullmatch(choice):
        # "A, C" names two options, and "C. elegans" and "A. Smith" name none.
        is_sentence = len(rest.split()) > 2 and not OPTION.fullmatch(rest.split()[0].strip(",."))
        is_labelled = choice != option[1] and not OPTION.fullmatch(rest.strip(" ."))
        return choice if is_sentence or is_labelled or _is_reason(rest) else answer
    if choice.casefold() in YES | NO:
        return answer if rest[:1].isdigit() else choice
    if _FIGURE.fullmatch(choice):
        return choice if _is_reason(rest) else answer
    if len(choice.split()) > _MOST_WORDS or _NAMES_NOTHING.search(choice):
        return answer
    # When the task asks why, the reason is the answer.
    if _ASKS_FOR_CAUSE.search(task) and not _ASKS_FOR_CHOICE.search(task):
        return answer
    # After a comma, a name goes on with the choice, as in "Paris, Texas".
    is_prose = _PROSE.match(rest) and not (
        found[0].strip() in (",", "，") and not rest[0].islower()
    )
    return choice if _is_reason(rest) or (is_prose and _is_offered(choice, task)) else answer


def _is_offered(choice: str, task: str) -> bool:
    name = re.escape(choice)
    offer = rf"(?<![a-z]){name}(?:,? or |还是|或)|(?: or (?:the )?|还是|或){name}(?![a-z])"
    return bool(re.search(offer, task, re.IGNORECASE))


def _is_reason(text: str) -> bool:
    return bool(_GIVES_CAUSE.match(text) or _REFERS_BACK.match(text))
