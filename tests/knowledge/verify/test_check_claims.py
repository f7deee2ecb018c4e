import pytest

from rolegraph.knowledge import Passage, check_claims, defuse_citations, mark_unsupported

RULE = "Refunds are given within 7 days of purchase."
SOURCES = [RULE, "Progress must be under 20%."]
CHINESE = "购买后7天内且学习进度低于20%可以申请退款。"


def verdicts(text, sources=SOURCES):
    return [claim["verdict"] for claim in check_claims(text, sources)]


def check_one(claim, source):
    (checked,) = check_claims(f"{claim} [1]", [source])
    return checked


@pytest.mark.parametrize(
    ("ending", "cites"),
    [
        (". [1]", [1]),
        (".[1]", [1]),
        (" [1].", [1]),
        (" [1][2].", [1, 2]),
        (". [1] [2]", [1, 2]),
        (" [1], [2].", [1, 2]),
        (". [1, 2]", [1, 2]),
        (". [1-2]", [1, 2]),
        (".【1】", [1]),
        (".\n[1]", [1]),
    ],
)
def test_citation_styles(ending, cites):
    first, second = check_claims(f"{RULE[:-1]}{ending} Progress must be under 20%. [2]", SOURCES)
    assert (first["claim"], first["cites"], first["verdict"]) == (RULE, cites, "supported")
    assert (second["cites"], second["verdict"]) == ([2], "supported")


def test_a_citation_ends_a_sentence_after_an_abbreviation_but_not_within_one():
    text = "We ship to the U.S. [1] Lee et al. [2] agree. 可以退款。[1]不能转让[2]。"
    assert [claim["cites"] for claim in check_claims(text, SOURCES)] == [[1], [2], [1], [2]]


@pytest.mark.parametrize("source", [RULE, {"text": RULE}, Passage("a.md", "line 1", RULE)])
def test_kinds_of_source(source):
    assert check_one(RULE, source)["verdict"] == "supported"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (RULE, "no citation"),
        (f"{RULE} [99]", "no source [99]"),
        (f"{RULE} [1][0]", "no source [0]"),
        (f"{RULE} [2]", "cite [1]"),
        ("Refunds are given within 30 days. [1]", "30 days is not in [1]"),
        (f"{RULE[:-1]} at https://example.com/refund. [1]", "https://example.com/refund is in no"),
    ],
)
def test_the_reason_names_what_to_mend(text, reason):
    (claim,) = check_claims(text, SOURCES)
    assert claim["verdict"] == "unsupported"
    assert reason in claim["reason"]


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Refunds are given within seven days of purchase.", RULE),
        ("refunds are given within **７** days", RULE),
        ("It costs 1,000 dollars.", "It costs one thousand dollars."),
        ("It has 1.5 million users.", "It has 1,500,000 users."),
        ("It took twenty-one days.", "It took 21 days."),
        ("It took two hundred and five days.", "It took 205 days."),
        ("The fee is $5.00.", "The fee is $5."),
        ("Progress must be under twenty percent.", "Progress must be under 20%."),
        ("购买后七天内且学习进度低于百分之二十可以申请退款。", CHINESE),
        ("购买后 ７ 天内，且学习进度低于 20％，可申请退款。", CHINESE),
        ("共有一万五千人。", "共有1.5万人。"),
        ("Gifts can't be refunded.", "Gifts cannot be refunded."),
        ("See https://example.com/a.", "See https://example.com/a/."),
        (RULE, "# Terms\n\nRefunds are given\nwithin 7 days of purchase. Gifts are not."),
    ],
)
def test_the_same_words_spelt_another_way_are_supported(claim, source):
    assert check_one(claim, source)["verdict"] == "supported"


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Refunds are given within thirty days.", RULE),
        ("You have one day to get your money back.", RULE),
        ("It takes 7 days.", "It takes 17 days."),
        ("It takes 3 days.", "It takes a while.[3]"),
        ("It takes 2 days.", "1. Ask.\n2. Wait some days."),
        ("Refunds take 30 days.", "Refunds take 7 days. Certificates take 30 days."),
        ("Ask within 20 days, at under 7% progress.", "Ask within 7 days, at under 20% progress."),
        ("There are two conditions for a refund.", "There are three conditions for a refund."),
        ("购买后三十天内可以退款。", CHINESE),
        ("进度须低于百分之五十。", CHINESE),
        ("Refunds are not given within 7 days of purchase.", RULE),
        ("Gifts can be refunded.", "Gifts cannot be refunded."),
        ("Gifts are refundable.", "Gifts are non-refundable."),
        ("Refunds are given after 7 days.", "No refunds are given after 7 days."),
        ("The exam requires a camera.", "The exam doesn't require a camera."),
        ("Refunds are given after 7 days.", "Refunds are not given after 7 days. " + RULE),
        ("证书可以转让。", "证书不得转让。"),
        ("购买后7天内且学习进度低于20%不可以申请退款。", CHINESE),
        ("超过7天可以退款。", "超过7天不予退款。"),
        ("See https://example.com/a.", "See https://example.com/about."),
    ],
)
def test_a_changed_number_negation_or_url_is_unsupported(claim, source):
    assert check_one(claim, source)["verdict"] == "unsupported"


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("You have 7 days to get your money back.", RULE),
        ("Refunds are not given after 7 days of purchase.", RULE),
        ("First, one of the rules is a seven-day limit.", RULE),
        ("Refunds are given within 7 days of purchase, not later.", RULE),
        (
            "Refunds are given within 7 days.",
            "Gifts are not sold, but refunds are given within 7 days.",
        ),
        ("No gifts are refunded.", "Gifts are not refunded."),
        ("Access lasts 1 year.", "You keep access for a year."),
        (
            "Progress is under 20% and age under 7 days.",
            "Age is under 7 days and progress under 20%.",
        ),
        ("退款一般需满足两个条件，十分简单。", CHINESE),
        ("购买后7天内且学习进度不超过20%可以申请退款。", CHINESE),
        ("购买后7天内且学习进度不到20%可以申请退款。", CHINESE),
    ],
)
def test_a_faithful_paraphrase_is_left_to_the_reviewer(claim, source):
    assert check_one(claim, source)["verdict"] == "unverified"


