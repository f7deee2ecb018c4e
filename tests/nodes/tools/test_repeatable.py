"""A tool that is not repeatable runs once, whatever redoes its agent's work."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from rolegraph import graphs
from rolegraph.nodes import Agent, Person, Stage, Tool

from members import codes, members, says
from provider import calls, prompt_of, refuses, tool_replies

FAILS = refuses(400, "The model broke down.")
AGAIN = {"approved": False, "comment": "Be brief."}


@pytest.fixture
def paid():
    return []


@pytest.fixture
def clerk(paid):
    def pay(amount: int, memo: str = "") -> str:
        paid.append(amount)
        if amount < 0:
            raise OSError("The line dropped.")
        return f"Receipt {len(paid)}."

    def make(name="clerk", **options):
        return Agent(name, "Pay.", tools=[Tool(pay, repeatable=False, **options)])

    return make


@pytest.fixture(params=[None, InMemorySaver])
def saver(request):
    return request.param and request.param()


def pay(amount=5, **more):
    return calls(("pay", {"amount": amount, **more}))


def pays_and_then(ending):
    return lambda request: ending if tool_replies(request) else pay()


def test_retries_and_a_fallback_get_the_first_result(provider, call, thread, clerk, paid, saver):
    provider.script(*[pay(), FAILS] * 3, pay(), "Paid.")
    team = graphs.parallel(clerk(), retries=2, fallback=clerk("deputy"), checkpointer=saver)
    run = call(team, "Pay.", thread)
    assert (run["result"], paid, members(run).count("pay")) == ({"clerk": "Paid."}, [5], 1)
    [told] = tool_replies(provider.requests[-1])
    assert "earlier attempt" in told
    assert "Receipt 1." in told
    assert "pay was not run" in run["trace"][-1]["notes"][0]


def test_the_same_act_in_other_words_is_held_back_and_a_new_one_runs(provider, call, clerk, paid):
    provider.script(pay(memo="Rent"), FAILS, pay(memo="The rent"), pay(7), "Paid.")
    assert call(graphs.parallel(clerk(), retries=1))["status"] == "success"
    held, done = tool_replies(provider.requests[-1])
    assert (paid, done) == ([5, 7], "Receipt 2.")
    assert all(part in held for part in ("Not run.", '"memo": "Rent"', "Receipt 1."))


def test_a_retry_goes_on_to_what_the_first_attempt_did_not_reach(provider, clerk, paid):
    provider.script(pay(), FAILS, calls(("pay", {"amount": 5}), ("pay", {"amount": 7})), "Paid.")
    graphs.parallel(clerk(), retries=1).invoke({"task": "Pay both."})
    assert paid == [5, 7]


def test_a_call_that_raised_is_not_made_again(provider, clerk, paid):
    provider.script(pay(-1), FAILS, pay(-1), "I will check.")
    graphs.parallel(clerk(), retries=1).invoke({"task": "Pay."})
    assert paid == [-1]
    assert "may have been carried out" in tool_replies(provider.requests[-1])[0]


def test_calls_within_one_attempt_are_deliberate(provider, call, thread, clerk, paid, saver):
    provider.script(calls(*[("pay", {"amount": 5})] * 2), pay(), "Paid.")
    call(graphs.pipeline(clerk(), checkpointer=saver), "Pay three times.", thread)
    assert paid == [5, 5, 5]


def verdicts():
    return says("check", AGAIN, {"approved": True})


def unsteady(member):
    return graphs.pipeline(member, says("after", RuntimeError("Down."), "Done."), name="inner")


def asks(agent):
    def desk(task):
        agent.invoke({"task": task})
        raise RuntimeError("Down.")

    return desk


REDONE = {
    "revision": lambda c: graphs.review_loop(c(), verdicts()),
    "another reviser": lambda c: graphs.review_loop(c(), verdicts(), reviser=c("reviser")),
    "a team that revises": lambda c: graphs.review_loop(graphs.pipeline(c()), verdicts()),
    "gate": lambda c: graphs.pipeline(
        says("first", "One.", "Two."),
        c(),
        Stage(says("last", "Done."), gate=verdicts(), back_to="first"),
    ),
    "a team retried": lambda c: graphs.parallel(unsteady(c()), retries=1),
    "a team's fallback": lambda c: graphs.parallel(unsteady(c()), fallback=c("deputy")),
    "a function retried": lambda c: graphs.parallel(asks(c()), retries=1),
    "samples": lambda c: graphs.vote(c(), samples=3, early_stop=False),
}


@pytest.mark.parametrize("pattern", REDONE)
def test_work_that_is_redone(provider, call, thread, clerk, paid, saver, pattern):
    provider.script(pays_and_then("Paid."))
    call(graphs.pipeline(REDONE[pattern](clerk), checkpointer=saver), "Pay.", thread)
    told = [reply for request in provider.requests for reply in tool_replies(request)]
    assert paid == [5]
    assert len(told) > 1
    assert all("Receipt 1." in reply for reply in told)


def test_a_new_plan_for_a_failed_step(provider, clerk, paid):
    def plan(id, worker):
        return {"steps": [{"id": id, "worker": worker, "task": f"Pay ({id}).", "after": []}]}

    provider.script(pay(), FAILS, pay(), "Paid.")
    planner = says("planner", plan("a", "clerk"), plan("b", "deputy"))
    team = graphs.orchestrate(clerk(), clerk("deputy"), planner=planner, combine=str)
    assert (team.invoke({"task": "Pay."})["status"], paid) == ("success", [5])


DIFFERENT = {
    "stages": lambda c: graphs.pipeline(c(), c("other")),
    "workers": lambda c: graphs.parallel(c(), c("other")),
    "items": lambda c: graphs.map_reduce(c()),
    "turns": lambda c: graphs.group_chat(c(), says("guest", "Once more."), max_turns=3),
}


@pytest.mark.parametrize("pattern", DIFFERENT)
def test_different_work_is_not_held_back(provider, clerk, paid, pattern):
    provider.script(pays_and_then("Paid."))
    DIFFERENT[pattern](clerk).invoke({"task": "Pay.", "items": ["same", "same"]})
    assert paid == [5, 5]


def test_a_revision_after_a_resume_and_then_a_new_run(provider, call, thread, clerk, paid):
    provider.script(*(reply for n in range(4) for reply in (pay(), f"Draft {n}.")))
    team = graphs.review_loop(clerk(needs_approval=True), Person(), checkpointer=InMemorySaver())
    call(team, "Pay.", thread)
    call(team, Command(resume="yes"), thread)
    for _ in range(2):
        run = call(team, Command(resume="Be brief."), thread)
        assert run["__interrupt__"][0].value["kind"] != "tool call"
    assert (call(team, Command(resume="yes"), thread)["status"], paid) == ("success", [5])
    call(team, "Pay.", thread)
    call(team, Command(resume="yes"), thread)
    assert paid == [5, 5]


def test_a_run_that_goes_on_after_its_budget_is_the_same_attempt(provider, thread, clerk, paid):
    provider.script(lambda request: pay() if len(tool_replies(request)) < 2 else "Paid twice.")
    team = graphs.pipeline(clerk(), checkpointer=InMemorySaver())
    assert "budget" in codes(team.invoke({"task": "Pay."}, thread, context={"max_calls": 1}))
    run = team.invoke(None, thread, context={"max_calls": 9})
    assert (paid, members(run)) == ([5, 5], ["pay", "pay", "clerk"])
    assert "earlier attempt" not in prompt_of(provider.requests[-1])


def test_a_member_that_is_not_repeatable(provider):
    ship = says("ship", "Shipped.")
    provider.script(lambda r: FAILS if tool_replies(r) else calls(("ship", {"task": "Ship it."})))
    agent = Agent("clerk", "Ship.", tools=[Tool(ship, inherit=False, repeatable=False)])
    graphs.parallel(agent, retries=2).invoke({"task": "Go."})
    assert (ship.given, len(provider.requests)) == (["Ship it."], 6)
