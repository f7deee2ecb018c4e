"""Tell a request for a summary of whole documents, or of one section, from other questions."""

import re
from pathlib import PurePath

from ..search.view import LibraryView
from ..text.questions import find_keywords
from ..text.terms import CJK, index_terms


def _any_of(words: str, unspaced: str) -> re.Pattern[str]:
    """Match whole `words`, in which `_` is a space, and `unspaced` text wherever it stands."""
    letter = rf"[^\W{CJK}]"
    whole = "|".join(words.split()).replace("_", r"\s+")
    return re.compile(
        "|".join([rf"(?<!{letter})(?:{whole})(?!{letter})", *unspaced.split()]), re.IGNORECASE
    )


_SUMMARY = _any_of(
    r"""summari[sz]e summary sum_up overview synopsis digest gist recap tl;?dr
    (?:main|key)_(?:points|ideas|topics|takeaways|findings) about(?=\W*$) covers?(?=\W*$)
    zusammenfassung zusammen(?:fassen)? überblick worum_geht_es r[eé]sum(?:e[nrz]?|é|ir|o|a)
    de_qué_trata de_quoi_parle riassum\w+ riassunto samenvat\w+ samen резюм\w+ перескажи\w*
    краткое_содержание о_ч[её]м لخص ملخص تلخيص""",
    "总结 總結 概括 概述 摘要 综述 主要内容 (?:讲|说|写)(?:了|的是)?些?什么 是?关于什么 "
    r"要約\w* まとめ\w* 요약\w* सारांश สรุป",
)
_DOCUMENT = _any_of(
    r"""documents? docs? documentation files? pdfs? reports? manuals? papers? books? articles?
    handbooks? guides? texts? contracts? agreements? filings? decks? slides presentations?
    dokument\w* bericht\w* handbuch\w* documenti documentos? informes? rapport\w* manuel manuale
    relatório документ\w* отч[её]т\w* руководств\w* المستند الوثيقة التقرير""",
    r"文档 文檔 文件 报告 年报 手册 文章 论文 合同 资料 指南 文書 ドキュメント [本全]文 书 "
    r"문서\w* 보고서\w* दस्तावेज़? เอกสาร",
)
# These words say how to summarise, and not what.
_MANNER = _any_of(
    r"""(?:in|as|using)_(?:\w+_){0,3}(?:words|sentences?|paragraphs?|bullets|points|list)
    in_(?:plain_|simple_)?(?:english|chinese|german|french|spanish|japanese)
    what(?:['’]s)? is are does do the this these that an? of all for me us please can could would
    you i need want give write provide make whole entire full complete attached brief(?:ly)? short
    quick contents? fasse? dies\w+ das de[mnr] die bitte eine? in est[ea] el la del? un ce
    cet(?:te)? le du quest[oa] il o dit vat эт\w+ هذا هذه""",
    r"用.{1,4}?[句段]话? 用[中英]文 请你? 帮我 给我 一下 简要 简单 "
    r"[这该整全此][一个份篇本部些]* 主要 内容 是什么 的 [做写]一?[个份] この を ^이 इस का นี้ दें",
)
_SECTION = re.compile(r"(?P<topic>[^\n]*)\nSection: “(?P<heading>[^\n]*)”(?:\n|$)")
_LONGEST_REQUEST = 200


def documents_to_summarise(question: str, view: LibraryView) -> list[str]:
    """Return the documents that a question wants summarised whole. Most questions want none.

    "Summarise the refund rules" has words that name no document, so it asks about a topic.
    """
    request = question.strip().partition("\n")[0]
    if len(request) > _LONGEST_REQUEST or not _SUMMARY.search(request):
        return []
    identities = view.identities()
    if by_name := [s for s in identities if _is_file_named_in(s, request)]:
        for source in by_name:
            request = re.sub(re.escape(PurePath(source).name), " file ", request, flags=re.I)
    focus = view.focus(request)
    rest = _MANNER.sub(" ", _DOCUMENT.sub(" ", _SUMMARY.sub(" ", focus.topic_of(request))))
    wanted = set(find_keywords(rest).wanted_terms)
    named = by_name or (view.likeliest(request) if focus.named else [*identities])
    sources = [
        source
        for source in named
        for one in [identities[source]]
        for told in [f"{PurePath(source).stem} {one.title} {one.kind} {one.date} {one.version}"]
        if wanted <= set(index_terms(told.replace("_", " ")))
    ]
    if focus.years:
        sources = [s for s in sources if identities[s].date[:4] in map(str, focus.years)]
    # A short note that is named by its topic alone is answered well enough by a search.
    is_plain = _DOCUMENT.search(request) or not (wanted or focus.named)
    return sources if is_plain or (len(sources) == 1 and view.is_long(sources[0])) else []


def section_request(topic: str, heading: str) -> str:
    """Ask for one section. The topic comes first, since an answer takes its language."""
    return f"{' '.join(topic.split())}\nSection: “{' '.join(heading.split())}”"


def section_of_request(question: str) -> tuple[str, str] | None:
    """Return the topic and the heading that `section_request` was given."""
    found = _SECTION.match(question)
    return (found["topic"], found["heading"]) if found else None


def _is_file_named_in(source: str, request: str) -> bool:
    name = PurePath(source).name
    if not PurePath(source).suffix or name.lower() not in request.lower():
        return False
    return re.search(rf"(?<![\w.-]){re.escape(name)}", request, re.I | re.ASCII) is not None
