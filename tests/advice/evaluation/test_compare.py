import random
from types import MappingProxyType
from xml.etree import ElementTree

import pytest
from langgraph.graph import MessagesState, StateGraph

from rolegraph.advice import Comparison, compare
from rolegraph.graphs import debate, review_loop, vote
from rolegraph.models import ModelError
from rolegraph.nodes import BEGIN, FINISH, Agent, Team

from members import broken, says
from provider import prompt_of, refuses

CASES = [{"task": str(n), "expected": 2 * n} for n in range(20)]


def right(task):
    return 2 * int(task)


def half_right(task):
    return right(task) + int(task) % 2


def test_it_says_plainly_which_teams_are_better():
    teams = {
        "<good>": right,
        "same": half_right,
        "lucky": lambda t: right(t) if t == "1" else half_right(t),
    }
    found = compare(teams | {"bad": broken()}, CASES, single=half_right)
    single, good, same, lucky, bad = found.rows
    assert single["quality"] == pytest.approx({"mean": 0.5, "low": 0.299, "high": 0.701}, abs=0.001)
    assert (good["difference"]["mean"], bad["failed"]) == (0.5, 20)
    for row, said in ((good, "is better"), (same, "no better"), (lucky, "chance"), (bad, "worse")):
        assert said in row["verdict"]
        assert row["verdict"] in str(found)
    assert "<good>" in ElementTree.fromstring(found.svg()).itertext()


def test_equal_teams_are_seldom_called_different():
    dice, usage = random.Random(0), {"calls": 1, "input_tokens": 1, "output_tokens": 1, "cost": 0}
    alarms = 0
    for _ in range(400):
        teams = ["single", "team"] * dice.choice([3, 10, 40])
        runs = [
            {"team": t, "score": dice.random() < 0.6, "result": 1, "usage": usage, "seconds": 0}
            for t in teams
        ]
        alarms += "no better" not in Comparison(runs).rows[1]["verdict"]
    assert 0 < alarms <= 28


@pytest.mark.parametrize(
    ("score", "result", "expected", "quality"),
    [
        ("exact", "Six sevens.\nFinal answer: 42.", "42", 1),
        ("exact", "paris", ["Lyon", "Paris"], 1),
        ("contains", "It is 42, I think.", 42, 1),
        ("contains", "It is 42 or 4.5.", 4, 0),
        ("contains", "首都是北京市。", "北京", 1),
        (lambda result, expected: len(result) / expected, "ab", 8, 0.25),
    ],
)
def test_scoring(score, result, expected, quality):
    found = compare(
        {"t": says("t", result)}, [{"task": "?", "expected": expected}], single=str, score=score
    )
    assert found.rows[1]["quality"]["mean"] == quality


def test_a_judge_scores_against_the_expected_answer(provider):
    provider.script(lambda r: {"score": 10 if "Good." in prompt_of(r) else 1})
    cases = [{"task": "Go.", "expected": "The key."}]
    found = compare({"t": says("t", "Good.")}, cases, single=str, score=Agent("judge", "Judge."))
    assert [row["quality"]["mean"] for row in found.rows] == [0, 1]
    assert "The key." in prompt_of(provider.requests[0])


def test_it_resumes_and_runs_again_only_a_team_that_changed(provider, tmp_path):
    def run(instructions):
        team = vote(Agent("solver", instructions), samples=3, early_stop=False)
        return compare({"vote": team}, CASES[:2], save=tmp_path / "saved.jsonl", at_once=1)

    provider.script(*["0"] * 4, refuses(402, "Pay."))
    with pytest.raises(ModelError):
        run("Solve.")
    with (tmp_path / "saved.jsonl").open("a") as cut_short:
        cut_short.write('{"key": "ab')
    provider.script("0")
    provider.requests.clear()
    assert [(row["calls"], row["tokens"]) for row in run("Solve.").rows] == [(1, 15), (3, 45)]
    assert len(provider.requests) == 4
    run("Solve it.")
    assert len(provider.requests) == 10


def test_saved_runs_that_fit_nothing_are_kept_and_told_of(tmp_path):
    saved = tmp_path / "saved.jsonl"
    compare({"t": str}, CASES[:1], single=str, save=saved)
    before = saved.read_text()
    with pytest.warns(UserWarning, match="every run is made again"):
        compare({"t": str}, CASES[1:2], single=str, save=saved)
    assert saved.read_text().startswith(before)


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("cases.jsonl", '{"question": "a, 乙", "answer": "A, 乙"}\r\n\r\n', "utf-8-sig"),
        ("cases.csv", 'task,expected\n"a, 乙","A, 乙"\n,\n', "utf-8"),
        ("CASES.CSV", "My cases\r\n Task ;Expected\r\na, 乙;A, 乙\r\n", "utf-16"),
    ],
)
def test_files_as_people_save_them(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    [run, _] = compare({"t": str}, tmp_path / name, single=str.upper).runs
    assert (run["result"], run["score"]) == ("A, 乙", 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("task,expected\na,b\nc,\n", "line 3"),
        ("task,expected\na,b,c\n", "more cells"),
        ("a,b\n", "header"),
    ],
)
def test_a_bad_case_is_named_before_any_request(provider, tmp_path, text, cause):
    (tmp_path / "cases.csv").write_text(text)
    with pytest.raises(ValueError, match=cause):
        compare({"t": str}, tmp_path / "cases.csv")
    assert provider.requests == []


def test_saved_runs_are_not_taken_for_a_team_with_other_arguments(tmp_path):
    def winner(weight):
        team = vote(right, half_right, weights={"right": weight})
        return compare({"t": team}, CASES[1:2], single=str, save=tmp_path / "saved").runs[1][
            "result"
        ]

    assert (winner(5), winner(0.2)) == (2, 3)


class Adder:
    def __init__(self, amount):
        self.amount = amount

    def __call__(self, task):
        return int(task) + self.amount


def closing_over(value):
    return lambda task: len(str(value))


def with_keyword_default(amount):
    return lambda task, *, amount=amount: amount


def wired(order):
    team = Team("wired")
    steps = [team.add_junction(name) for name in ("a", "b")][:: 1 if order == 1 else -1]
    for start, end in zip([BEGIN, *steps], [*steps, FINISH], strict=True):
        team.add_edge(start, end)
    return team.build(lambda state: {"result": 1, "issues": []})


def users_graph(number):
    graph = StateGraph(MessagesState).add_node("say", lambda _: {"messages": [("ai", str(number))]})
    return vote(graph.set_entry_point("say").compile())


CHANGES = {
    "a route's limit": lambda n: debate(right, half_right, max_rounds=n),
    "a nested team": lambda n: vote(debate(right, half_right, max_rounds=n)),
    "a loop's limit": lambda n: review_loop(right, lambda draft: True, max_rounds=n),
    "a mapping": lambda n: closing_over(MappingProxyType({"a": n})),
    "a set": lambda n: closing_over({n}),
    "a callable object": Adder,
    "a keyword's default": with_keyword_default,
    "the edges": wired,
    "a user's graph": users_graph,
}


@pytest.mark.parametrize("make", CHANGES.values(), ids=CHANGES)
def test_saved_runs_are_reused_only_for_the_same_team(tmp_path, make):
    def saved_after(number):
        compare({"t": make(number)}, CASES[1:2], single=str, save=tmp_path / "saved")
        return len((tmp_path / "saved").read_text().splitlines())

    assert [saved_after(number) for number in (1, 1, 2)] == [2, 2, 3]
