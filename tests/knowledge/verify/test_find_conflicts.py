import pytest

from rolegraph.knowledge import Passage, find_conflicts

WEEK = "Refunds are given within 7 days."
MONTH = "Refunds are given within 30 days."


def test_a_conflict_names_both_sources_and_is_told_once():
    sources = ["Gifts are free.", {"text": WEEK}, Passage("faq.md", "line 1", MONTH), MONTH]
    assert find_conflicts("How long do I have for a refund?", sources) == [
        {
            "cites": [2, 3],
            "sentences": [WEEK, MONTH],
            "reason": "[2] says 7 days where [3] says 30 days.",
        }
    ]


@pytest.mark.parametrize(
    ("question", "first", "second"),
    [
        ("Refunds?", "Refunds are issued within seven days of purchase.", MONTH),
        ("Refunds?", f"# Refund policy\n\n{WEEK}", f"# Support FAQ\n\nAsk us anything. {MONTH}"),
        ("Refunds?", "The refund window is 7 days.", "The refund window is 2 weeks."),
        (
            "Refunds?",
            "# Refunds\n\nThe refund window is 7 days.",
            "# Billing\n\nThe refund window is 9 days.",
        ),
        (
            "Refunds?",
            "You can get a refund within 7 days of purchase.",
            "Customers may request a refund within 30 days of purchase.",
        ),
        ("Can gifts be refunded?", "Gifts can be refunded.", "Gifts cannot be refunded."),
        ("When was Acme founded?", "Acme was founded in 1990.", "Acme was founded in 1992."),
        ("How much is the Pro plan?", "The Pro plan costs $20.", "The Pro plan costs $25 a month."),
        ("退款期限是多久？", "购买后7天内可以退款。", "购买后三十天内可以申请退款。"),
        ("证书可以转让吗？", "证书可以转让。", "证书不得转让。"),
    ],
)
def test_conflicts(question, first, second):
    assert [found["cites"] for found in find_conflicts(question, [first, second])] == [[1, 2]]


@pytest.mark.parametrize(
    ("question", "first", "second"),
    [
        ("Refunds?", WEEK, "Refunds are given within one week."),
        ("Refunds?", WEEK, "Refunds are not given after 7 days."),
        ("Refunds?", f"{WEEK} {MONTH}", "Gifts are free."),
        ("Who teaches the course?", WEEK, MONTH),
        ("What does a plan cost?", "The basic plan costs $10.", "The premium plan costs $20."),
        ("What does it cost?", "Model 3 costs $10.", "Model 5 costs $10."),
        ("How long is shipping?", "Shipping takes 5 days.", "Express shipping takes 2 days."),
        ("How long is shipping?", "Shipping takes 5 days.", "Shipping takes 9 days to Peru."),
        ("What is the price?", "# Kettle\n\nThe price is $10.", "# Toaster\n\nThe price is $20."),
        ("Sales?", "Sales were $5 in 2020.", "Sales were $7 in 2021."),
        ("Sales?", "Sales were $5 in 2020.", "Sales were $5 in 2021."),
        ("Refunds?", WEEK, "Refunds are given at least 3 days."),
        (
            "What is the population?",
            "Ashby is a town in Ohio. The population was 500 at the 2010 census.",
            "Barton is a town in Ohio. The population was 900 at the 2010 census.",
        ),
        ("人口有多少？", "青山镇位于湖南。总人口5万人。", "白水镇位于湖南。总人口8万人。"),
        ("When was he born?", "He was born in 1950.", "He was born in 1960."),
    ],
)
def test_no_conflicts(question, first, second):
    assert find_conflicts(question, [first, second]) == []


def test_bad_input_names_its_cause():
    with pytest.raises(TypeError, match="must be a list"):
        find_conflicts("Refunds?", WEEK)
    with pytest.raises(TypeError, match="dict with text"):
        find_conflicts("Refunds?", [{"body": WEEK}])


def test_page_headers_of_one_pdf_are_no_conflict_though_its_sentences_can_be():
    def in_one_file(*texts):
        return find_conflicts("Refunds?", [{"source": "a.pdf", "text": text} for text in texts])

    assert in_one_file("Refunds and returns guide 14", "Refunds and returns guide 3") == []
    assert len(in_one_file(WEEK, MONTH)) == 1
    assert len(in_one_file("Refunds take 7 days;", "Refunds take 30 days.[4]")) == 1


def test_a_list_item_can_conflict_with_its_own_file():
    texts = ["- Refunds take 30 days", "Refunds take 7 days."]
    assert len(find_conflicts("Refunds?", [{"source": "a.md", "text": t} for t in texts])) == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("# Europe\n\nSales grew 5%.", "# Asia\n\nSales grew 9%."),
        ("# Europe\n\n## Sales\n\nSales grew 5%.", "# Asia\n\n## Sales\n\nSales grew 9%."),
        ("# Results for 2020\n\nSales grew 5%.", "# Results for 2021\n\nSales grew 9%."),
        ("In the shops:\n\n- Sales grew 5%.", "On the website:\n\n- Sales grew 9%."),
        ("Kettles\n\nSales grew 5%.", "Toasters\n\nSales grew 9%."),
        ("# 华东\n\n销售额增长了5%。", "# 西北\n\n销售额增长了9%。"),
        ("Limits the sales kept. The default is 5.", "Limits the sales shown. The default is 9."),
        ("表 2.6. 销售额", "表 2.7. 销售额"),
        ("On day 1 the sales were counted.", "On day 6 the sales were counted."),
    ],
)
def test_sentences_under_different_headings_or_lead_ins_are_about_different_things(first, second):
    assert find_conflicts("Sales, default, 销售额, 表?", [first, second]) == []


def test_the_headings_above_a_passage_count_too():
    def conflicts(ours, theirs):
        sources = [
            {"source": "a.md", "text": "Sales grew 5%.", "headings": ["a", *ours]},
            Passage("a.md", "line 9", "Sales grew 9%.", ("a", *theirs)),
        ]
        return len(find_conflicts("Sales?", sources))

    assert conflicts(["Europe", "This year"], ["Asia", "This year"]) == 0
    assert conflicts(["Sales"], ["Sales", "Asia"]) == 0
    assert conflicts(["Europe"], ["Europe"]) == 1
    assert conflicts(["1. Overview"], ["4. Sales"]) == 1


def test_titles_that_only_give_the_kind_of_document_hide_no_conflict():
    sources = [f"# Student handbook\n\n{WEEK}", f"# Finance memo\n\n{MONTH}"]
    assert len(find_conflicts("Refunds?", sources)) == 1


@pytest.mark.parametrize(
    "sentence",
    [
        "As of that date, the bank had received ${} million of collateral.",
        "The new {} Day Credit Agreement lets us borrow against collateral.",
    ],
)
def test_a_number_in_a_name_or_for_a_date_told_before_is_no_conflict(sentence):
    assert find_conflicts("What collateral?", [sentence.format(23), sentence.format(289)]) == []


@pytest.mark.parametrize("opening", ["The 2023", "The", "Its bank says that the"])
def test_a_number_in_a_name_tells_two_things_apart(opening):
    sources = [
        f"{opening} {term} Credit Agreement contains customary events of default."
        for term in ("364 Day", "Five Year")
    ]
    assert find_conflicts("What does the credit agreement contain?", sources) == []
