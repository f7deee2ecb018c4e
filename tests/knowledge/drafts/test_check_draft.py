"""`check_draft` finds the evidence for a text that cites nothing."""

import pytest

from rolegraph.knowledge import Library, check_claims, check_draft, limited_to

REPORT = """\
# Acme annual report 2023

## Business

Acme was incorporated in Oregon in 1967. Our largest customer, Globex, accounted for 21% of our \
net sales. As of December 31, 2023, we employed 8,900 people, of whom 7,200 were in production and \
1,700 were in marketing. In March 2022, we acquired Initech for $410 million. Shipments from \
Rocket Power Systems (RPS) go by rail.

| Name | Position |
| --- | --- |
| Maria K. Okafor | Chief Executive Officer |
| Daniel Reyes | Chief Financial Officer |

## Results

Consolidated results were as follows (in millions, except per share amounts):

| | 2023 | 2022 |
| --- | --- | --- |
| Net sales | $46,298 | $51,761 |
| Cost of sales | 36,386 | 40,121 |
| Marketing | 1,877 | 1,381 |
| Fulfillment | 4,023 | 3,402 |
| Operating income | 1,795 | 3,039 |
| Net earnings | 1,419 | 2,454 |
| Diluted earnings per share | $6.29 | $9.84 |

Dividends paid were $789 million and $688 million in 2023 and 2022, respectively. We repurchased \
$1,001 million of our stock in 2023. RPS backlog was $5.2 billion.

## Domestic segment

Results of the Domestic segment were as follows (in millions):

| | 2023 | 2022 |
| --- | --- | --- |
| Net sales | $42,794 | $47,830 |
| Operating income | 1,634 | 2,795 |

## Overseas segment

Results of the Overseas segment were as follows (in millions):

| | 2023 | 2022 |
| --- | --- | --- |
| Net sales | $3,504 | $3,931 |
| Operating income (loss) | (161) | 244 |
"""
TITLE = "# Acme in 2023\n\n"


@pytest.fixture(scope="module")
def library():
    return Library.from_texts({"acme-2023.md": REPORT})


def verdicts(draft, library):
    return [claim["verdict"] for claim in check_draft(draft, library)["claims"]]


@pytest.mark.parametrize(
    "sentence",
    [
        "Revenue came in at $46.3 billion, down 10.6% from $51.8 billion a year earlier.",
        "The top line shrank by $5.5bn.",
        "Net income dropped about 42% to $1.42 billion, or $6.29 per diluted share.",
        "EPS of $6.29 compares with $9.84 in 2022.",
        "The operating margin was 3.9%.",
        "The Domestic segment brought in $42.8 billion, roughly 92% of the total.",
        "Between buybacks and dividends, it returned about $1.8 billion.",
        "The Overseas segment had an operating loss of $161 million.",
        "Rocket Power Systems had a backlog of $5.2 billion.",
        "Headcount is nearly 9,000.",
        "The firm, founded in 1967, employs 8,900 people.",
        "Maria Okafor is the CEO, and Dan Reyes is the finance chief.",
        "It bought Initech in March 2022.",
        "Marketing costs rose.",
        "Margin = $1,795 / $46,298 = 3.9%.",
        "营收为463亿美元，同比下降10.6%。",
    ],
)
def test_a_sound_sentence_in_other_words_passes_and_cites(library, sentence):
    (claim,) = check_draft(TITLE + sentence, library)["claims"]
    assert claim["verdict"] == "unverified", claim["reason"]
    assert claim["cites"]


@pytest.mark.parametrize(
    ("sentence", "instead"),
    [
        ("Revenue was $48.3 billion.", "$46,298"),
        ("Operating income was $3.04 billion.", "1,795"),  # The other year's.
        ("Dividends paid were $688 million.", "figure for 2022"),
        ("Marketing cost $4.0 billion.", "1,877"),  # Another row's.
        ("Revenue was $36.4 billion.", "$46,298"),
        ("Revenue was $42.8 billion.", "$46,298"),  # One segment's.
        ("It spent $1.4 billion on buybacks.", "$1,001 million"),  # Net earnings have this figure.
        ("Some 1,700 people work in production.", "7,200"),
        ("Net earnings were $1.42 million.", "wrong scale"),
        ("Revenue fell 14% to $46.3 billion.", "10.6%"),
        ("Revenue fell 21%.", "10.6%"),  # A customer's share has this figure.
        ("Revenue fell to $46.3 billion from $47.8 billion.", "$51,761"),
        ("Revenue grew 10.6% to $46.3 billion.", "down, not up"),
        ("Marketing costs fell.", "up, not down"),
        ("Marketing costs doubled to $1.9 billion.", "1,381"),
        ("The Overseas segment earned an operating profit of $161 million.", "is a loss"),
        ("Umbrella is the largest customer, with 21% of sales.", "Globex"),
        ("Daniel Reyes is the chief executive.", "Okafor"),
        ("It bought Initech in June 2019 for $410 million.", "March 2022"),
        ("It was incorporated in Oregon in 1976.", "1967"),
        ("Margin = $1,795 / $46,298 = 4.9%.", "3.88%"),
        ("营收为46.3亿美元。", "$46,298"),
    ],
)
def test_an_error_is_flagged_with_what_the_documents_say(library, sentence, instead):
    checked = check_draft(TITLE + sentence, library)
    (claim,) = checked["claims"]
    assert claim["verdict"] == "unsupported"
    assert instead in claim["reason"]
    assert all(0 < number <= len(checked["evidence"]) for number in claim["cites"])


