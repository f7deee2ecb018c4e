import random
from pathlib import Path

import pytest

from rolegraph.knowledge import Library, check_claims, plan_queries, quote_answer

HANDBOOK = Path(__file__).parents[3] / "examples" / "handbook"
SUMMARISE = "请帮我总结退款政策的关键条件。"
OTHER_NOTES = {
    "证书政策": "领取证书的关键条件是完成全部课时。已退款的课程不发放证书。",
    "学习顺序": "建议先学基础课，再学进阶课，学习进度会自动保存。",
}


@pytest.fixture(scope="module")
def handbook():
    return Library(HANDBOOK, keep_index=False)


def retrieve(library, question):
    found = [passage for query in plan_queries(question) for passage in library.search(query)]
    places = dict.fromkeys((p.source, p.location, p.text) for p in found)
    return [dict(zip(("source", "location", "text"), place, strict=True)) for place in places]


def answer(library, question):
    return quote_answer(question, retrieve(library, question), library)


@pytest.mark.parametrize(
    ("question", "queries"),
    [
        (SUMMARISE, ["退款政策的关键条件"]),
        ("Could you please summarise the refund policy?", ["the refund policy"]),
        ("如何获得证书？另外，请假要扣分吗？", ["如何获得证书", "请假要扣分吗"]),
        (
            "What is the fee, and how do I pay it? Is C++ taught?",
            ["What is the fee", "how do I pay it", "Is C++ taught"],
        ),
        ("Who wrote War and Peace, and when?", ["Who wrote War and Peace, and when"]),
        ("I got a gift. Can I return it?", ["Can I return it", "I got a gift. Can I return it?"]),
        ("Please summarise", ["Please summarise"]),
        ("???", ["???"]),
    ],
)
def test_the_plan_comes_from_the_question(question, queries):
    assert plan_queries(question) == queries


def test_a_plan_is_short_and_loses_nothing():
    queries = plan_queries(" ".join(f"Where is item{n}?" for n in range(20)))
    assert len(queries) == 6
    assert "item19" in queries[-1]
    with pytest.raises(ValueError, match="empty"):
        plan_queries(" ")
    with pytest.raises(ValueError, match="10,000 characters"):
        plan_queries("why " * 3000)


@pytest.mark.parametrize("title", ["退款政策", "note1"])
@pytest.mark.parametrize(
    "note",
    [
        "购买后7天内且学习进度低于20%可申请退款",
        "本平台支持退款。须在购买后7天内提出。学习进度须低于20%。",
        "# 退款\n\n- 购买后7天内\n- 学习进度低于20%",
        "退款说明\n购买后7天内\n学习进度低于20%",
        "退款须同时满足：\n\n1. 购买后7天内；\n\n2. 学习进度低于20%。",
        "# 退款\n\n## 时间\n\n购买后7天内。\n\n## 进度\n\n低于20%。",
        "# 退款\n\n| 项目 | 要求 |\n|---|---|\n| 时间 | 购买后7天内 |\n| 进度 | 低于20% |",
    ],
)
def test_a_summary_has_both_conditions_and_nothing_from_other_notes(title, note):
    library = Library.from_texts(OTHER_NOTES | {title: note})
    evidence = retrieve(library, SUMMARISE)
    result = quote_answer(SUMMARISE, evidence, library)
    assert "7天" in result
    assert "20%" in result
    cited = {number for claim in check_claims(result, evidence) for number in claim["cites"]}
    assert {evidence[number - 1]["source"] for number in cited} == {title}


@pytest.mark.parametrize(
    ("question", "present", "absent"),
    [
        ("What is the refund policy?", ["7 days", "20%"], "ertificate"),
        ("How long does a refund take?", ["5 business days"], "Python"),
        ("How do I get a certificate?", ["60 points"], "refund"),
        ("Do certificates expire? How many devices can I use?", ["expire", "2 devices"], "refund"),
        ("Summarise the rules on refunds and certificates.", ["7 days", "60 points"], "Python"),
        (SUMMARISE, ["7 天", "20%"], "证书"),
        ("如何获得证书？", ["60 分"], "退款"),
        ("证书怎么领取？", ["60 分"], "退款"),
        ("应该按什么顺序学习？", ["数据分析"], "退款"),
    ],
)
def test_the_handbook_answers(handbook, question, present, absent):
    result = answer(handbook, question)
    assert [phrase for phrase in present if phrase not in result] == []
    assert absent not in result


