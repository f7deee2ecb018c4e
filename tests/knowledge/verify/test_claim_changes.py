import random

import pytest

from rolegraph.knowledge import check_claims

RULE = "Refunds are given within 7 days of purchase."
FOUNDING = "Acme was founded in Lisbon by John Smith, who had left Globex."
REVIEW = 'The critic called it "a slow and tender film" in her review.'
PLANS = "The basic plan is cheaper than the premium plan."


def check_one(claim, source):
    (checked,) = check_claims(f"{claim} [1]", [source])
    return checked


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("It costs 20 dollars.", "It costs $20."),
        ("It costs USD 1.5 million.", "It costs $1,500,000."),
        ("The trail is five kilometers long.", "The trail is 5km long."),
        ("It opened on Sept. 5.", "It opened on September 5."),
        ("全长五公里。", "全长5千米。"),
        ("费用为一百元。", "费用为¥100。"),
    ],
)
def test_a_unit_spelt_another_way_is_supported(claim, source):
    assert check_one(claim, source)["verdict"] == "supported"


@pytest.mark.parametrize(
    ("claim", "source", "reason"),
    [
        ("You have 7 weeks to get your money back.", RULE, "7 weeks is not in [1]"),
        ("Delivery takes 5 weeks.", "Allow 5 to 7 days.", "5 weeks"),
        ("The fee is €20.", "It costs $20.", "€20 is not in [1]"),
        ("The file is 5 GB.", "Uploads are limited to 5 MB.", "5 GB"),
        ("七个月内可以退款。", "购买后7天内可以退款。", "七个月"),
        ("About 2 million live there.", "The city has 1,487,000 people.", "2 million"),
        ("Over 1.5 million live there.", "The city has 1,487,000 people.", "1.5 million"),
        ("Adults pay $5 and children $9.", "Adults pay $9 and children $5.", "$5 in place of $9"),
        ("成人票5元，儿童票9元。", "成人票9元，儿童票5元。", "5元 in place of 9元"),
        ("The firm began in Madrid.", FOUNDING, "name Madrid is not in [1]"),
        ("Its founder is John Brown.", FOUNDING, "name John Brown"),
        ("Initech was founded in Lisbon by John Smith.", FOUNDING, "Initech in place of Acme"),
        ("Globex was founded in Lisbon by John Smith.", FOUNDING, "Globex in place of Acme"),
        ("Globex was founded in Lisbon by John Smith, who had left Acme.", FOUNDING, "Globex"),
        ("这门课由李明主讲。", "这门课由王芳主讲。", "李明 in place of 王芳"),
        ("公司总部位于上海。", "公司总部位于北京。", "上海 in place of 北京"),
        ("他写了《呐喊》。", "他的作品有《彷徨》。", "《呐喊》 is not in [1]"),
        ('She found it "a slow and boring film".', REVIEW, "quotation"),
        ("Progress must be over 20%.", "Progress must be under 20%.", '"over" in place of "under"'),
        ("Bring at most 3 pens.", "Bring at least 3 pens.", '"most" in place of "least"'),
        ("Refunds are given after 7 days of purchase.", RULE, '"after" in place of "within"'),
        ("Sales fell by 5% in May.", "Sales rose by 5% in May.", '"fell" in place of "rose"'),
        ("The course is unavailable.", "The course is available.", "unavailable"),
        ("The premium plan is cheaper than the basic plan.", PLANS, "comparison round"),
        ("学习进度高于20%可以退款。", "学习进度低于20%可以退款。", '"高" in place of "低"'),
        ("火车比飞机快。", "飞机比火车快。", "comparison round"),
        ("You may enter with a ticket.", "You may enter without a ticket.", "drops a negation"),
    ],
)
def test_a_change_is_unsupported_and_named(claim, source, reason):
    checked = check_one(claim, source)
    assert checked["verdict"] == "unsupported"
    assert reason in checked["reason"]


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Refunds are given within one week of purchase.", RULE),
        ("两周内可以退款。", "14天内可以退款。"),
        ("About 1.5 million live there.", "The city has 1,487,000 people."),
        ("He ruled from 1990 to 1995.", "He ruled in 1990-95."),
        ("It changes in the 2018-19 year.", "It will change in the 2018-2019 year."),
        ("Jane Doe trained doctors at several city hospitals.", "Dr Jane Mary Doe taught."),
        ("It is open Monday to Friday, 9am to 5pm.", "Open Mon-Fri, 9:00-17:00."),
        ("It grew from 5 to 7 million.", "It grew from 5 million to 7 million."),
        ("根据《退款政策》，7天内可退款。", "购买后7天内可以申请退款。"),
        ("Shipping takes 3 to 5 days.", "Delivery: 3-5 business days."),
        ("Reimbursements are given within 7 days of purchase.", RULE),
        ("Money is given within 7 days of purchase.", RULE),
        ("**Key Eligibility Rule:** Customers have 7 days.", RULE),
        ("- **Time Limit** - Ask within 7 days.", RULE),
        ("The **Refund Window** lasts 7 days.", RULE),
        ("Yes, I found that Refunds take up to 7 days (see the FAQ).", RULE),
        ("## Getting Your Money Back", RULE),
        ("| Time Limit | Seven days |", RULE),
        (
            "According to the Student Charter, you have 7 days.",
            {"source": "student_charter.pdf", "text": RULE},
        ),
        (
            "Page 3 of terms-2024.pdf gives 7 days.",
            {"source": "terms-2024.pdf", "location": "page 3", "text": RULE},
        ),
        ("Source 1 allows 7 days.", RULE),
        ("The company was founded in Lisbon by Smith.", FOUNDING),
        ("Originally, Acme's founder, Mr. Smith, worked at Globex.", FOUNDING),
        ("It is sold in the EU and the U.S.", "The European Union and America buy it."),
        ("He is an Italian painter.", "The painter comes from Italy."),
        ("It ships to Spain and Japan.", "It ships to Japan and Spain."),
        ("Its seat is in Beijing.", "公司总部位于北京。"),
        ('She found it "a slow ... film".', REVIEW),
        ('She found it "slow and tender."', "She called it slow and\nTender Is the word."),
        ("Progress must be below 20%.", "Progress must be under 20%."),
        ("Progress must not be over 20%.", "Progress must be under 20%."),
        ("Cats are smaller than dogs.", "Dogs are larger than cats."),
        ("飞机比火车快。", "火车比飞机慢。"),
        ("The Pro plan costs $20 a month.", "| Plan | Price ($) |\n| --- | --- |\n| Pro | 20 |"),
        ("The battery lasts 8 hours.", "Battery life is 8\nHours of charging vary."),
        ("The fee is 20%.", "| Item | Rate |\n| --- | --- |\n| Fee | 0.2 |"),
        ("In 2021 sales were 30.", "In 2020 sales were 20, and in 2021 they were 30."),
        ("Children pay $5.", "Adults pay $9 and children pay $5."),
        ("Sales rose in May.", "Sales fell in April but rose in May."),
        ("Sales in June were 5.", "Sales in April were 9. June saw 5."),
    ],
)
def test_a_faithful_sentence_is_not_flagged(claim, source):
    checked = check_one(claim, source)
    assert checked["verdict"] != "unsupported", checked["reason"]


