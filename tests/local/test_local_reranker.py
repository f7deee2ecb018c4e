"""The real reranker, which `make test-local` installs and downloads."""

from rolegraph.knowledge import Library, LocalReranker

TEXTS = {
    "a": "A refund? A refund! Our refund team won the refund quiz.",
    "b": "After you send the goods back, the refund reaches your bank in five days.",
    "c": "退款？退款！退款部门赢得了退款知识竞赛。",
    "d": "商品寄回之后，退款会在五天内到达你的银行账户。",
}


def test_the_passage_that_answers_comes_before_one_that_repeats_the_word():
    plain, reranked = Library.from_texts(TEXTS), Library.from_texts(TEXTS, reranker=LocalReranker())
    for question, noise, answer in (
        ("When will I get my refund?", *"ab"),
        ("退款要等多久？", *"cd"),
    ):
        assert plain.search(question)[0].source == noise
        assert reranked.search(question)[0].source == answer
