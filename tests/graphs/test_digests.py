"""What a report without a model reads like, and summaries of whole documents."""

import re

import pytest
from markdown_it import MarkdownIt

from rolegraph.graphs import report, report_html, research
from rolegraph.knowledge import Library, check_claims
from rolegraph.models import ScriptedModel

from members import codes, says

MANUAL = """\
# Contents

1. Installing 2
2. Backups 3
3. Backup schedules 4
4. Printing 5

# Installing

The installer needs two gigabytes of free space.

# Backups

A backup copies every shelf to a second disk. To make one, run:

```
shelf dump --only rows[1] < list.txt
```

# Backup schedules

Each plan has its own schedule:

| Plan | Hours between backups |
| --- | --- |
| Basic | 24 |
| Pro | 1 |

See the appendix for more information.

--nightly
: Make the backup at midnight and at no other time.

# Printing

Labels are printed on the nearest printer.
"""
manual = Library.from_texts({"Shelf": MANUAL})
CROPS = ["Apples", "Barley", "Cherries", "Dates", "Endives", "Figs", "Grapes", "Hops"]


def almanac(farm="the farm"):
    def chapter(crop):
        days = (
            f"On day {day} the {crop.lower()} were watered, weeded and looked over with care. " * 4
            for day in range(1, 25)
        )
        return "\n\n".join(
            [f"# {crop}", f"{crop} grow well on {farm}, as they have for years. " * 2, *days]
        )

    return "\n\n".join(map(chapter, CROPS))


long_text = Library.from_texts({"Almanac": almanac()})


def headings(run):
    return [section["heading"] for section in run["sections"]]


def test_a_digest_has_the_documents_own_sections_with_their_tables_and_commands():
    run = report(manual).invoke({"task": "Backups"})
    assert (run["status"], headings(run)) == ("success", ["Backups", "Backup schedules"])
    assert "run: [1]\n\n```\nshelf dump --only rows[1] < list.txt\n```" in run["result"]
    assert "**--nightly**\n\nMake the backup at midnight" in run["result"]
    assert not re.search("Installing|printer|appendix", run["result"])
    assert "<td>Basic</td>\n<td>24</td>" in MarkdownIt().enable("table").render(run["result"])
    assert "rows[1] &lt; list.txt" in report_html(run)
    for section in run["sections"]:
        verdicts = {claim["verdict"] for claim in check_claims(section["text"], run["evidence"])}
        assert verdicts == {"supported"}


def test_quotations_for_your_own_outline_make_a_valid_table_too():
    outliner = says("outliner", ["How many hours between backups on the Basic plan?"])
    run = report(manual, outliner=outliner).invoke({"task": "Backups"})
    page = MarkdownIt().enable("table").render(run["result"])
    assert "<td>Basic</td>\n<td>24 [1]</td>" in page


def test_markup_outside_a_real_code_fence_stays_harmless():
    draft = "Labels are printed. [1]\n\n- ```\n<img src=x>\n\n```\n<b>code</b>\n```"
    run = report(manual, writer=lambda _: draft, max_rounds=0).invoke({"task": "Printing"})
    assert not re.search("<img|<b>", MarkdownIt().render(run["result"]))


def test_a_report_keeps_to_one_edition_of_the_subject():
    def yearly(name, year, sales):
        return f"# {name} Inc. Annual Report {year}\n\n## Sales\n\nSales were {sales} crates."

    library = Library.from_texts(
        {
            "Acme_2023": yearly("Acme", 2023, 100),
            "Acme_2024": yearly("Acme", 2024, 200),
            "Borax_2024": yearly("Borax", 2024, 300),
        }
    )
    for topic, sales in (("Acme sales", "200"), ("Acme sales in 2023", "100")):
        run = report(library).invoke({"task": topic})
        assert re.findall(r"(\d+) crates", run["result"]) == [sales]
    run = research(library).invoke({"task": "Summarize the 2023 Acme report"})
    assert {passage["source"] for passage in run["evidence"]} == {"Acme_2023"}


def test_a_models_outliner_sees_the_sources_and_their_headings(call):
    model = ScriptedModel(
        {"outliner": [{"sections": [{"heading": "Labels", "question": "Labels"}]}]}
    )
    roles = {"planner": lambda q: [q], "writer": lambda _: "Labels are printed. [1]"}
    team = report(manual, reviewer=lambda _: {"approved": True}, **roles)
    call(team, "Backups", model=model)
    assert "> Shelf > Backup schedules:" in model.requests[0].text


