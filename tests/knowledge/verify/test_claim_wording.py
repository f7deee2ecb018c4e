"""Citations, remarks, names, commands and meaning, as real models write them."""

import pytest

from rolegraph.knowledge import check_claims, defuse_citations, mark_unsupported

RULE = "Refunds are given within 7 days of purchase."
SHIPPING = "Orders ship within 2 days. Parcels travel by road, and are insured."
FRIENDLY = "Our support team is always friendly."
REPORT = "Acme Corp. annual report for fiscal 2021. Earnings per share were $3.10."
IMAGE = (
    "Write the image with dd if=image.iso of=/dev/sdb and then run cp boot.cfg /mnt/usb --force."
)


def check_one(claim, source, **options):
    (checked,) = check_claims(f"{claim} [1]", [source], **options)
    return checked


@pytest.mark.parametrize(
    "mark",
    [
        "[Source 1]",
        "[ID:1]",
        "[来源1]",
        "[^1]",
        "【1†terms.md】",
        "【1:0†source】",
        "[1, p. 3]",
        "[1，第3页]",
        "[1](#1)",
        "[[1]]",
        "(Source 1)",
        "[doc1]",
        "[citation:1]",
        "[1: terms.md]",
    ],
)
def test_each_spelling_of_a_citation(mark):
    text = f"{RULE} {mark} Wait 9 days {mark}."
    first, second = check_claims(text, [RULE])
    assert (first["claim"], first["cites"], first["verdict"]) == (RULE, [1], "supported")
    assert mark_unsupported(text, [first, second]) == f"{text} [unsupported]"
    assert check_claims(defuse_citations(f"{RULE} {mark}"), [RULE])[0]["cites"] == []


def test_an_index_in_code_is_no_citation():
    claim = check_one("Read it with `items[0]`.", "Read it with items[0].")
    assert (claim["cites"], claim["verdict"]) == ([1], "supported")


def test_a_citation_at_the_end_of_a_paragraph_serves_what_it_bears_out():
    text = f"Orders ship within 2 days. {FRIENDLY} Orders take 9 days. Parcels are insured. [1]"
    claims = check_claims(text, [SHIPPING])
    assert [c["verdict"] for c in claims] == ["supported", *["unsupported"] * 2, "unverified"]
    assert (claims[0]["cites"], claims[1]["cites"], claims[1]["suspected"]) == ([1], [], False)
    parted = check_claims("Orders ship within 2 days.\n\nParcels are insured. [1]", [SHIPPING])
    assert parted[0]["verdict"] == "unsupported"


@pytest.mark.parametrize(
    "remark",
    [
        "Yes.",
        "**No.**",
        "No, it isn't.",
        "是的。",
        "The documents do not give the 2023 figure.",
        "The provided passages don’t say whether gifts count, so that cannot be determined.",
        "The 2023 figure is not stated in the evidence.",
        "There is no mention of a fee.",
        "文档中没有提到2023年的数据。",
        "Sources: [1] terms.md",
    ],
)
def test_a_remark_is_not_a_claim(remark):
    sources = [{"source": "terms.md", "text": RULE}]
    assert [c["claim"] for c in check_claims(f"{RULE} [1]\n\n{remark}", sources)] == [RULE]


@pytest.mark.parametrize(
    "sentence",
    [
        "The documents do not give a fee, but refunds take 30 days.",
        "Although refunds take 30 days, the documents do not say why.",
        "Yes, refunds take 30 days.",
        "Refunds take 30 days and the documents do not say why.",
        "The plan does not include 30 days of support.",
    ],
)
def test_a_remark_hides_no_claim(sentence):
    assert "30 days is not in [1]" in check_one(sentence, RULE)["reason"]


@pytest.mark.parametrize(
    ("claim", "source", "question"),
    [
        ("Acme's EPS for FY2021 was $3.10.", REPORT, None),
        ("In FY21, EPS was $3.10.", REPORT, None),
        ("Best Buy's cash fell.", {"source": "BESTBUY_10Q.pdf", "text": "Its cash fell."}, None),
        ("Runs are stored in Postgres.", "Runs are stored in PostgreSQL.", None),
        ("In 2021 Acme earned $3.10 a share.", "It earned $3.10 a share.", "Acme's EPS in 2021?"),
        ("It paid in 30 days, its days payable outstanding (DPO).", "It paid in 30 days.", None),
    ],
)
def test_a_name_in_another_form_or_from_the_question_is_accepted(claim, source, question):
    assert check_one(claim, source, question=question)["verdict"] == "unverified"


@pytest.mark.parametrize(
    "claim",
    [
        "Globex's earnings per share were $3.10.",
        "Globex had earnings per share of $3.10.",
        "Earnings per share at Globex were $3.10.",
    ],
)
def test_a_figure_said_of_another_company_is_suspected(claim):
    checked = check_one(claim, REPORT)
    assert (checked["verdict"], checked["suspected"]) == ("unsupported", True)
    assert "Globex" in checked["reason"]


def test_the_question_does_not_lend_one_documents_name_to_anothers_figure():
    sources = [{"source": "acme.pdf", "text": REPORT}, {"source": "globex.pdf", "text": "None."}]
    text, question = "Globex's earnings per share were $3.10. [1]", "What did Globex earn?"
    assert check_claims(text, sources, question=question)[0]["verdict"] == "unsupported"