def test_a_claim_that_nothing_bears_on_is_unsupported_and_cites_nothing(library):
    (claim,) = check_draft("The board banned smoking aboard its yachts.", library)["claims"]
    assert (claim["verdict"], claim["cites"]) == ("unsupported", [])


def test_headings_opinions_bylines_and_notes_are_no_claims(library):
    draft = (
        "Acme: a hard year\n\nDate: 4 May 2024.\n\nPrepared by the research desk\n\n"
        "We think the shares will reach $120. It was a disappointing year. Is the worst over?\n\n"
        "Revenue was $46.3 billion.\n\n## Sources\n\nAnnual report, page 25.\n"
    )
    claims = check_draft(draft, library)["claims"]
    assert [claim["claim"] for claim in claims] == ["Revenue was $46.3 billion."]


def test_an_opinion_does_not_hide_a_wrong_figure(library):
    assert verdicts("We think revenue of $56.3 billion is impressive.", library) == ["unsupported"]


def test_the_title_gives_the_year(library):
    assert verdicts("# Acme in 2022\n\nRevenue was $51.8 billion.", library) == ["unverified"]
    assert verdicts("# Acme in 2023\n\nRevenue was $51.8 billion.", library) == ["unsupported"]


@pytest.mark.parametrize("before", ["## Domestic\n\n", "The Domestic segment sold $42.8 billion. "])
def test_a_heading_or_the_sentence_before_says_what_it_is(library, before):
    sentence = "Its operating income was $1.63 billion."
    assert verdicts(TITLE + before + sentence, library)[-1] == "unverified"
    assert verdicts(TITLE + sentence, library) == ["unsupported"]


def test_a_table_is_read_with_its_header(library):
    table = "| ($bn) | 2023 | 2022 | Change |\n| --- | --- | --- | --- |\n"
    rows = "| Revenue | 46.3 | 51.8 | -11% |\n| Marketing | 1.4 | 1.9 | |\n"
    checked = check_draft(table + rows, library)
    assert [claim["verdict"] for claim in checked["claims"]] == ["unverified", "unsupported"]
    assert "| -11% [1] |" in checked["result"]


def test_a_row_of_changes_has_a_year_for_each():
    table = "| | 2023 | 2022 |\n| --- | --- | --- |\n| Revenue growth | -10.6% | 9.5% |\n"
    text = "| | 2023 | 2022 |\n| --- | --- | --- |\n| Revenue % change | (10.6)% | 9.5% |\n"
    library = Library.from_texts({"results": f"{text}| Stores | 978 | 984 |\n"})
    assert verdicts(table, library) == ["unverified"]
    assert verdicts(table.replace("-10.6% | 9.5%", "9.5% | -10.6%"), library) == ["unsupported"]


def test_too_many_figures_are_not_passed_unread(library):
    (claim,) = check_draft(f"Revenue was {'$46.3 billion, ' * 61}and so on.", library)["claims"]
    assert (claim["verdict"], "too many" in claim["reason"]) == ("unsupported", True)


def test_a_quarter_is_told_from_the_half_year_under_either_name_for_its_year():
    text = (
        "These are the results for the second quarter of fiscal 2024 (in millions):\n\n"
        "| | Three Months Ended July 29, 2023 | Three Months Ended July 30, 2022 "
        "| Six Months Ended July 29, 2023 |\n| --- | --- | --- | --- |\n"
        "| Revenue | $9,583 | $10,329 | $19,050 |\n| Net earnings | 274 | 306 | 518 |\n"
    )
    library = Library.from_texts({"results": text})
    body = (
        "Revenue was $9.58 billion. Net earnings were $518 million.\n\n"
        "First-half revenue was $19.05 billion. Net earnings in that time were $518 million."
    )
    for title in ("# Q2 2023\n\n", "# Q2 of fiscal 2024\n\n"):
        expected = ["unverified", "unsupported", "unverified", "unverified"]
        assert verdicts(title + body, library) == expected