@pytest.mark.parametrize(
    "request_",
    [
        "Summarise this document",
        "Please summarize the almanac in three bullet points.",
        "What is this manual about?",
        "Give me an overview of the whole report",
        "总结这份文档",
        "这本手册讲了什么？",
        "Fasse dieses Dokument zusammen",
        "Résume ce document",
    ],
)
def test_a_summary_covers_the_whole_document_within_the_evidence_allowed(request_):
    run = research(long_text, max_evidence=4000).invoke({"task": request_})
    assert run["status"] == "success"
    assert re.findall("### (.*)", run["result"]) == CROPS
    assert sum(len(passage["text"]) for passage in run["evidence"]) <= 4000


def test_a_summary_of_a_topic_is_still_a_search():
    run = research(long_text).invoke({"task": "Summarise the figs"})
    assert "Figs" in run["result"]
    assert "Apples" not in run["result"]
    assert "no_evidence" in codes(research(long_text).invoke({"task": "Summarise the Zorg report"}))


def test_a_summary_keeps_to_the_sources_of_its_run():
    library = Library.from_texts({"Almanac": almanac(), "Shelf": MANUAL})
    run = research(library).invoke({"task": "Summarise this document", "sources": ["Shelf"]})
    assert {passage["source"] for passage in run["evidence"]} == {"Shelf"}
    assert all(part in run["result"] for part in ("installer", "nearest printer"))
    spans = [{"source": "Almanac", "start": 0, "end": 1}]
    outliner = says("outliner", [{"heading": "Apples", "spans": spans}])
    run = report(library, outliner=outliner, sources=["Shelf"]).invoke({"task": "Apples"})
    assert run["status"] == "failed"


def test_a_report_that_summarises_has_every_chapter():
    run = report(long_text, max_sections=4).invoke({"task": "Summarise this document"})
    assert headings(run)[::3] == ["Apples; Barley", "Figs … Hops"]
    assert all(f"{crop} grow well" in run["result"] for crop in CROPS)


@pytest.mark.parametrize("pattern", [research, report])
def test_a_model_summarises_from_every_chapter_with_no_planning(call, pattern):
    def write(request):
        return re.findall(r"> (\w+ grow well[^.]*\.)", request.text)[0] + " [1]"

    model = ScriptedModel({"writer": write, "reviewer": lambda _: {"approved": True}})
    run = call(pattern(long_text, max_evidence=6000), "Summarise this document", model=model)
    shown = "\n".join(request.text for request in model.requests)
    assert run["status"] == "success"
    assert all(f"{crop} grow well" in shown for crop in CROPS)


def test_a_writer_that_declines_a_summary_does_not_loop():
    run = research(long_text, writer=lambda _: "NO_EVIDENCE: prices").invoke({"task": "Summarise"})
    assert (run["status"], "no_evidence" in codes(run)) == ("failed", True)


@pytest.mark.parametrize(
    ("text", "label", "tag"),
    [
        (
            "Der Kiosk ist im Winter geschlossen, und die Fähre fährt nicht.",
            "Quellen",
            'lang="de">',
        ),
        ("Kiosk закрыт зимой, и паром не ходит до весны.", "Источники", 'lang="ru">'),
        ("Kiosk は冬のあいだ閉まっています。フェリーも止まります。", "出典", 'lang="ja">'),
        ("يغلق Kiosk في الشتاء ولا تعمل العبارة حتى الربيع.", "المصادر", 'lang="ar" dir="rtl">'),
    ],
)
def test_the_fixed_words_are_in_the_language_of_the_text(text, label, tag):
    run = report(Library.from_texts({"Kiosk": text})).invoke({"task": "Kiosk"})
    assert f"## {label}\n" in run["result"]
    assert all(part in report_html(run) for part in (f"<html {tag}", f"<h2>{label}</h2>"))


def test_a_box_on_a_web_page_does_not_end_its_section(tmp_path):
    page = "<h1>Shelf</h1><h3>Backups</h3><p>Copies are made daily.</p>"
    (tmp_path / "shelf.html").write_text(f"{page}<h3>Tip</h3><p>Keep a spare disk at home.</p>")
    run = report(Library(tmp_path)).invoke({"task": "spare disk"})
    assert headings(run) == ["Backups"]
