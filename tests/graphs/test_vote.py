import pytest

from rolegraph.graphs import vote
from rolegraph.nodes import Agent, TrackRecord

from members import broken, codes, says
from provider import prompt_of


def voters(*answers):
    return [says(f"voter{n}", answer) for n, answer in enumerate(answers)]


def poll(*answers, **options):
    return vote(*voters(*answers), **{"early_stop": False} | options).invoke({"task": "Go."})


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("New York", " new  york."),
        ("1,000", "1000.00"),
        ("1000 km", "1,000km!"),
        ("0.5", "1/2"),
        ("$3.10", "3.1"),
        ("2.50", "2.5"),
        ("1 000", "1000"),
        ("７", 7),
        ("seven", "7"),
        ("北京。", "北京"),
        ("3 times 6 is 18.\nThe answer is 18.", "Nine and nine.\n#### 18"),
        ("So \\boxed{\\frac{1}{2}}", "It is half.\n**Final answer:** 0.50"),
        ({"city": "Oslo", "n": 1}, {"n": 1.0, "city": "oslo"}),
    ],
)
def test_answers_that_count_as_one(one, other):
    run = poll("Something else", one, other)
    assert (run["status"], run["result"], list(run["tally"].values())) == ("success", one, [2, 1])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("-5", "5"),
        ("1.5", "15"),
        ("3.10", "3.1"),
        ("Python 3.10", "python 3.1"),
        ("1 2", "12"),
        ("C++", "C"),
        ("1,2", "12"),
        (".5", "5"),
        ("?", "!"),
        ("\\boxed{1} or \\boxed{2}", "\\boxed{5} or \\boxed{2}"),
    ],
)
def test_answers_that_do_not(one, other):
    assert codes(poll(one, other)) == ["no_consensus"]


def test_agents_that_reason_first_give_their_final_answer(provider, call):
    provider.script(*(f"Route {n} is long.\nFinal answer: 42" for n in range(3)))
    run = call(vote(Agent("solver", "Solve."), samples=40))
    assert (run["result"], run["tally"], run["usage"]["calls"]) == ("42", {"42": 3}, 3)


def test_only_as_many_are_drawn_as_could_settle_it(call):
    assert call(vote(*voters("A", "A", "B")))["tally"] == {"A": 2}
    assert call(vote(*voters("A", "B", "B")))["tally"] == {"B": 2, "A": 1}
    assert call(vote(*voters(*"AAABBBB")))["result"] == "B"


def test_failed_samples_abstain():
    run = vote(broken(), *voters("", "A", "A")).invoke({"task": "Go."})
    assert (run["status"], run["tally"]) == ("success", {"A": 2})
    assert vote(broken(), samples=3).invoke({"task": "Go."})["status"] == "failed"


def test_a_judge_breaks_a_tie_and_is_not_asked_otherwise():
    judge = says("judge", "b.")
    run = poll("A", "B", "A", "B", "C", judge=judge)
    assert (run["status"], run["result"], judge.given) == ("success", "B", [["A", "B"]])
    assert poll("A", "A", "B", judge=broken())["status"] == "success"
    assert codes(poll("A", "B", judge=says("judge", "Z"))) == ["bad_output", "no_consensus"]


def test_an_agent_judges_free_texts_without_names(provider):
    provider.script({"reason": "Shorter.", "choice": 2})
    assert poll("A Long Title", "Brief", judge=Agent("judge", "Pick."))["result"] == "Brief"
    assert "voter" not in prompt_of(provider.requests[0])


def test_combine_writes_a_new_answer_from_all():
    run = vote(*voters("A", "A", "B"), combine="+".join).invoke({"task": "Go."})
    assert (run["status"], run["result"]) == ("success", "A+A+B")


def test_weights():
    assert poll("A", "A", "B", weights={"voter2": 2.5})["result"] == "B"
    for weights in ({"nobody": 1}, {"voter0": -1}):
        with pytest.raises(ValueError, match=next(iter(weights))):
            poll("A", weights=weights)


def test_a_track_record_learns_and_is_saved(tmp_path):
    record = TrackRecord()
    team = vote(*voters("A", "A", "B"), weights=record)
    assert team.invoke({"task": "Go."})["result"] == "A"
    for _ in range(3):
        record.learn(team.invoke({"task": "Go."}), "b")
    assert team.invoke({"task": "Go."})["result"] == "B"
    record.save(tmp_path / "record.json")
    assert TrackRecord.load(tmp_path / "record.json").weights == record.weights
    (tmp_path / "other.json").write_text("[]")
    with pytest.raises(ValueError, match=r"other\.json"):
        TrackRecord.load(tmp_path / "other.json")
