"""`check_draft` reads a sentence as its writer meant it, however it is put together."""

import pytest

from rolegraph.knowledge import Library, check_draft

REPORT = """\
# Acme annual report 2023

## Business

We employ approximately 6,500 professionals who supply water to over 14 million people in 24 states.

Our pumps serve 900 towns in 16 states, with 3.5 million customers.

We generally do not have long-term written contracts with our vendors.

We are preparing for demand for garden pumps to decline.

On October 1, 2023, we acquired Initech, a maker of valves. The purchase price was $787 million.

## Disposals

We sold our Ohio subsidiary to Liberty Utilities for $608 million. Our utilities \
are regulated.

Water is essential.

We expect the merger with Hooli to close in the second half of 2024, subject to approval by \
regulators.

We plan to invest between $13 billion and $14 billion in our network.

| Name | Position |
| --- | --- |
| Maria Okafor | Chief Executive Officer |
| Daniel Reyes | Chief Financial Officer |
| Priya Nair | Chief Marketing Officer |

## Results

Consolidated results were as follows (in millions, except per share amounts):

| | 2023 | 2022 |
| --- | --- | --- |
| Net sales | $46,298 | $42,151 |
| Operating income | 3,039 | 2,470 |
| Net earnings | 1,419 | 2,454 |
| Diluted earnings per share | $6.29 | $9.84 |
| Dividends per share | $1.96 | $1.96 |
| Capital expenditures | 1,749 | 1,603 |
| Current portion of long-term debt | 5,247 | 2,749 |
| Long-term debt | 41,990 | 47,032 |
| Property, plant and equipment | 14,882 | 13,745 |

Comparable sales rose 6.2%. The effective tax rate was 26.1% in 2023 and 15.6% in 2022.

The tax reform led to a charge of $36 million. \
This is our 56th consecutive annual dividend increase.

In the fourth quarter and the last six months, comparable sales rose 2.4% and 3.1%, respectively.

## Free cash flow

Net cash provided by operating activities was $5,590 million. Free cash flow was $3,841 million.

## Regions

Net sales by region were as follows (in millions):

| | 2023 | 2022 |
| --- | --- | --- |
| Americas | $26,100 | $23,000 |
| Europe | 12,598 | 12,151 |
| Asia | 7,600 | 7,000 |
| Total | $46,298 | $42,151 |
"""
BRIDGE = """\
# 青河大桥

青河大桥由丹麦建筑师设计，是连接两岸的公路桥。1998年，大桥被公布为第四批省级文物保护单位。\
大桥通车后，渡口不再接受新的车辆登记。改线以后，引桥长度减少750米。\
桥面拓宽的方案引起市民热议，话题集中在车道从四条调整为六条。
"""


@pytest.fixture(scope="module")
def library():
    return Library.from_texts({"acme-2023.md": REPORT})


def faults(draft, library, title="# Acme in 2023"):
    claims = check_draft(f"{title}\n\n{draft}", library)["claims"]
    return [claim["reason"] for claim in claims if claim["verdict"] == "unsupported"]


@pytest.mark.parametrize(
    "sentence",
    [
        "Its roughly 6,500 employees serve more than 14 million people in 24 states.",
        "Led by chief executive Maria Okafor, it has a workforce of about 6,500.",
        "Net income was $1.42 billion, or $6.29 per diluted share, against $2.45 billion.",
        "Net earnings fell 42% to $1,419 million as the tax rate rose to 26.1% from 15.6%.",
        "Revenue rose 9.8% to $46.3 billion, with comparable sales up 6.2%.",
        "Revenue rose 9.8% to $46.3 billion even though the prior year had an extra week.",
        "Acme lifted revenue 9.8% to $46.3 billion and operating profit 23%.",
        "Long-term debt (excluding the current portion) was $41,990 million.",
        "Its Property, Plant, and Equipment was $14,882 million.",
        "The plan calls for $13 billion to $14 billion of spending.",
        "The Americas are the largest region by revenue.",
        "Comparable sales grew 2.4% in the quarter.",
        "Asia is the smallest region.",
        "Acme has no long-term contracts with its vendors.",
        "The merger with Hooli should close in the fourth quarter of 2024.",
        "**Where it grew.** Europe sold $12.6 billion.",
    ],
)
def test_a_sound_sentence_is_checked_and_passes(library, sentence):
    (claim,) = check_draft(f"# Acme in 2023\n\n{sentence}", library)["claims"]
    assert claim["verdict"] == "unverified", claim["reason"]
    assert claim["cites"]


