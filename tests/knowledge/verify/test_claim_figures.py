"""Figures from tables, and calculations on them."""

import random

import pytest

from rolegraph.knowledge import check_claims

ROW_PER_LINE = """Acme Corp. Statements of Income
(in thousands, except per share data)
Year ended December 31, 2022 2021
Revenue $ 4,491,924 $ 3,990,100
Cost of sales 2,100,450 1,870,300
Net income (loss) (310,200) 95,400
Diluted earnings per share $ (1.25) $ 0.38
"""
CELL_PER_LINE = """Acme Corp. Statements of Income
(in thousands, except per share data)
December 31,
2022
December 31,
2021
Revenue
$
4,491,924 $
3,990,100
Cost of sales

2,100,450
1,870,300
Net income (loss)
(310,200)
95,400
Diluted earnings per share
$
(1.25) $
0.38
"""
MARKDOWN = """Acme Corp. Statements of Income (in thousands, except per share data)

| | 2022 | 2021 |
| --- | --- | --- |
| Revenue | $4,491,924 | $3,990,100 |
| Cost of sales | 2,100,450 | 1,870,300 |
| Net income (loss) | (310,200) | 95,400 |
| Diluted earnings per share | $(1.25) | $0.38 |
"""
RUN_ON = ROW_PER_LINE.replace("\n", " ").replace("data) ", "data)\n")
SALES = "Sales were 250 in 2022 and 200 in 2021."
SALES_TABLE = "| | 2022 | 2021 |\n| --- | --- | --- |\n| Sales | 250 | 200 |\n| Staff | 40 | 31 |"
CHINESE = "单位：万元\n项目 2022年 2021年\n营业收入 12,500 10,000\n营业成本 8,000 7,200"
PLANS = "| Plan | Price | Seats |\n| --- | --- | --- |\n| Basic | 12 | 3 |\n| Team | 40 | 25 |"

layouts = pytest.mark.parametrize("table", [ROW_PER_LINE, CELL_PER_LINE, MARKDOWN, RUN_ON])


def faults(text, source, **options):
    cited = "\n".join(f"{line} [1]" if line else "" for line in text.split("\n"))
    claims = check_claims(cited, [source], **options)
    assert claims
    return [claim for claim in claims if claim["verdict"] == "unsupported"]


@layouts
@pytest.mark.parametrize(
    "claim",
    [
        "Revenue was $4.49 billion.",
        "Revenue in FY22 was $4,491.9M.",
        "Revenue in FY2021 was $3,990,100 thousand.",
        "Revenue was about $4.5bn in 2022.",
        "Revenue rose from $3.99 billion in 2021 to $4.49 billion in 2022.",
        "In 2022 revenue rose from $3.99 billion.",
        "Revenue (in thousands) was $4,491,924.",
        "The net loss was $310.2 million in 2022.",
        "Net income was $(310.2) million.",
        "Diluted EPS was $0.38 in 2021.",
        "Revenue grew 12.6% in 2022.",
        "Cost of sales was 46.8% of revenue in 2022.",
        "Gross margin = ($4,491,924 - $2,100,450) / $4,491,924 * 100 ≈ 53.2%",
        "| $ million | 2021 | 2022 |\n| --- | --- | --- |\n| Revenue | 3,990.1 | 4,491.9 |",
    ],
)
def test_a_figure_is_read_with_its_table(table, claim):
    text = claim if claim.startswith("|") else f"{claim} [1]"
    text = text.removesuffix("|") + " [1] |" * text.startswith("|")
    claims = check_claims(text, [table])
    assert [c["reason"] for c in claims if c["verdict"] != "unverified"] == []
    assert claims


@layouts
@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("Revenue was $4,491,924.", "lost its scale: [1] gives it in thousands"),
        ("Revenue was $4,491,924 million.", "is not in [1]"),
        ("Revenue was $4.59 billion.", "4,491,924"),
        ("Revenue was €4.49 billion.", "is not in [1]"),
        ("Revenue was $4.49 billion in 2021.", "for 2021 it gives"),
        ("Revenue was $3.99 billion in 2022 and $4.49 billion in 2021.", "for 2022 it gives"),
        ("Revenue was $2.10 billion in 2022.", 'in the row "Cost of sales"'),
        ("Diluted earnings per share were $380.", "is not in [1]"),
        ("Revenue grew 14.6% in 2022.", "is 12.58%"),
        ("Revenue fell 12.6% in 2022.", "the change goes the other way"),
    ],
)
def test_a_figure_that_its_table_contradicts_is_proved_wrong(table, claim, reason):
    (fault,) = faults(claim, table)
    assert reason in fault["reason"]
    assert not fault["suspected"]


