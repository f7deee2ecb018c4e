"""The real entailment model, which `make test-local` installs and downloads."""

import pytest

from rolegraph.graphs import research
from rolegraph.knowledge import Library, LocalEntailment, check_claims

POLICY = "Refunds are given within 7 days of purchase. Certificates are free and do not expire."


@pytest.fixture(scope="module")
def entailment():
    return LocalEntailment()


@pytest.mark.parametrize(
    ("claim", "verdict", "vouched_by"),
    [
        ("You pay nothing for a certificate.", "unverified", "entailment"),
        ("Certificates are expensive.", "unsupported", None),
        ("Refunds are forbidden within 7 days of purchase.", "unsupported", None),
    ],
)
def test_it_judges_meaning_where_words_mislead(entailment, claim, verdict, vouched_by):
    (checked,) = check_claims(f"{claim} [1]", [POLICY], entailment=entailment)
    assert (checked["verdict"], checked["vouched_by"]) == (verdict, vouched_by)


def test_the_english_model_leaves_chinese_to_code(entailment):
    assert entailment("证书免费。", "证书是免费的。") is None


def test_research_takes_it(entailment):
    library = Library.from_texts({"Policy": POLICY})
    team = research(
        library, writer=lambda task: "Certificates cost nothing. [1]", entailment=entailment
    )
    assert (
        team.invoke({"task": "Are certificates free?"})["claims"][0]["vouched_by"] == "entailment"
    )
