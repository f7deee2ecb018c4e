import json
import runpy
import sqlite3
import threading
from itertools import count

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command, interrupt

from rolegraph.graphs import blackboard, pipeline, review_loop
from rolegraph.nodes import Agent, Refusal, Specialist

from command import ROOT
from members import broken, codes, members, named, says
from provider import cooperative, prompt_of


def rivals(first="Disk.", second="Deploy."):
    return [Specialist(says(n, v), writes="cause") for n, v in (("ops", first), ("dev", second))]


def reporter():
    return Specialist(named("report", lambda board: f"Cause: {board['cause']}"), needs="cause")


def endless():
    numbers = count()
    ping, pong = (named(n, lambda _: f"{next(numbers):0200}") for n in ("ping", "pong"))
    return Specialist(ping, reads="pong"), Specialist(pong, needs="ping")


def test_each_runs_when_its_needs_are_there_until_the_goal_is_written(call):
    facts, summary = says("facts", "Rain."), says("summary", "Wet.")
    late = Specialist(says("late", "Unused."), needs="summary")
    team = blackboard(Specialist(summary, needs=["task", "facts"]), facts, late, goal="summary")
    run = call(team, "Weather?")
    assert (run["status"], run["result"], run["rounds"]) == ("success", "Wet.", 2)
    assert (facts.given, summary.given) == (["Weather?"], [{"task": "Weather?", "facts": "Rain."}])
    assert run["board"] == {"facts": "Rain.", "summary": "Wet."}
    assert members(run) == ["facts", "summary"]


def test_those_who_are_ready_run_side_by_side_and_count_in_the_order_given(call):
    finished = threading.Event()

    def zebra(task):
        return finished.wait(20)

    async def ant(task):
        finished.set()
        return "Done."

    run = call(blackboard(zebra, ant))
    assert [*run["result"].items()] == [("zebra", True), ("ant", "Done.")]


def test_a_loop_runs_until_nothing_changes(call):
    writer = says("writer", "One.", "Two.")
    critic = says("critic", {"note": "More."}, {"note": None, "final": "Two!"})
    team = blackboard(
        Specialist(writer, reads="note", writes="draft"),
        Specialist(critic, needs="draft", writes=["note", "final"]),
    )
    run = call(team)
    assert (run["status"], writer.given) == ("success", [{}, {"note": "More."}])
    assert run["result"] == {"draft": "Two.", "note": "More.", "final": "Two!"}


@pytest.mark.parametrize(("goal", "status"), [((), "partial"), ("never", "failed")])
def test_the_cap(call, goal, status):
    idle = Specialist(says("idle", None), writes=["never"])
    run = call(blackboard(*endless(), idle, goal=goal, max_rounds=30))
    assert (run["status"], codes(run), run["rounds"]) == (status, ["round_cap"], 30)


def test_a_goal_that_nobody_wrote_is_an_issue():
    run = blackboard(Specialist(says("half", {"a": 1}), writes=["a", "b"]), goal=["a", "b"]).invoke(
        {"task": "Go."}
    )
    assert (run["status"], run["result"], codes(run)) == ("partial", {"a": 1}, ["needs_info"])


def test_the_arbiter_rules_before_anyone_reads_the_entry(call):
    arbiter = says("chief", "Both.")
    run = call(blackboard(*rivals(), reporter(), goal="report", arbiter=arbiter))
    assert (run["status"], run["result"]) == ("success", "Cause: Both.")
    assert arbiter.given == [{"key": "cause", "values": {"ops": "Disk.", "dev": "Deploy."}}]
    assert [w["value"] for w in run["writes"]] == ["Disk.", "Deploy.", "Both.", "Cause: Both."]


@pytest.mark.parametrize("failed", [[], ["error"]])
def test_with_no_ruling_an_issue_holds_both_values(call, failed):
    arbiter = broken() if failed else None
    run = call(blackboard(*rivals(), reporter(), goal="report", arbiter=arbiter))
    assert (run["result"], codes(run)) == ("Cause: Disk.", [*failed, "conflict"])
    assert all(value in run["issues"][-1]["message"] for value in ("Disk.", "Deploy."))
    assert members(run).count("broken") == len(failed)


def test_agreeing_and_revising_what_one_read_are_no_conflicts():
    editor = Specialist(says("editor", "Full disk."), needs="cause", writes="cause")
    run = blackboard(*rivals("Disk.", "Disk."), editor, arbiter=broken()).invoke({"task": "Go."})
    assert (run["status"], run["result"]) == ("success", {"cause": "Full disk."})
    assert members(run).count("editor") == 1


