import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from rolegraph.advice import estimate
from rolegraph.graphs import pipeline, vote
from rolegraph.models import ScriptedModel
from rolegraph.nodes import Agent, Person, TrackRecord

from members import broken, codes, members, says
from provider import Says, prompt_of, refuses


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
        ("2 hours 45 minutes", "2 hours and 45 minutes"),
        ("2 hours, 45 minutes.", "2 h 45 min"),
        ("2.75 hours", "两小时四十五分钟"),
        ("5 ft 3 inches", "63 inches"),
        ("1.5 km", "1,500 metres"),
        ("$5", "five dollars"),
        ("50%", "fifty percent"),
        ("\\frac{\\pi}{2}", "π/2"),
        ("\\dfrac12", "\\text{0.5}"),
        ("3\\sqrt5", "3 \\sqrt{5}"),
        ("The Pacific Ocean", "Pacific Ocean"),
        ("Option B", "(b)"),
        ("B, because it is cheaper.", "**B** — the other costs more."),
        ("B) Postgres", "Option B. Nothing else scales."),
        ("Postgres, since it has transactions.", "Postgres. It scales well."),
        ("Postgres (it scales)", "Final answer: Postgres\n\nReason: maturity"),
        ("Yes, the contract allows it.", "Yes. See clause 4."),
        ("42, because 6 times 7 is 42.", "42"),
        ("方案二，因为更便宜。", "方案二。理由是成本低。"),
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
        ("2 hours 45 minutes", "2 hours 15 minutes"),
        ("2 hours or 45 minutes", "165 minutes"),
        ("-5 kg", "5 kg"),
        ("< 5 kg", "5 kg"),
        (".5 kg", "5 kg"),
        ("5 MW", "5 mW"),
        ("5 euros", "5 yuan"),
        ("$5 a month", "$5 a year"),
        ("2\\frac{1}{2}", "21/2"),
        ("\\frac{1}{2}x", "\\frac{1}{2x}"),
        ("Paris, Texas", "Paris, France"),
        ("A, C", "A, D"),
        ("A, B and C", "A, B and D"),
        ("C. elegans", "C. difficile"),
        ("Yes, but only on Fridays.", "Yes"),
        ("No. 5", "No. 7"),
        ("Sure. It is Lyon.", "Sure. It is Paris."),
        ("It failed because the disk was full.", "It failed because of DNS."),
        ("1. It is late", "1. It is early"),
        ("A, because it is cheaper.", "B, because it is cheaper."),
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


def test_when_the_task_asks_why_the_reason_is_the_answer():
    team = vote(*voters("Sales fell because of rain.", "Sales fell because of prices."))
    assert codes(team.invoke({"task": "Why did sales fall?"})) == ["no_consensus"]
    team = vote(*voters("Tea, because it calms.", "Tea, because it is cheap."))
    assert team.invoke({"task": "Tea or coffee, and why?"})["status"] == "success"


def test_any_remark_may_follow_a_choice_that_the_task_offers():
    team = vote(*voters("Python — the ecosystem is larger.", "Python. Hiring is easier."))
    assert team.invoke({"task": "Python or Go?"})["status"] == "success"
    team = vote(*voters("Paris, Texas is nearer.", "Paris, France is nicer."))
    assert codes(team.invoke({"task": "Paris or Rome?"})) == ["no_consensus"]


def test_a_reply_that_runs_on_in_spaces_is_counted():
    assert poll("Blue" + " " * 50_000 + "sky", "blue sky")["status"] == "success"


@pytest.mark.parametrize(("confidence", "calls"), [(0.8, 2), (0.9, 3), (0.99, 6), (1, 21)])
def test_confidence_sets_how_soon_it_stops(provider, confidence, calls):
    team = vote(Agent("solver", "Solve."), samples=40, confidence=confidence)
    assert team.invoke({"task": "Go."})["usage"]["calls"] == calls
    assert estimate(team, "Go.")["calls"]["min"] == calls


@pytest.mark.parametrize(
    "bad", [{"confidence": 95}, {"confidence": 0.2}, {"confidence": "high"}, {"by_meaning": "no"}]
)
def test_a_bad_setting_is_named(bad):
    with pytest.raises((TypeError, ValueError), match=next(iter(bad))):
        poll("A", **bad)


CITIES = ("Boston", "New York", "The Big Apple")


def panel(provider, answers, grouping, **options):
    """A vote of agents, whose endpoint gives `grouping` to any other request."""

    def reply(request):
        said = (a for n, a in enumerate(answers) if f"You are v{n}." in prompt_of(request))
        return next(said, grouping)

    provider.script(reply)
    return vote(*(Agent(f"v{n}", f"You are v{n}.") for n in range(len(answers))), **options)


