"""A limit on documents holds for every team in a comparison, for the baseline and for the judge."""

import pytest

from rolegraph.advice import compare
from rolegraph.graphs import pipeline, research
from rolegraph.knowledge import Library
from rolegraph.knowledge.search.limits import limited_to

QUESTION = {"task": "What is the door code?", "expected": "1111"}


@pytest.fixture
def found(tmp_path):
    """Runs a comparison in which everyone searches, and gives the codes that anyone saw."""
    library = Library([])
    library.add("acme", "The door code is 1111.", {"tenant": "acme"})
    library.add("globex", "The door code is 2222.", {"tenant": "globex"})

    def found(cases, **options):
        def search(task):
            return " ".join(passage.text for passage in library.search("door code")) or "Nothing."

        def judge(draft):
            return {"score": 1 if "2222" in search(draft) else 10, "comment": "Checked."}

        teams = {"research": research(library), "function": search}
        options |= {"single": search, "score": pipeline(judge), "save": tmp_path / "saved"}
        runs = compare(teams, cases, **options).runs
        said = str([run["result"] for run in runs]) + "2222" * (runs[0]["score"] == 0)
        return [code for code in ("1111", "2222") if code in said]

    return found


@pytest.mark.filterwarnings("ignore:The saved runs")
@pytest.mark.parametrize("limit", [{"sources": ["acme"]}, {"where": {"tenant": "acme"}}])
def test_each_kind_of_limit_holds_and_unlimited_runs_are_not_reused(found, limit):
    assert found([QUESTION]) == ["1111", "2222"]
    assert found([QUESTION | limit]) == ["1111"]
    assert found([QUESTION], context={"document_limit": limit}) == ["1111"]
    with limited_to(**limit):
        assert found([QUESTION]) == ["1111"]


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        ("acme,", ["1111"]),
        ('"[""acme""]",', ["1111"]),
        (',"{""tenant"": ""acme""}"', ["1111"]),
        (",", ["1111", "2222"]),
    ],
)
def test_limits_in_a_spreadsheet(found, tmp_path, cells, codes):
    (tmp_path / "cases.csv").write_text(f"task,expected,sources,where\nDoor code?,1111,{cells}\n")
    assert found(tmp_path / "cases.csv") == codes


def test_a_limit_that_would_limit_nothing_is_told_of(found):
    with pytest.raises(ValueError, match="Case 1: where must be a dict"):
        found([QUESTION | {"where": "acme"}])
    with pytest.raises(ValueError, match="Case 2: Its sources is empty"):
        found([QUESTION, QUESTION | {"sources": []}])
    with pytest.warns(UserWarning, match="`source` limits nothing"):
        found([QUESTION | {"source": "acme"}])
