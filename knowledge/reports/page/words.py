"""The fixed words of the page, in English and Chinese."""

import re
from typing import NamedTuple

from ..labels import labels_in


class Check(NamedTuple):
    name: str  # This stands beside each sentence.
    meaning: str


class Words(NamedTuple):
    checks: dict[str, Check]
    kinds: dict[str, str]
    statuses: dict[str, str]
    all_sound: str
    some_unsupported: str
    no_answer: str
    closest_passages: str
    other_claims: str
    calculations: str
    key: str
    how_to: str
    suspected: str
    asked: str
    missing: str
    as_above: str
    in_source: str
    supporting: str
    closest: str
    at_odds: str
    nothing_marked: str
    whole_passage: str
    page: str
    picture: str
    enlarge: str
    open_file: str
    open_page: str
    open_url: str
    no_original: str
    no_room: str
    usage: str
    sources: str = ""
    open_issues: str = ""
    digest: str = ""
    close: str = ""

    def place(self, location: str) -> str:
        return re.sub(r"^page (\d+)", lambda found: self.page.format(found[1]), location)


_ENGLISH = Words(
    checks={
        "quoted": Check("quoted", "Code found it in the source, word for word"),
        "figures": Check("figures", "Code found its figures in the source, and no fault"),
        "arithmetic": Check("arithmetic", "Code traced its inputs and redid the calculation"),
        "entailment": Check("model", "The entailment model finds that the source implies it"),
        "reviewer": Check("reviewer", "The reviewer finds that the source implies it"),
        "unverified": Check("unconfirmed", "Code found no fault, but cannot confirm its meaning"),
        "unsupported": Check("unsupported", "Not borne out by its source"),
        "unchecked": Check("not checked", "Not checked as a claim, such as a lead-in or a remark"),
    },
    kinds={"answer": "Answer", "report": "Report", "checked": "Checked draft"},
    statuses={"partial": "Has open issues", "failed": "Failed", "waiting": "Waiting for a person"},
    all_sound="Sentences checked: {total}. No fault was found.",
    some_unsupported="Sentences checked: {total}. Unsupported: {unsupported}.",
    no_answer="No answer was found.",
    closest_passages="These are only the closest passages, and may not answer it.",
    other_claims="Claims",
    calculations="Calculations",
    key="How it was checked",
    how_to="Choose a citation or a mark to see the evidence.",
    suspected="This is a suspicion, and not a proof.",
    asked="given in the question",
    missing="not found in the cited passages",
    as_above="worked out above",
    in_source="written as {}",
    supporting="Highlighted: what this sentence rests on",
    closest="Highlighted: the words closest to this sentence",
    at_odds="Outlined: the closest that the source has",
    nothing_marked="No words here match this sentence closely",
    whole_passage="Whole passage",
    page="page {}",
    picture="Page {page} of {name}",
    enlarge="Enlarge",
    open_file="Open the file",
    open_page="Open the file at page {}",
    open_url="Open {}",
    no_original="No picture of the page: the file is not here as it was read.",
    no_room="The picture of this page is left out, to keep this file small.",
    usage="Model calls: {calls:,}",
)
_CHINESE = Words(
    checks={
        "quoted": Check("原文", "程序已在来源中逐字找到此句"),
        "figures": Check("数字", "程序已在来源中找到句中的数字，未发现错误"),
        "arithmetic": Check("计算", "程序已追溯各项输入并重新计算"),
        "entailment": Check("模型", "蕴含模型认为来源支持此句"),
        "reviewer": Check("审阅", "审阅者认为来源支持此句"),
        "unverified": Check("未证实", "程序未发现错误，但无法确认句意"),
        "unsupported": Check("无依据", "来源不支持此句"),
        "unchecked": Check("未核对", "未作为论断核对，例如引导语或附注"),
    },
    kinds={"answer": "回答", "report": "报告", "checked": "文稿核对"},
    statuses={"partial": "有未解决的问题", "failed": "失败", "waiting": "等待人工答复"},
    all_sound="已核对 {total} 句，未发现错误。",
    some_unsupported="已核对 {total} 句，其中 {unsupported} 句无依据。",
    no_answer="未找到答案。",
    closest_passages="以下只是最接近的段落，未必能回答问题。",
    other_claims="论断",
    calculations="计算过程",
    key="核对方式",
    how_to="点击引用编号或句末标记，即可查看依据。",
    suspected="这只是疑点，尚非定论。",
    asked="由问题给出",
    missing="在所引段落中未找到",
    as_above="计算见上",
    in_source="原文为 {}",
    supporting="高亮处是此句的依据",
    closest="高亮处是与此句最接近的文字",
    at_odds="虚线框内是来源中最接近的内容",
    nothing_marked="此段没有与此句相近的文字",
    whole_passage="完整段落",
    page="第 {} 页",
    picture="{name} 第 {page} 页",
    enlarge="放大",
    open_file="打开文件",
    open_page="打开文件第 {} 页",
    open_url="打开 {}",
    no_original="无法显示页面图片：文件不在本机，或读取后已有改动。",
    no_room="为控制文件大小，未收入此页的图片。",
    usage="模型调用 {calls:,} 次",
)


def words_in(language: str) -> Words:
    """Other languages have the words that a report has, and English for the rest."""
    words, labels = _CHINESE if language == "zh" else _ENGLISH, labels_in(language)
    checks = dict(words.checks)
    if labels != labels_in("en") and language != "zh":
        for check in ("unsupported", "unverified"):
            checks[check] = checks[check]._replace(meaning=getattr(labels, check))
    shared = {name: getattr(labels, name) for name in Words._field_defaults}
    return words._replace(checks=checks, **shared)
