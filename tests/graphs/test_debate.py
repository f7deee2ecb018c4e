from rolegraph.graphs import debate

from members import codes, says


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