@layouts
def test_a_loss_given_as_a_profit_is_suspected(table):
    (fault,) = faults("Net income was $310.2 million in 2022.", table)
    assert (fault["reason"], fault["suspected"]) == ("$310.2 million is negative in [1].", True)


def test_a_wrong_column_in_the_answers_own_table():
    answer = "| | 2022 | 2021 |\n| --- | --- | --- |\n| Sales | 200 | 250 [1] |"
    (claim,) = check_claims(answer, [SALES_TABLE])
    assert "200 is the figure for 2021 in [1]: for 2022 it gives 250." in claim["reason"]


def test_a_scale_that_the_passage_does_not_show_is_suspected_unless_its_document_does():
    rows = {"source": "a.pdf", "text": "Revenue 4,491 3,990\nCost of sales 2,100 1,870"}
    claim = "Revenue was $4,491 million. [1]"
    assert check_claims(claim, [rows])[0]["suspected"]
    unit_line = {"source": "a.pdf", "text": "(Dollars in millions)"}
    assert check_claims(claim, [rows, unit_line])[0]["verdict"] == "unverified"


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("营业收入为1.25亿元。", CHINESE),
        ("2022年营业收入为12,500万元，同比增长25%。", CHINESE),
        ("It spent 1,577 on capital expenditures.", "Capital expenditures (1,577)"),
        ("The Team plan has 25 seats.", PLANS),
        ("Three seats come with the Basic plan, whose price is 12.", PLANS),
        ("The fee is 1,000 euros.", "The fee is 1.000 Euro."),
        ("The plant makes 5,000 kW.", "The plant makes 5 MW."),
        ("It needs Python 3.", "It needs Python 3.10."),
        ("A ticket costs 500 yen.", "A ticket costs ¥500."),
        ("The timeout is 30 seconds.", "The timeout is 30000 ms."),
        ("They walked 5 km (about 3.1 miles).", "They walked 5 km."),
        ("Leave is 16 weeks (about 4 months).", "Leave is 16 weeks."),
        ("There were 320,000 cells.", "There were 3.2 × 10⁵ cells."),
        ("It starts on 1st March 2024.", "It starts on 2024-03-01."),
        ("Staff earn 18 days of leave per year.", "Staff accrue 1.5 days of leave per month."),
        ("Uptime of 99.9% allows 0.1% downtime.", "Uptime is 99.9%."),
        ("A year costs $79 × 12 × 0.8 = $758.40.", "It costs $79 a month. Pay yearly for 20% off."),
        ("With 2 extra users Pro costs $25 + 2 × $4 = $33.", "Pro costs $25. Extra users cost $4."),
        ("净利率约为6.7%（8.45÷125.6）。", "营业收入125.6亿元，净利润为8.45亿元。"),
        (
            "Staff may work remotely for up to 3 days.",
            "Staff may not work remotely for over 3 days.",
        ),
        (
            "Revenue was $760 million in Q2 FY2023.",
            "$ in millions July 29, 2023 July 30, 2022\nRevenue 693 760\nProfit 19 28",
        ),
    ],
)
def test_a_right_figure_is_accepted(claim, source):
    assert faults(claim, source) == []


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("营业收入为12,500元。", CHINESE),
        ("2021年营业收入为1.25亿元。", CHINESE),
        ("营业成本为1.25亿元。", CHINESE),
        ("The Basic plan has 25 seats.", PLANS),
        ("The Team plan has 40 seats.", PLANS),
        ("It needs Python 3.1.", "It needs Python 3.10."),
        ("It needs Python 3.1.", "It needs Python 3.12."),
        ("It costs 500 yen.", "It costs 500 yuan."),
        ("The plant makes 5 mW.", "The plant makes 5 MW."),
        ("The fee is 1 Euro.", "The fee is 1.000 Euro."),
        ("Leave is 1.5 days per week.", "Leave is 1.5 days per month."),
        ("Uptime is 100%.", "Uptime is 99.9%."),
        ("There were 3.2 × 10^-5 cells.", "There were 3.2 × 10^5 cells."),
        ("净利润为8.45元。", "净利润为8.45亿元。"),
        ("Progress must be under 80%.", "Progress must be under 20%."),
        ("Shipping takes 7-10 days.", "Shipping takes 3-5 days."),
        ("Time limit - ask within 9 days.", "Ask within 7 days."),
        ("The refund takes 3 days.", {"location": "page 3", "text": "The refund takes a while."}),
        ("You may use three devices.", "An account works on two devices."),
    ],
)
def test_a_wrong_figure_is_proved_wrong(claim, source):
    (fault,) = faults(claim, source)
    assert not fault["suspected"]


