from rolegraph.graphs import group_chat
from rolegraph.nodes import Agent

from members import broken, codes, members, says
from provider import prompt_of, refuses


def test_members_take_turns(call):
    b = says("b", "Beans.")
    run = call(group_chat(says("a", "Apples."), b, max_turns=3), "The task.")
    assert (run["status"], run["result"], members(run)) == ("success", "Apples.", list("aba"))
    assert all(part in b.given[0] for part in ("The task.", "a: Apples."))


def test_a_moderator_calls_on_speakers_and_ends_it(call):
    run = call(group_chat(says("a", "A."), says("b", "B."), moderator=says("m", "b", "b", "done")))
    assert (run["status"], [turn["member"] for turn in run["conversation"]]) == (
        "success",
        ["b", "b"],
    )


def test_a_moderator_who_never_ends_it():
    run = group_chat(says("a", "A."), moderator=says("m", "a"), max_turns=3).invoke({"task": "Go."})
    assert (run["status"], codes(run), len(run["conversation"])) == ("partial", ["round_cap"], 3)


def test_failures_do_not_end_the_chat_unless_all_fail():
    run = group_chat(says("a", "A."), broken(), max_turns=4).invoke({"task": "Go."})
    assert (run["status"], run["result"], len(run["trace"])) == ("partial", "A.", 4)
    run = group_chat(broken("a"), broken("b")).invoke({"task": "Go."})
    assert (run["status"], len(run["trace"])) == ("failed", 2)


def test_a_long_chat_stays_inside_the_window_and_keeps_the_task(provider, monkeypatch):
    monkeypatch.delenv("ROLEGRAPH_MODEL")
    too_long = refuses(400, "Too long.", code="context_length_exceeded")
    provider.script(lambda r: too_long if len(prompt_of(r)) > 4_000 else "word " * 100)
    function = says("f", "word " * 100)
    team = group_chat(Agent("a", "Talk.", model="small"), function, max_turns=120)
    run = team.invoke({"task": "The task."})
    assert run["status"] == "success"
    assert len(provider.requests) <= 63
    assert "The task." in prompt_of(provider.requests[-1])
    assert max(map(len, function.given)) < 25_000
