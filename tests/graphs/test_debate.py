import pytest

from rolegraph.graphs import debate
from rolegraph.models import ScriptedModel
from rolegraph.nodes import Agent

from members import codes, members, says


def test_it_stops_when_they_agree(call):
    firm, moved = says("firm", "Blue."), says("moved", "Green.", "blue")
    run = call(debate(firm, moved, judge=says("judge", "Unused.")), "What colour?")
    assert (run["status"], run["result"], run["rounds"]) == ("success", "Blue.", 2)
    assert (moved.given[0], run["dissent"], len(run["trace"])) == ("What colour?", {}, 4)
    assert all(part in moved.given[1] for part in ("What colour?", "Blue."))


def stubborn():
    return says("a", "Blue."), says("b", "Green."), says("c", "Green.")


def test_the_judge_arbitrates_and_the_dissent_is_reported(call):
    run = call(debate(*stubborn(), judge=says("judge", "Blue.")))
    assert (run["status"], run["result"], run["rounds"]) == ("success", "Blue.", 3)
    assert run["dissent"] == {"b": "Green.", "c": "Green."}


def test_with_no_judge_the_majority_stands():
    run = debate(*stubborn(), max_rounds=2).invoke({"task": "Go."})
    assert (run["result"], codes(run), run["dissent"]) == (
        "Green.",
        ["no_consensus"],
        {"a": "Blue."},
    )


def test_a_debater_who_fails_keeps_the_last_position():
    run = debate(says("a", "Blue.", RuntimeError()), says("b", "Green.", "Blue.")).invoke(
        {"task": "?"}
    )
    assert (run["status"], run["result"], codes(run)) == ("partial", "Blue.", ["error"])


def swapping(one, other):
    return says("a", one, other, one), says("b", other, one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The capital is Canberra.", "Canberra is the capital of Australia."),
        ("Hold the meeting on Tuesday.", "Tuesday"),
        ("It takes 3 days.", "3 days"),
    ],
)
def test_debaters_who_take_each_others_words_agree_in_that_round(one, other):
    run = debate(*swapping(one, other)).invoke({"task": "Go."})
    assert (run["status"], run["rounds"], run["dissent"]) == ("success", 2, {})


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Yes", "No"),
        ("It takes 3 days.", "It takes 4 days."),
        ("Store it in Postgres.", "Store it in MySQL."),
        ("Ship it.", "Do not ship it."),
        ("Tea over coffee", "Coffee over tea"),
        ("Tuesday", "Tuesday or Friday"),
    ],
)
def test_debaters_who_cross_over_have_not_agreed(one, other):
    run = debate(*swapping(one, other)).invoke({"task": "Go."})
    assert (codes(run), run["rounds"]) == (["no_consensus"], 3)


def agents_saying(groups, **speeches):
    left = {name: list(said) for name, said in speeches.items()} | {
        "grouper": [{"groups": groups}] * 9
    }
    model = ScriptedModel(lambda request: left[request.member].pop(0))
    return [Agent(name, "Argue.", model=model) for name in speeches]


def test_a_model_finds_agreement_in_other_words(call):
    team = debate(*agents_saying([[1, 2]], a=["Adopt it."], b=["Go ahead with the plan."]))
    run = call(team)
    assert (run["status"], run["result"], run["rounds"]) == ("success", "Adopt it.", 1)
    assert (members(run)[-1], run["usage"]["calls"]) == ("grouper", 3)


def test_the_model_is_asked_again_only_about_new_answers():
    debaters = agents_saying([[1], [2]], a=["Red", "Blue", "Pink"], b=["Blue", "Red", "Red"])
    run = debate(*debaters).invoke({"task": "Go."})
    assert codes(run) == ["no_consensus"]
    assert [at for at, name in enumerate(members(run)) if name == "grouper"] == [2, 7]


def test_grouping_can_be_turned_off():
    debaters = agents_saying([[1, 2]], a=["Adopt it."], b=["Go ahead."])
    run = debate(*debaters, max_rounds=1, by_meaning=False).invoke({"task": "Go."})
    assert (codes(run), run["usage"]["calls"]) == (["no_consensus"], 2)


def test_a_scripted_list_loses_no_reply_to_the_grouping():
    model = ScriptedModel(["Red", "Blue", "Blue", "Blue"])
    run = debate(Agent("a", "Argue."), Agent("b", "Argue.")).invoke(
        {"task": "Go."}, context={"model": model}
    )
    assert (run["status"], run["result"], run["usage"]["calls"]) == ("success", "Blue", 4)