def test_one_call_groups_answers_by_meaning(provider, call):
    team = panel(provider, CITIES, {"groups": [[1], [2, 3]]})
    run = call(team)
    assert (run["status"], run["result"]) == ("success", "New York")
    assert run["tally"] == {"New York": 2, "Boston": 1}
    assert (members(run)[-1], run["trace"][-1]["calls"], run["usage"]["calls"]) == ("grouper", 1, 4)
    assert estimate(team, "Go.")["calls"]["max"] == 4
    assert provider.requests[-1]["response_format"]["json_schema"]["strict"]


@pytest.mark.parametrize(
    ("answers", "tally"),
    [
        (("12 eggs", "A dozen eggs", "13 eggs"), [2, 1]),
        (("It is -4", "It is 4", "Cold"), [2, 1]),
        (("About 5 km", "About 5 miles", "Far"), [2, 1]),
        (("Use Python 3.10", "Use Python 3.1", "The newest"), [2, 1]),
        (("It is safe", "It is not safe", "Harmless"), [2, 1]),
    ],
)
def test_a_model_cannot_merge_answers_that_surely_differ(provider, answers, tally):
    run = panel(provider, answers, {"groups": [[1, 2, 3]]}).invoke({"task": "Go."})
    assert list(run["tally"].values()) == tally


@pytest.mark.parametrize(
    ("answers", "options"),
    [
        (("41", "42", "43 apples"), {}),
        (("2\\pi", "2", "\\sqrt{2}"), {}),
        (("Yes", "No"), {}),
        (("A", "B", "C"), {}),
        (("Boston", "Salem", "Boston"), {}),
        (CITIES, {"by_meaning": False}),
        (CITIES, {"judge": min}),
    ],
)
def test_no_call_is_made_where_it_could_not_help_or_is_not_wanted(provider, answers, options):
    run = panel(provider, answers, {"groups": [[1, 2]]}, **options).invoke({"task": "Go."})
    assert run["usage"]["calls"] == len(answers)


@pytest.mark.parametrize(
    "reply",
    [
        "They all differ.",
        {"groups": [[1, 2], [2, 3]]},
        {"groups": [[1, 9]]},
        Says(finish="content_filter"),
        refuses(402, "No credit is left."),
    ],
)
def test_when_the_grouping_fails_the_vote_stands_as_code_counted_it(provider, reply):
    run = panel(provider, CITIES, reply).invoke({"task": "Go."})
    assert (run["result"], codes(run), run["usage"]["calls"]) == ("Boston", ["no_consensus"], 4)
    assert (run["trace"][-1]["status"], bool(run["trace"][-1]["notes"])) == ("failed", True)


def test_the_grouping_keeps_to_the_budget(provider, call):
    run = call(panel(provider, CITIES, {"groups": [[2, 3]]}), max_calls=3)
    assert (codes(run), len(provider.requests)) == (["no_consensus", "budget"], 3)


def test_functions_alone_call_a_model_only_if_told_to(provider, monkeypatch):
    provider.script({"groups": [[2, 3]]})
    assert (codes(poll(*CITIES)), provider.requests) == (["no_consensus"], [])
    assert poll(*CITIES, by_meaning=True)["result"] == "New York"
    monkeypatch.delenv("ROLEGRAPH_MODEL")
    run = poll(*CITIES, by_meaning=True)
    assert (codes(run), len(run["trace"])) == (["no_consensus"], 3)


def test_the_answers_go_only_to_a_model_that_a_voter_has(provider):
    model = ScriptedModel({"a": ["NYC"], "b": ["New York"], "grouper": [{"groups": [[1, 2]]}]})
    team = vote(Agent("a", "Say.", model=model), pipeline(Agent("b", "Say.", model=model)))
    assert (team.invoke({"task": "Go."})["status"], provider.requests) == ("success", [])


def test_a_resumed_run_does_not_pay_for_the_grouping_again(provider, thread):
    options = {"judge": Person(), "by_meaning": True, "checkpointer": InMemorySaver()}
    team = panel(provider, CITIES, {"groups": []}, **options)
    assert team.invoke({"task": "Go."}, thread)["status"] == "waiting"
    run = team.invoke(Command(resume="Boston"), thread)
    assert (run["result"], members(run).count("grouper"), len(provider.requests)) == (
        "Boston",
        1,
        4,
    )
