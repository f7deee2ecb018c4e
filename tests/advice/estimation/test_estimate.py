import pytest
from langchain.agents import create_agent

from rolegraph import graphs
from rolegraph.advice import estimate
from rolegraph.models import ScriptedModel
from rolegraph.nodes import Agent

from members import codes
from nests import Nest

five = [Agent(f"a{n}", "Work.") for n in range(5)]
chair = Agent("chair", "Decide.")
MINI = {"model": "gpt-5-mini"}


def span(found, name):
    return found[name]["min"], found[name]["max"]


@pytest.mark.parametrize(
    ("team", "calls", "depth"),
    [
        (chair, (1, 1), (1, 1)),
        (graphs.pipeline(*five), (5, 5), (5, 5)),
        (graphs.parallel(*five, combine=chair), (6, 6), (2, 2)),
        (graphs.vote(*five, judge=chair), (3, 6), (1, 6)),
        (graphs.review_loop(five[0], chair), (2, 6), (2, 6)),
        (graphs.debate(*five[:3], judge=chair), (3, 13), (1, 7)),
        (graphs.router(*five), (2, 2), (2, 2)),
        (graphs.pipeline(graphs.review_loop(graphs.parallel(*five), len), chair), (6, 16), (2, 4)),
    ],
)
def test_calls_and_depth_come_from_the_graph(provider, team, calls, depth):
    found = estimate(team, "Go.", MINI)
    assert (span(found, "calls"), span(found, "depth"), found["unknown"]) == (calls, depth, [])
    assert 0 < found["cost"]["min"] < found["cost"]["max"]
    assert provider.requests == []


def test_items_shorter_replies_and_budgets_narrow_it():
    team, given = graphs.map_reduce(five[0], chair), {"task": "Go.", "items": list(range(7))}
    short = estimate(team, given, MINI, reply_tokens=100)
    assert span(short, "calls") == (8, 8)
    assert short["tokens"]["max"] < estimate(team, given, MINI)["tokens"]["max"]
    assert estimate(team, given, MINI | {"max_cost": 0.001})["cost"]["max"] == 0.001


def test_what_cannot_be_known_is_named():
    theirs = create_agent(ScriptedModel([]), name="theirs")
    local = Agent("local", "Work.", model="llama3")
    found = estimate(graphs.pipeline(theirs, graphs.map_reduce(local, name="each")), "Go.")
    assert [unknown["member"] for unknown in found["unknown"]] == ["theirs", "each", "local"]
    assert span(found, "cost") == (None, None)


def test_real_runs_of_random_nests_stay_inside_it():
    checked = 0
    for seed in range(150):
        nest = Nest(seed, failure_rate=0)
        graph, given = nest.pattern(depth=1), {"task": "Go on.", "items": ["x", "y"]}
        found = estimate(graph, given, nest.settings, reply_tokens=200)
        run = graph.invoke(given, context=nest.settings)
        if (
            run["result"] is None
            or any(step["notes"] for step in run["trace"])
            or "bad_output" in codes(run)
        ):
            continue
        usage = run["usage"] | {
            "tokens": run["usage"]["input_tokens"] + run["usage"]["output_tokens"]
        }
        for name in ("calls", "tokens", "cost"):
            assert found[name]["min"] <= usage[name] <= found[name]["max"], (seed, name)
            assert found[name]["min"] <= found["likely"][name] <= found[name]["max"], (seed, name)
        checked += 1
    assert checked > 60


@pytest.mark.parametrize(
    "team",
    [
        graphs.pipeline(*five),
        graphs.parallel(*five, combine=chair),
        graphs.debate(*five, combine=chair),
        graphs.group_chat(*five),
        graphs.pipeline(graphs.parallel(*five), str, chair),
        graphs.map_reduce(five[0], chair),
    ],
)
def test_runs_whose_replies_reach_their_limit_stay_inside_it(team):
    model = ScriptedModel(lambda request: (request.member + " word" * 4_000)[:16_000])
    given = {"task": "Go.", "items": list(range(9))}
    usage, found = team.invoke(given, context={"model": model})["usage"], estimate(team, given)
    assert usage["calls"] <= found["calls"]["max"]
    assert (
        found["tokens"]["max"] / 5
        < usage["input_tokens"] + usage["output_tokens"]
        <= found["tokens"]["max"]
    )


def test_all_that_an_agent_is_told_is_counted():
    long, model = "word " * 4_000, ScriptedModel(lambda _: "a0")
    teams = [
        graphs.swarm(*five[:2], handoffs={"a0": {"a1": long}}),
        graphs.router(Agent("a0", "Work.", description=long)),
        Agent("a", "{{text}} " * 8, not_responsible_for=long),
    ]
    given = {"task": "Go.", "vars": {"text": long}}
    for team in teams:
        read = team.invoke(given, context={"model": model})["usage"]["input_tokens"]
        assert 5_000 < read <= estimate(team, given, reply_tokens=20)["tokens"]["max"]


def test_instructions_and_tools_that_are_made_at_run_time_are_not_called_and_are_named():
    def never(step):
        raise AssertionError

    found = estimate(Agent("a", never, tools=never, max_turns=4), "Go.", MINI)
    assert (found["calls"], found["likely"]["calls"]) == ({"min": 1, "max": 4}, 3)
    assert "instructions and tools" in found["unknown"][0]["reason"]
