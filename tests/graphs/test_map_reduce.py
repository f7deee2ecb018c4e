import re
import sqlite3

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver

from rolegraph.graphs import map_reduce, pipeline
from rolegraph.nodes import Agent, WorkerReport

from members import codes, says
from provider import Says, prompt_of, refuses


def over(*items):
    return {"task": "Go.", "items": list(items)}


def invert(number):
    return 1 / number


def test_each_item_has_an_entry_and_a_failure_names_its_item(call):
    run = call(map_reduce(invert), over(1, 0, 4))
    assert (run["status"], run["result"]) == ("partial", [1, None, 0.25])
    assert [found["item"] for found in run["issues"]] == [1]
    assert [step["item"] for step in run["trace"]] == [0, 1, 2]


def test_reduce_gets_the_finished_results_in_order_over_several_waves(call):
    reduce = says("reduce", "Done.")
    call(map_reduce(invert, reduce), over(*range(600)))
    assert reduce.given == [[1 / n for n in range(1, 600)]]
    assert reduce.steps[0].missing == [0]


def test_no_items_is_a_result_and_no_list_is_a_mistake(call):
    assert call(map_reduce(invert), over())["result"] == []
    assert call(map_reduce(invert), over(0))["status"] == "failed"
    for given in ({"task": "Go."}, {"task": "Go.", "items": "abc"}):
        with pytest.raises((ValueError, TypeError), match="items"):
            call(map_reduce(invert), given)


def test_items_come_from_the_stage_before_or_from_the_input(call):
    assert call(pipeline(str.split, map_reduce(len, sum)), "ab cde")["result"] == 5
    assert call(pipeline(map_reduce(len), max), over("ab", "cde"))["result"] == 3
    assert call(map_reduce(map_reduce(len, sum)), over(["a", "bc"], ["def"]))["result"] == [3, 3]
    assert codes(call(pipeline(str.upper, map_reduce(len)))) == ["bad_output"]


def test_an_agent_is_asked_for_the_list_and_each_worker_sees_only_its_item(provider):
    provider.script({"items": ["apples", "beans"]}, "Noted.")
    team = pipeline(Agent("planner", "Plan."), map_reduce(Agent("worker", "Work.")))
    assert team.invoke({"task": "Go."})["result"] == ["Noted."] * 2
    seen = [re.findall("apples|beans", prompt_of(request)) for request in provider.requests[1:]]
    assert sorted(seen) == [["apples"], ["beans"]]


def add_up(request):
    return f"sum={sum(map(int, re.findall(r'sum=([0-9]+)', prompt_of(request))))} {'pad ' * 50}"


@pytest.mark.parametrize("window", [None, 1_500])
def test_results_that_do_not_fit_are_reduced_in_a_tree(provider, call, window):
    too_long = refuses(400, "Too long.", code="context_length_exceeded")
    provider.script(lambda r: too_long if len(prompt_of(r)) > (window or 1_500) else add_up(r))
    limit = {} if window else {"max_reduce_chars": 1_000}
    team = map_reduce(lambda n: f"sum={n} {'pad ' * 50}", Agent("adder", "Add."), **limit)
    run = call(team, over(*range(21)))
    assert (run["status"], run["result"].split()[0]) == ("success", "sum=210")


def test_workers_reports_are_acted_on():
    def worker(status):
        return WorkerReport(status=status, summary="Looked.", missing=["the 2024 figures"])

    run = map_reduce(worker).invoke(over("success", "partial", "failed"))
    assert [report and report["status"] for report in run["result"]] == ["success", "partial", None]
    assert codes(run) == ["needs_info"] * 2


def test_the_report_schema_is_strict(provider):
    provider.script({"status": "success", "summary": "Fine."})
    assert map_reduce(Agent("w", "Work.", output=WorkerReport)).invoke(over(1))["issues"] == []
    assert provider.requests[0]["response_format"]["json_schema"]["strict"]


def test_a_spent_budget_stops_the_waves(provider):
    run = map_reduce(Agent("w", "Work.")).invoke(over(*range(1_000)), context={"max_calls": 3})
    assert (run["status"], len(run["result"]), set(codes(run))) == ("partial", 1_000, {"budget"})
    assert (run["result"].count("Hello."), len(run["trace"])) == (3, 256)


def test_the_inputs_items_beat_a_list_inside_a_dict():
    team = pipeline(says("style", {"avoid": ["hype"]}), map_reduce(str.upper))
    assert team.invoke(over("a", "b"))["result"] == ["A", "B"]


@pytest.mark.parametrize("nested", [False, True])
def test_what_is_stored_grows_in_proportion(thread, nested):
    def stored(count):
        database = sqlite3.connect(":memory:", check_same_thread=False)
        items = [{"role": "user", "content": "x" * 2_000}] * count
        stages = [says("list", items)] if nested else []
        team = pipeline(*stages, map_reduce(len)) if nested else map_reduce(len)
        run = team.copy({"checkpointer": SqliteSaver(database)}).invoke(over(*items), thread)
        assert run["result"] == [2] * count
        return len(database.serialize())

    assert stored(640) <= 11 * stored(64)


def mood(review):
    return {"Great": "positive", "Awful": "negative"}[review.split()[0]]


def test_an_agent_is_told_which_item_each_result_came_from(provider):
    long = "Awful " + "and long " * 500
    map_reduce(mood, Agent("r", "Sum up.")).invoke(over("Great tea", "Unreadable", long))
    prompt = prompt_of(provider.requests[0])
    assert 'Item 1 ("Great tea"): positive' in prompt
    assert re.search(r'Item 3 \("Awful and long .{0,120}\): negative', prompt)
    assert 'gave no result: Item 2 ("Unreadable")' in prompt


def name_the_negative(request):
    prompt = prompt_of(request)
    found = re.findall(r"Item (\d+) \(.*\): negative", prompt) + re.findall(r"#(\d+)", prompt)
    return "Bad: " + " ".join(f"#{n}" for n in sorted(found, key=int))


def test_items_keep_their_numbers_over_several_levels(provider, call):
    provider.script(name_the_negative)
    reviews = ["Awful" if n % 7 == 0 else "Great" for n in range(1, 30)]
    reviews[1] = "Unreadable"
    run = call(map_reduce(mood, Agent("r", "Sum up."), max_reduce_chars=90), over(*reviews))
    assert run["result"] == "Bad: #7 #14 #21 #28"
    *earlier, last = map(prompt_of, provider.requests)
    assert all("Keep the number" in prompt for prompt in earlier)
    assert re.search(r"Items 1, 3 to \d\d, already combined", last)
    assert "Keep the number" not in last


def test_the_last_reducer_is_told_of_items_lost_with_a_failed_reduction(provider):
    refused = Says(finish="content_filter")
    provider.script(lambda r: refused if 'Item 3 ("c"): C' in prompt_of(r) else "Done.")
    team = map_reduce(str.upper, Agent("r", "Sum up."), max_reduce_chars=1)
    assert codes(team.invoke(over(*"abcdef"))) == ["filtered"]
    assert 'no result: Item 3 ("c"); Item 4 ("d")' in prompt_of(provider.requests[-1])