@pytest.mark.parametrize(
    ("claim", "is_wrong"),
    [
        ("Write the image with `dd if=image.iso of=/dev/sdb`.", False),
        ("Write the image with `dd of=/dev/sdb if=image.iso`.", False),
        ("Write the image with `dd if=/dev/sdb of=image.iso`.", True),
        ("Write the image with dd if=/dev/sdb of=image.iso.", True),
        ("Write the image with `dd if=image.iso of=/dev/sdb --verify`.", True),
        ("Then run it with --quiet.", True),
        ("Then run `sudo cp boot.cfg /mnt/usb`.", False),
        ("Then run `cp boot.cfg /mnt`.", True),
        ("Then run `cp /mnt/usb boot.cfg`.", True),
    ],
)
def test_a_command_must_be_the_sources(claim, is_wrong):
    checked = check_one(claim, IMAGE)
    assert (checked["verdict"] == "unsupported" and not checked["suspected"]) == is_wrong


@pytest.mark.parametrize(("before", "after"), [(" [1]", ""), ("", " [1]"), ("", "\n[1]")])
def test_a_block_of_code_is_checked_wherever_its_citation_stands(before, after):
    text = f"Write the image:{before}\n\n```sh\ndd if={{}} of={{}}\n```{after}"
    right = check_claims(text.format("image.iso", "/dev/sdb"), [IMAGE])
    wrong = check_claims(text.format("/dev/sdb", "image.iso"), [IMAGE])
    assert (right[-1]["verdict"], wrong[-1]["verdict"]) == ("unverified", "unsupported")


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Bats are blind.", "It is a myth that bats are blind."),
        ("Bats are blind.", "These are myths:\n\n- Bats are blind."),
        ("Bats are blind.", "Bats are blind? Not at all."),
        ("You get a refund.", "You get a refund if the course is cancelled."),
        ("You pay a fee.", "If you are late:\n\n- You pay a fee."),
        ("Refunds are given.", RULE),
        ("The product is free.", "The product is free of gluten."),
        ("Run it as root.", "Avoid the following:\n- Run it as root."),
        ("Share your password.", "## Prohibited\n\n- Share your password."),
        ("The fee is $5.", "~~The fee is $5.~~ The fee is $8."),
        ("增长率为5%。", "增长率为-5%。"),
        ("Net income was 500.", "Net income was (500)."),
        ("The dose is 1-2 tablet.", "The dose is 1/2 tablet."),
        ("The link runs at 100 MBps.", "The link runs at 100 Mbps."),
        ("Few users noticed.", "A few users noticed."),
        ("可以退款。", "如果课程取消，可以退款。"),
        ("The shop opened in May.", "The shop opens in May."),
    ],
)
def test_a_part_that_cannot_stand_alone_is_never_supported(claim, source):
    assert check_one(claim, source)["verdict"] != "supported"


@pytest.mark.parametrize(
    ("claim", "source", "word"),
    [
        (FRIENDLY, SHIPPING, "friendly"),
        ("我们的客服团队一直非常友好。", "订单会在两天内发货。", "客服团队"),
        (
            "订单会在两天内发货，并且每位顾客都能获得终身免费的上门维修服务。",
            "订单会在两天内发货。",
            "维修",
        ),
    ],
)
def test_a_claim_that_its_passage_does_not_cover_is_suspected(claim, source, word):
    checked = check_one(claim, source)
    assert (checked["verdict"], checked["suspected"]) == ("unsupported", True)
    assert word in checked["reason"]


def test_all_the_faults_of_a_sentence_are_given_at_once():
    claim = check_one("Ask Globex at www.globex.example within 30 days to get $5 back.", RULE)
    assert all(part in claim["reason"] for part in ("Globex is", "www.globex", "30 days", "$5"))
    assert not claim["suspected"]


@pytest.mark.parametrize(
    ("claim", "score", "verdict", "vouched_by"),
    [
        ("Orders ship within 2 days.", 0.0, "supported", "code"),
        ("Deliveries go on lorries.", 0.9, "unverified", "entailment"),
        ("Deliveries go on lorries.", None, "unsupported", None),
        ("Insured parcels travel by air.", None, "unverified", None),
        ("Insured parcels travel by air.", 0.0, "unsupported", None),
        ("Orders ship within 9 days.", 1.0, "unsupported", None),
    ],
)
def test_an_entailment_model_judges_what_code_leaves_open(claim, score, verdict, vouched_by):
    checked = check_one(claim, SHIPPING, entailment=lambda claim, passage: score)
    assert (checked["verdict"], checked["vouched_by"]) == (verdict, vouched_by)


def test_bad_options_name_their_cause():
    with pytest.raises(TypeError, match="entailment must be LocalEntailment"):
        check_claims(RULE, [RULE], entailment="nli")
    with pytest.raises(TypeError, match="question must be a string"):
        check_claims(RULE, [RULE], question=["Why?"])


@pytest.mark.parametrize(
    ("claim", "source", "reason"),
    [
        ("Gifts are refunded.", "Gifts are refunded if they are unopened.", "leaves out part"),
        ("Restart it with `reboot`.", "Restart it from the menu.", "`reboot` is not in"),
        ('The plan is called "gold tier".', "The plan is called premium.", "The quotation"),
    ],
)
def test_a_high_entailment_score_does_not_excuse_a_change_of_wording(claim, source, reason):
    checked = check_one(claim, source, entailment=lambda claim, passage: 0.99)
    assert (checked["verdict"], checked["suspected"]) == ("unsupported", True)
    assert reason in checked["reason"]


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The office is in Manhattan.", "The office is in New York."),
        ("It binds to IL-4.", "It binds to interleukin four receptors."),
        ("It binds to CD4 cells.", "It binds to helper cells."),
    ],
)
def test_a_high_entailment_score_settles_a_doubt_about_a_name(claim, source):
    checked = check_one(claim, source, entailment=lambda claim, passage: 0.99)
    assert (checked["verdict"], checked["vouched_by"]) == ("unverified", "entailment")