def test_a_goal_made_from_an_overruled_entry_is_made_again(call):
    team = blackboard(
        Specialist(says("ops", "Disk."), writes="cause"),
        says("logs", "Lines."),
        Specialist(says("dev", "Deploy."), needs="logs", writes="cause"),
        reporter(),
        goal="report",
        arbiter=lambda conflict: conflict["values"]["dev"],
    )
    run = call(team)
    assert (run["status"], run["result"]) == ("success", "Cause: Deploy.")


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (RuntimeError("No."), "error"),
        (Refusal("needs_info", "Which day?"), "needs_info"),
        ({"cause": "Disk.", "undeclared": 1}, "bad_output"),
    ],
)
def test_a_member_that_gives_nothing_usable_writes_nothing(call, reply, code):
    run = call(
        blackboard(Specialist(says("ops", reply), writes=["cause"]), reporter(), goal="report")
    )
    assert (run["status"], codes(run), run["board"]) == ("failed", [code], {})


def test_declining_is_closed_by_new_inputs_or_by_another_writer(call):
    asks = Specialist(says("asks", Refusal("needs_info", "Cause?"), "Now I can."), reads="cause")
    run = call(blackboard(*rivals(Refusal("out_of_scope", "Not mine.")), asks))
    assert (run["status"], run["result"]) == ("success", {"cause": "Deploy.", "asks": "Now I can."})


def test_agents_write_and_rule_through_strict_schemas(provider, call):
    provider.script(
        {"cause": "Deploy.", "fix": None}, {"reason": "The times.", "keep": "dev", "merged": None}
    )
    dev = Specialist(Agent("dev", "Look."), needs="cause_seen", writes=["cause", "fix"])
    team = blackboard(
        rivals()[0], says("cause_seen", "At noon."), dev, arbiter=Agent("chief", "Rule.")
    )
    run = call(team)
    assert (run["status"], run["board"]["cause"]) == ("success", "Deploy.")
    assert all(r["response_format"]["json_schema"]["strict"] for r in provider.requests)
    assert "At noon." in prompt_of(provider.requests[0])
    assert "Disk." in prompt_of(provider.requests[1])


def test_a_spent_budget_stops_it(provider, call):
    agent = Specialist(Agent("agent", "Work."), needs="ping")
    run = call(blackboard(*endless(), agent), max_calls=1)
    assert (run["status"], codes(run), run["rounds"]) == ("partial", ["budget"], 4)


def test_it_nests_both_ways_and_its_goal_takes_the_form_of_its_role(provider, call):
    provider.script(cooperative)
    notes = pipeline(says("reader", "Fine."), name="notes")
    board = blackboard(notes, Specialist(Agent("verdict", "Judge."), needs="notes"), goal="verdict")
    run = call(review_loop(says("writer", "Draft."), board))
    assert (run["status"], members(run)) == ("success", ["writer", "reader", "verdict"])
    assert {"notes:reader", "verdict"} <= board.get_graph(xray=True).nodes.keys()


def test_a_pause_repeats_nothing_and_the_next_run_starts_clean(call, thread):
    def chief(conflict):
        return interrupt(conflict["key"])

    seats = rivals()
    team = blackboard(
        *seats, reporter(), goal="report", arbiter=chief, checkpointer=InMemorySaver()
    )
    for turn in (1, 2):
        assert call(team, "Why?", thread)["__interrupt__"][0].value == "cause"
        run = call(team, Command(resume="Power."), thread)
        assert (run["result"], run["rounds"], len(run["trace"])) == ("Cause: Power.", 2, 4)
        assert [len(seat.member.given) for seat in seats] == [turn, turn]


def test_stored_size_grows_in_proportion(thread):
    def stored(rounds):
        database = sqlite3.connect(":memory:", check_same_thread=False)
        team = blackboard(*endless(), max_rounds=rounds, checkpointer=SqliteSaver(database))
        team.invoke({"task": "Go."}, thread)
        return len(database.serialize())

    assert stored(80) < 4.4 * stored(20)


@pytest.mark.parametrize(
    ("seats", "options", "error"),
    [
        ([], {}, "at least one member"),
        ([Specialist(len, needs="typo")], {}, "nobody writes"),
        ([len], {"goal": "typo"}, "nobody writes"),
        ([Specialist(len, needs="abs"), Specialist(abs, needs="len")], {}, "cycle"),
        ([Specialist(len, writes=[])], {}, "at least one entry"),
        ([Specialist(len, needs=3)], {}, "list of names"),
        ([len], {"max_rounds": 0}, "at least 1"),
    ],
)
def test_mistakes_show_when_it_is_built(seats, options, error):
    with pytest.raises((ValueError, TypeError), match=error):
        blackboard(*seats, **options)


def test_the_incident_board(provider):
    provider.script(cooperative)
    graph = runpy.run_path(str(ROOT / "examples" / "incident_board.py"))["graph"]
    run = graph.invoke({"task": "Checkout was down."})
    assert (run["status"], run["result"]) == ("success", run["board"]["report"])
    assert members(run)[-2:] == ["commander", "reporter"]
    assert json.loads(json.dumps(run)) == run