def test_working_days_for_days_is_left_to_the_reviewer():
    assert check_one("It takes 7 business days.", "It takes 7 days.")["verdict"] == "unverified"


def test_a_name_is_borne_out_by_another_passage_of_the_same_file_only():
    sources = [
        {"source": "a.md", "text": "He built a motor."},
        {"source": "a.md", "text": "Tesla."},
    ]
    claim = "The motor is the work of Tesla. [1]"
    assert check_claims(claim, sources)[0]["verdict"] == "unverified"
    sources[1]["source"] = "b.md"
    assert "cite [2]" in check_claims(claim, sources)[0]["reason"]


def test_any_mixture_of_words_gets_a_verdict_and_a_reason():
    rng = random.Random(0)
    pieces = (
        'Acme of John than not over under 7 1.2.3 $ km % about " 《 》 比 李明 不 高 于 İ ß : | **'
    )
    words = [*pieces.split(), "两三天", "one two", "No.", "to", "-", "pm", "million", "0", "the"]
    for _ in range(400):
        source = rng.choices(words, k=rng.randint(0, 10))
        claim = [word if rng.random() < 0.8 else rng.choice(words) for word in source]
        for checked in check_claims(f"{' '.join(claim)} [1]", [" ".join(source)]):
            assert checked["verdict"] in ("supported", "unsupported", "unverified")
            assert checked["reason"]