@pytest.mark.parametrize("source", [SALES, SALES_TABLE])
@pytest.mark.parametrize(
    "answer",
    [
        "Sales rose by 50, or 25%.",
        "Sales totalled 450 over the two years.",
        "(250 - 200) / 200 = 0.25\nSo growth was 0.25, or 25%.",
        "Growth was 25%.\n\nGrowth = (250 − 200) ÷ 200 × 100% = 25%",
        "\\[ \\text{Growth} = \\frac{250 - 200}{200} = 0.25 \\]\nThat gives 0.25.",
        "$$\n\\frac{250 - 200}{200} \\times 100 \\approx 25.0\\%\n$$",
        "Mean = (250 + 200) / 2\nMean = 450 / 2\nMean = 225",
        "250 minus 200 equals 50, and 50 divided by 200 equals 0.25.",
        "Change = 2022 sales (250) - 2021 sales (200) = 50",
        "200 - 250 = -50",
        "250 + (200) = 50",
        "(250 / 200)^(1/2) - 1 = 11.8%",
    ],
)
def test_a_right_calculation_is_accepted(source, answer):
    assert faults(answer, source) == []


@pytest.mark.parametrize("source", [SALES, SALES_TABLE])
@pytest.mark.parametrize(
    ("answer", "right"),
    [
        ("Sales rose by 60, or 30%.", ["is 50", "is 25%"]),
        ("Sales rose by 20%.", ["is 25%"]),
        ("(250 - 200) / 200 = 0.3", ["is 0.25, not 0.3"]),
        ("(250 - 200) / 200 = 0.25%", ["is 25%"]),
        ("\\( \\frac{250 - 200}{200} = 0.35 \\)", ["is 0.25"]),
        ("250 - 200 = 200", ["is 50"]),
        ("200 - 250 = 50", ["is -50"]),
        ("Mean = (250 + 200) / 2\nMean = 250", ["is 225"]),
        ("250 + 200 = 450\nThe two together come to 460.", ["is 450"]),
        ("250 + 30 = 280", ["30 is not in [1]"]),
        ("60 + 40 = 100\n100 - 40 = 60", ["60 is not in [1]"]),
    ],
)
def test_a_wrong_calculation_is_given_the_right_value(source, answer, right):
    found = faults(answer, source)
    assert all(any(part in fault["reason"] for fault in found) for part in right), found
    assert not any(fault["suspected"] for fault in found)


def test_numbers_in_the_question_are_given():
    answer, source = "For 14 seats you pay 14 × $20 = $280.", "Each seat costs $20."
    assert faults(answer, source, question="What do 14 seats cost?") == []
    assert faults(answer, source)


def test_a_calculation_draws_on_what_other_sentences_cite():
    answer = "Sales were 250. [1] Costs were 200. [2]\n\nProfit = 250 - 200 = 50"
    *_, profit = check_claims(answer, ["Sales were 250.", "Costs were 200."])
    assert (profit["verdict"], profit["cites"]) == ("unverified", [1, 2])


@pytest.mark.parametrize(
    "text",
    [
        "250 / (200 - 200) = 5",
        "250 ^ 250 ^ 250 ^ 250 = 1",
        "(" * 400 + "250 + 200" + ")" * 400 + " = 45",
        "+".join(["2"] * 3000) + " = 7",
        "__import__('os').system('false') + 250 = 3",
    ],
)
def test_what_cannot_be_computed_is_flagged_and_never_run(text):
    assert faults(text, SALES)


def test_seeded_calculations_are_accepted_only_with_their_own_result():
    rng = random.Random(0)
    for _ in range(60):
        a, b, c = (rng.randint(1100, 9000) * 10 + 1 for _ in range(3))
        source = f"Apples were {a:,}. Pears were {b:,}. Plums were {c:,}."
        written, value = rng.choice(
            [
                (f"({a:,} + {b:,}) / {c:,}", (a + b) / c),
                (f"{a:,} + {b:,} * 12", a + b * 12),
                (f"365 * {a:,} / ({b:,} + {c:,})", 365 * a / (b + c)),
            ]
        )
        assert faults(f"{written} = {value:,.2f}", source) == []
        assert faults(f"{written} = {value * 1.05:,.2f}", source)


def test_any_mixture_of_notation_gets_a_verdict():
    rng = random.Random(0)
    pieces = "250 200 0 0.0 1.2.3 2022 ( ) + - * / ^ = ≈ $ % | \\frac{ } { million rose of , \n"
    words = [*pieces.split(" "), "Sales", "(in millions)", "FY22", "Q2", "万元", "1e999", "`"]
    for _ in range(500):
        answer, source = (" ".join(rng.choices(words, k=rng.randint(1, 14))) for _ in range(2))
        for claim in check_claims(f"{answer} [1]", [rng.choice([source, SALES_TABLE])]):
            assert claim["reason"]
