import threading

from rolegraph.graphs import parallel
from rolegraph.nodes import Agent

from members import broken, codes, members, named, says
from provider import prompt_of


def test_all_workers_run_at_once(call):
    everyone = threading.Barrier(16, timeout=20)
    workers = [named(f"w{n}", lambda task: everyone.wait() >= 0 and task) for n in range(16)]
    run = call(parallel(*workers), "Go.")
    assert list(run["result"].items()) == [(f"w{n}", "Go.") for n in range(16)]


def test_the_combiner_is_told_what_is_missing(provider, call):
    combine = says("combine", "Both.")
    run = call(parallel(says("a", "Apples."), broken("beans"), combine=combine))
    assert (run["status"], run["result"], codes(run)) == ("partial", "Both.", ["error"])
    assert (combine.given, combine.steps[0].missing) == ([{"a": "Apples."}], ["beans"])

    call(parallel(says("a", "Apples."), broken("beans"), combine=Agent("chair", "Combine.")))
    assert "gave no result: beans" in prompt_of(provider.requests[0])


def test_a_branch_is_retried_and_then_falls_back(call):
    flaky = says("flaky", RuntimeError(), "Second try.")
    run = call(parallel(flaky, broken(), retries=1, fallback={"broken": says("spare", "Spare.")}))
    assert run["result"] == {"flaky": "Second try.", "broken": "Spare."}
    assert run["status"] == "success"
    assert sorted(members(run)) == ["broken", "broken", "flaky", "flaky", "spare"]


def test_with_no_results_there_is_nothing_to_combine():
    run = parallel(broken("a"), broken("b"), combine=says("c", "All.")).invoke({"task": "Go."})
    assert (run["status"], members(run)) == ("failed", ["a", "b"])


def test_a_failed_combiner_leaves_the_branches_results():
    run = parallel(says("a", "Apples."), combine=broken()).invoke({"task": "Go."})
    assert (run["status"], run["result"]) == ("partial", {"a": "Apples."})