def test_names_are_paired_with_their_figures_respectively():
    text = "Factories in Peru, Chile and Spain made 50%, 27% and 18% of our shoes, respectively."
    draft = "Chile makes 27% of the shoes. Spain makes 50% of the shoes."
    assert verdicts(draft, Library.from_texts({"plants": text})) == ["unverified", "unsupported"]


def test_a_table_in_plain_text_is_read_too():
    text = "Results\n(in millions)\n2023\n2022\nNet sales\n$ 4,491\n$ 3,900\nMarketing\n877\n381\n"
    library = Library.from_texts({"results": text})
    draft = "Revenue was $4.5 billion in 2023. Marketing was $381 million in 2023."
    assert verdicts(draft, library) == ["unverified", "unsupported"]


def test_the_drafts_own_marks_cite_nothing(library):
    draft = (
        "Revenue was $46.3 billion.[7] EPS was $6.29.[^2] It employs 8,900 people.³\n\n[7] A page."
    )
    checked = check_draft(draft, library)
    assert [claim["verdict"] for claim in checked["claims"]] == ["unverified"] * 3
    cited = check_claims(checked["result"], checked["evidence"])
    assert [c["cites"] for c in cited[:3]] == [c["cites"] for c in checked["claims"]]
    assert draft[checked["offsets"][1] :].startswith("EPS")


def test_a_quotation_is_supported_and_its_negation_is_not():
    library = Library.from_texts({"terms": "Gift cards are not refunded. Refunds take 14 days."})
    draft = "Refunds take 14 days. A refund needs two weeks. Gift cards are refunded."
    assert verdicts(draft, library) == ["supported", "unverified", "unsupported"]


def test_each_company_is_checked_by_its_own_report():
    other = REPORT.replace("Acme", "Hooli").replace("$46,298", "$12,345")
    library = Library.from_texts({"Acme_2023_10K": REPORT, "Hooli_2023_10K": other})
    assert verdicts("# Hooli in 2023\n\nRevenue was $12.3 billion.", library) == ["unverified"]
    assert verdicts("# Acme in 2023\n\nRevenue was $12.3 billion.", library) == ["unsupported"]


def test_chinese_prose():
    text = "# 青河大桥\n\n青河大桥于1998年通车，全长2300米。2005年，桥面由四车道改为六车道。"
    library = Library.from_texts({"青河大桥": text})
    draft = "大桥全长约2.3公里。1989年，青河大桥通车。市长在剪彩仪式上演奏了小提琴。"
    assert verdicts(draft, library) == ["unverified", "unsupported", "unsupported"]


def test_a_copy_of_the_draft_is_not_its_evidence():
    draft = "Revenue was $99.9 billion. It employs 12 astronauts on the moon."
    library = Library.from_texts({"report": REPORT, "copy": draft})
    checked = check_draft(draft, library)
    assert [claim["verdict"] for claim in checked["claims"]] == ["unsupported"] * 2
    with pytest.raises(ValueError, match="other than the draft"):
        check_draft(draft, Library.from_texts({"copy": draft}))


def test_a_limit_on_documents_holds():
    library = Library.from_texts({"open": "Refunds take 7 days.", "secret": REPORT})
    with limited_to(["open"]):
        checked = check_draft(TITLE + "Revenue was $48.3 billion.", library)
    assert checked["claims"][0]["verdict"] == "unsupported"
    assert "46,298" not in str(checked)


def test_an_entailment_model_judges_paraphrases_but_not_proofs(library):
    draft = TITLE + "Initech was acquired. Revenue was $48.3 billion."
    sure, doubting = (
        check_draft(draft, library, entailment=lambda *_, score=score: score)["claims"]
        for score in (1.0, 0.0)
    )
    assert [claim["vouched_by"] for claim in sure] == ["entailment", None]
    assert [claim["verdict"] for claim in doubting] == ["unsupported"] * 2


@pytest.mark.parametrize(
    ("draft", "error", "said"),
    [(" \n", ValueError, "empty"), ("a" * 200_001, ValueError, "200,000"), (3, TypeError, "int")],
    ids=["empty", "long", "number"],
)
def test_bad_drafts_are_refused(library, draft, error, said):
    with pytest.raises(error, match=said):
        check_draft(draft, library)