@pytest.mark.parametrize(
    "layout",
    [
        "## Refund policy\n\nThe conditions are:\n\n- {} [1]\n- {} [2]",
        "**Summary**\nThere are two conditions:\n1. {} [1]\n2. {} [2]",
        "# 1. The 7-day rule\n\n{} [1]\n{} [2]",
        "The conditions are [1][2]:\n* {}\n* {}",
        "退款的关键条件有以下两点：\n1、{}[1]\n（2）{}[2]",
        "| Rule |\n| --- |\n| {} [1] |\n| {} [2] |",
    ],
)
def test_headings_lead_ins_and_list_markers_do_not_fail_an_answer(layout):
    found = verdicts(layout.format(*SOURCES))
    assert found[-2:] == ["supported", "supported"]
    assert "unsupported" not in found


@pytest.mark.parametrize(
    "opening",
    [
        "# The 30-day rule",
        "**Refunds in thirty days**",
        "Within 30 days, these apply:",
        "There are five conditions:",
        "See www.example.com for these:",
    ],
)
def test_a_heading_or_lead_in_hides_no_number_or_url(opening):
    assert verdicts(f"{opening}\n- {RULE} [1]") == ["unsupported", "supported"]


def test_a_heading_or_lead_in_with_nothing_under_it_needs_a_citation():
    assert verdicts("# Refunds are free") == verdicts("Refunds are free:") == ["unsupported"]


def test_a_footnote_in_a_source_is_no_citation():
    source = "Refunds take 7 days [3] in most shops.【4, 5】"
    defused = defuse_citations(source)
    assert defused == "Refunds take 7 days ⟦3⟧ in most shops.⟦4, 5⟧"
    for quoted in (source, defused):
        claim = check_one(quoted, source)
        assert (claim["cites"], claim["verdict"]) == ([1], "supported")


def test_marks_follow_unsupported_sentences_and_keep_the_layout():
    template = (
        "# Terms\n\n- {rule} [1] Wait 9 days [1].{mark} {rule}{mark}\r\n\n| 8 days [1]{mark} |\n"
    )
    text = template.format(rule=RULE, mark="")
    marked = mark_unsupported(text, check_claims(text, SOURCES))
    assert marked == template.format(rule=RULE, mark=" [unsupported]")


def test_marks_follow_a_verdict_that_the_caller_changed():
    text = "You have 7 days. [1] You have 7 days. [1]"
    claims = check_claims(text, SOURCES)
    assert mark_unsupported(text, claims) == text
    claims[1]["verdict"] = "unsupported"
    assert mark_unsupported(text, claims) == f"{text} [unsupported]"


def test_bad_input_names_its_cause():
    assert check_claims(" \n", SOURCES) == []
    with pytest.raises(TypeError, match="must be a list"):
        check_claims(RULE, RULE)
    with pytest.raises(TypeError, match="dict with text"):
        check_claims(RULE, [{"body": RULE}])
    with pytest.raises(ValueError, match="200,000 characters"):
        check_claims("a" * 200_001, SOURCES)
    with pytest.raises(ValueError, match="not the next sentence"):
        mark_unsupported("Other text.", check_claims(RULE, SOURCES))


def test_a_quotation_with_no_citation_is_told_which_to_add():
    [claim] = check_claims("Cake is free.", ["Tea is at four.", "Cake is free. Come early."])
    assert (claim["verdict"], claim["reason"]) == (
        "unsupported",
        "It has no citation: end it with [2].",
    )