@pytest.mark.parametrize(
    "question",
    ["What is the shipping policy?", "Who teaches the course?", "公司的年假政策是什么？", "What?"],
)
def test_other_subjects_are_refused(handbook, question):
    assert answer(handbook, question) is None


def test_evidence_from_an_outside_retriever_needs_no_library():
    evidence = [
        {"source": "https://example.com/a", "text": "The office opens at 9."},
        {"source": "https://example.com/b", "text": "Refunds take 7 days.[3]"},
    ]
    assert quote_answer("How long do refunds take?", evidence) == "Refunds take 7 days.⟦3⟧ [2]"
    assert quote_answer("Who won the World Cup?", evidence) is None
    assert quote_answer("How long do refunds take?", []) is None


def test_a_row_is_quoted_with_its_header_and_a_long_table_is_not_quoted_whole():
    rows = "".join(f"| plan{n} | ${n} |\n" for n in range(60))
    library = Library.from_texts({"shop": f"| Plan | Price |\n| --- | --- |\n{rows}"})
    result = answer(library, "What is the price of plan42?")
    assert result == "| Plan | Price | [1]\n| plan42 | $42 | [1]"


PIECES = [
    *[
        "refund",
        "Refunds are not given",
        "退款",
        "不得退款",
        "within 7 days",
        "百分之二十",
        "1,000",
    ],
    *["[3]", "【2】", "[1, 2]", "e.g.", "Dr. Lee", "U.S.", "No. 5", "https://example.com/a?b=1"],
    *[
        ".",
        ". ",
        "。",
        "! ",
        "? ",
        ":",
        "：",
        '"',
        "“",
        "”",
        "(",
        ")",
        "**",
        "|",
        "<script>",
        "...",
    ],
    *["\n", "\n\n", "\n- ", "\n1. ", "\n# ", "\n> ", "\n| a | b |\n|---|---|\n| ", "\n```\n"],
]


@pytest.mark.parametrize("seed", range(20))
def test_whatever_is_quoted_passes_the_check(seed):
    rng = random.Random(seed)

    def document():
        pieces = rng.choices(PIECES, k=rng.randint(1, 40))
        return "Refund 退款 " + "".join(piece + rng.choice(["", " "]) for piece in pieces)

    answered = 0
    for _ in range(10):
        library = Library.from_texts({title: document() for title in ("a", "b", "refund")})
        question = rng.choice(["What is the refund policy?", "退款"])
        evidence = retrieve(library, question)
        if result := quote_answer(question, evidence, rng.choice([library, None])):
            claims = check_claims(result, evidence)
            assert {(c["verdict"], len(c["cites"])) for c in claims} == {("supported", 1)}
            answered += 1
    assert answered >= 8


def test_a_question_of_how_long_prefers_a_sentence_with_a_number():
    filler = " ".join(
        f"Visitors may borrow {thing} from the desk by signing the book that lies there."
        for thing in [
            "pens",
            "maps",
            "mugs",
            "keys",
            "hats",
            "bags",
            "cups",
            "fans",
            "lamps",
            "rugs",
            "pads",
            "pins",
        ]
    )
    library = Library.from_texts({"Rules": f"{filler} What visitors borrow is due in nine days."})
    question = "How long may visitors borrow?"
    assert "nine days" in quote_answer(question, retrieve(library, question), library)


def test_rows_with_one_label_are_quoted_under_their_sections():
    rows = ["Europe |", "Net sales | 40", "Asia |", "Net sales | 40", "Africa |", "Net sales | 9"]
    others = [f"Cost of item {n} | {n}" for n in range(30)]
    text = "\n".join(f"| {row} |" for row in ["Region | 2023", "--- | ---", *others, *rows])
    evidence = [{"source": "report", "location": "page 1", "text": text}]

    def quoted(question):
        lines = quote_answer(question, evidence).splitlines()
        return [line.removesuffix(" | [1]").removeprefix("| ") for line in lines[1:]]

    assert quoted("What were net sales in 2023?") == rows
    assert quoted("What were net sales in Africa in 2023?") == rows[-2:]