@pytest.mark.parametrize(
    ("sentence", "instead"),
    [
        ("Free cash flow came to $5.59 billion.", "$3,841 million"),
        ("It has 3.5 million customers across 24 states.", "16 states"),
        ("The dividend was raised, to $1.96 per share.", "did not change"),
        ("Capital spending was cut, and free cash flow came to $3.8 billion.", "up, not down"),
        ("Diluted earnings per share improved, reaching $6.29.", "down, not up"),
        ("In Europe, revenue fell.", "up, not down"),
        ("Europe is the largest region by revenue.", "Americas"),
        ("Acme holds long-term written contracts with its vendors.", "do not have"),
        ("It expects demand for garden pumps to grow.", "to decline"),
        ("The tax reform brought a benefit of $36 million.", "charge"),
        ("It was the 46th annual dividend increase in a row.", "56th"),
        ("The Ohio subsidiary was sold to Initech.", "Liberty"),
        ("Comparable sales grew 3.1% in the quarter.", "not 3.1%"),
        ("Priya Nair is the chief financial officer.", "Reyes"),
        ("The Ohio subsidiary went to Essential Utilities for $608 million.", "Liberty"),
        ("In March 2022 it paid $787 million for Initech.", "October 1, 2023"),
        ("The merger with Hooli is expected to close in the first quarter of 2024.", "second half"),
    ],
)
def test_an_error_is_flagged_with_what_the_documents_say(library, sentence, instead):
    (reason,) = faults(sentence, library)
    assert instead in reason


def test_a_judgement_does_not_hide_a_wrong_name(library):
    (reason,) = faults("Chairman Wanda Quist said that trading had been resilient.", library)
    assert "Wanda Quist" in reason


def test_a_takeaway_needs_no_evidence_but_an_event_does(library):
    assert faults("**Takeaway:** The moat keeps widening.", library) == []
    assert len(faults("The board banned smoking aboard its yachts.", library)) == 1


WORKING = """\
To calculate the 2-year average debt, we add the two years and divide by 2.

For the year 2022:
Long-term debt = $47,032 million

Average debt = ($41,990 million + $47,032 million) / 2
Average debt = $89,022 million / 2
Average debt = $44,511 million

So the average debt is about $44.5 billion.
"""


def test_a_working_is_followed_through_its_steps(library):
    assert faults(WORKING, library) == []
    assert "89,122" in faults(WORKING.replace("89,022", "89,122"), library)[0]


def test_a_wrong_input_is_not_borne_out_by_working_it_back(library):
    draft = (
        "Debt = $31,990 million + $5,247 million = $37,237 million\n"
        "Long-term debt = $37,237 million - $5,247 million\n"
    )
    assert "$31,990 million" in faults(draft, library)[0]


def test_a_ratio_is_checked_although_it_is_a_small_number(library):
    assert len(faults("The ratio of debt to revenue was 2.75.", library)) == 1


@pytest.mark.parametrize("eps", ["6.29", "6,29"])
@pytest.mark.parametrize("revenue", ["46298", "4.6298E+04"])
def test_a_spreadsheets_notation_gives_the_same_verdicts(library, eps, revenue):
    table = f"| | 2023 |\n| --- | --- |\n| Revenue ($m) | {revenue} |\n| Diluted EPS | {eps} |\n"
    assert faults(table, library) == []
    assert len(faults(table.replace("6.29", "6.92").replace("6,29", "6,92"), library)) == 1


@pytest.mark.parametrize(
    ("sentence", "instead"),
    [
        ("拓宽桥面一事，在市民中引发了不少讨论。", None),
        ("大桥出自丹麦建筑师之手。", None),
        ("大桥出自日本建筑师之手。", "丹麦"),
        ("1998年，大桥入选第二批省级文物保护单位。", "第四批"),
        ("通车以后，渡口继续接受新的车辆登记。", "不再"),
        ("改线后引桥延长了750米。", "减少"),
    ],
)
def test_reworded_chinese(sentence, instead):
    found = faults(sentence, Library.from_texts({"青河大桥": BRIDGE}), "# 青河大桥")
    assert [instead in reason for reason in found] == ([True] if instead else [])


def test_a_draft_with_a_documents_title_is_not_borne_out_by_another():
    others = {f"桥{n}": f"# 第{n}渡口\n\n渡口的建筑师来自日本，共有{n}条船。" for n in range(5)}
    library = Library.from_texts({"青河大桥": BRIDGE, **others})
    (reason,) = faults("大桥出自日本建筑师之手。", library, "# 青河大桥")
    assert "丹麦" in reason
