"""A person in the loop."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from rolegraph import graphs
from rolegraph.knowledge import Library
from rolegraph.nodes import Agent, Person, Refusal, Tool

from members import codes, members, says
from provider import calls, tool_replies


@pytest.fixture
def answering(call, thread):
    """Runs a graph, and gives it each answer at a pause. Keeps what was asked."""

    def answering(graph, *answers, task="Go.", **context):
        graph = graph.copy({"checkpointer": InMemorySaver()})
        run = call(graph, task, thread, **context)
        answering.asked = []
        for answer in answers:
            assert (run["status"], run["result"]) == ("waiting", None)
            pause = run["__interrupt__"][0]
            answering.asked.append(pause.value)
            run = call(graph, Command(resume={pause.id: answer}), thread)
        return run

    return answering


def test_as_a_reviewer(answering):
    writer = says("writer", "One.", "Two.", "Three.")
    run = answering(graphs.review_loop(writer, Person("editor")), "Shorter, please.", "4", "yes")
    assert (run["status"], run["result"], len(writer.given)) == ("success", "Three.", 3)
    assert "Shorter, please." in writer.given[1]
    assert (answering.asked[0]["member"], answering.asked[0]["input"]) == ("editor", "One.")


def test_as_a_judge_who_mistypes(answering):
    run = answering(graphs.vote(says("a", "Red"), says("b", "Blue"), judge=Person()), "Green", "2")
    assert (run["status"], run["result"]) == ("success", "Blue")
    assert "one of the candidates" in answering.asked[1]["problem"]


def test_as_two_voters_at_once(provider, answering):
    team = graphs.vote(Person("p"), Person("q"), Agent("a", "Vote."), early_stop=False)
    run = answering(graphs.pipeline(team), "Blue", "Blue")
    assert (run["result"], len(provider.requests)) == ("Blue", 1)


def test_as_a_speaker(answering):
    run = answering(graphs.group_chat(says("a", "Hello."), Person(), max_turns=2), "Goodbye.")
    assert run["result"] == "Goodbye."
    assert "a: Hello." in answering.asked[0]["question"]


@pytest.mark.parametrize(
    ("answers", "paid", "told"),
    [
        ([True], [50], "Paid."),
        ([{"decision": "edit", "value": {"cents": 20}}], [20], "edited"),
        (['edit {"cents": "x"}', "edit {", 'edit {"cents": 20}'], [20], "edited"),
        (["no, too much"], [], "too much"),
        (["yes, if the customer is right"], [], "rejected"),
        ([False], [], "rejected"),
    ],
)
def test_approval_of_a_tool_call(provider, answering, answers, paid, told):
    payments = []

    def pay(cents: int):
        payments.append(cents)
        return "Paid."

    provider.script(calls(("pay", {"cents": 50})), "Done.")
    run = answering(Agent("clerk", "Pay.", tools=[Tool(pay, needs_approval=True)]).graph, *answers)
    assert (payments, run["usage"]["calls"], len(provider.requests)) == (paid, 2, 2)
    assert told in tool_replies(provider.requests[1])[0]
    assert run["trace"][-1]["calls"] == 2


def test_two_calls_wait_at_once_and_each_is_made_once(provider, answering):
    payments = []

    def pay(cents: int):
        payments.append(cents)

    provider.script(calls(("pay", {"cents": 1}), ("pay", {"cents": 2})), "Done.")
    clerk = Agent("clerk", "Pay.", tools=[Tool(pay, needs_approval=True)])
    assert answering(graphs.pipeline(graphs.pipeline(clerk)), "yes", "yes")["result"] == "Done."
    assert sorted(payments) == [1, 2]


def plan(task):
    return {"steps": [{"id": "a", "worker": "work", "task": task}]}


@pytest.mark.parametrize(
    ("answers", "result"),
    [
        (["yes"], {"a": "First."}),
        ([{"decision": "edit", "value": plan("Mine.")}], {"a": "Mine."}),
        (["Plan it differently.", "yes"], {"a": "Second."}),
        (["no"], None),
    ],
)
def test_approval_of_a_plan(answering, answers, result):
    def work(text):
        return text

    planner = says("planner", plan("First."), plan("Second."))
    team = graphs.orchestrate(work, planner=planner, combine=dict, approve_plan=True)
    run = answering(team, *answers)
    assert (run["result"], len(planner.given)) == (result, len(answers))


@pytest.mark.parametrize(
    ("team", "answer", "status", "result"),
    [
        (
            lambda: graphs.review_loop(says("w", "Draft."), says("r", False)),
            "yes",
            "success",
            "Draft.",
        ),
        (
            lambda: graphs.review_loop(says("w", "Draft."), says("r", False)),
            "no",
            "partial",
            "Draft.",
        ),
        (lambda: graphs.vote(says("a", "Red"), says("b", "Blue")), "Blue", "success", "Blue"),
        (lambda: graphs.pipeline(says("a", Refusal("low_confidence", "?"))), "42", "success", "42"),
    ],
)
def test_the_switch_asks_once_in_place_of_ending_partial(answering, team, answer, status, result):
    run = answering(graphs.pipeline(team()), answer, escalate=True)
    assert (run["status"], run["result"], members(run).count("person")) == (status, result, 1)


def test_not_even_a_person_can_approve_an_unsupported_claim(answering):
    library = Library.from_texts({"Tea": "Tea is at four."})
    team = graphs.research(library, writer=lambda text: "Tea is at five. [1]")
    assert codes(answering(team, "yes", task="When is tea?", escalate=True)) == [
        "unsupported_claim"
    ]
    run = answering(team, "Tea is at four. [1]", task="When is tea?", escalate=True)
    assert (run["status"], run["claims"][0]["verdict"]) == ("success", "supported")


def test_words_that_could_be_a_yes_do_not_become_the_result(answering):
    team = graphs.review_loop(says("w", "Draft."), says("r", False))
    run = answering(team, "yes please", "No refunds.", "edit No refunds.", escalate=True)
    assert (run["status"], run["result"]) == ("success", "No refunds.")


def test_a_nested_teams_own_checkpointer_does_not_mix_items_up(answering):
    def label(answer, step):
        return f"{step.task}: {answer}"

    each = graphs.map_reduce(graphs.pipeline(Person(), label, checkpointer=True))
    run = answering(each, "x", "x", task={"task": "Go.", "items": ["p", "q"]})
    assert run["result"] == ["p: x", "q: x"]


def test_a_long_number_in_a_tool_call_survives_a_pause(provider, answering):
    def track(number: int):
        return f"Found {number + 1}."

    provider.script(calls(("track", {"number": 10**20})), "Done.")
    clerk = Agent("clerk", "Track.", tools=[Tool(track, needs_approval=True)])
    answering(clerk.graph, "yes")
    assert tool_replies(provider.requests[1]) == [f"Found {10**20 + 1}."]


@pytest.mark.parametrize(
    ("answers", "score"), [(["7.5"], 7.5), ([8], 8), (["11", "0", "9/10: Good."], 9), ([0.5, 7], 7)]
)
def test_any_number_is_a_score_and_one_out_of_range_is_asked_about(answering, answers, score):
    run = answering(graphs.review_loop(says("writer", "Draft."), Person()), *answers)
    assert (run["status"], [review["score"] for review in run["reviews"]]) == ("success", [score])
