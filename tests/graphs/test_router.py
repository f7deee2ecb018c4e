import pytest

from rolegraph.graphs import router
from rolegraph.nodes import Agent, Refusal

from members import broken, codes, members, says
from provider import prompt_of


def desk(**options):
    return router(says("billing", "Paid."), says("technical", "Restart."), **options)


def test_only_the_chosen_member_runs(call):
    run = call(desk(choose=says("choose", "technical")))
    assert (run["result"], run["route"]) == ("Restart.", "technical")
    assert members(run) == ["choose", "technical"]


def test_an_agent_chooses_from_descriptions_and_is_corrected_once(provider):
    provider.script({"member": "sales"}, {"member": "billing"}, "Paid.")
    billing = Agent("billing", "Secret rules.", description="Invoices.")
    assert router(billing, says("other", "No.")).invoke({"task": "Go."})["result"] == "Paid."
    assert "billing: Invoices." in prompt_of(provider.requests[0])
    assert "one of: billing, other, none" in prompt_of(provider.requests[1])


@pytest.mark.parametrize("choice", ["none", "gardening", None])
def test_what_fits_nobody_goes_to_the_fallback(choice):
    run = desk(choose=says("choose", choice), fallback=says("spare", "Sorry.")).invoke(
        {"task": "?"}
    )
    assert (run["status"], run["result"], run["route"]) == ("success", "Sorry.", "spare")


def test_with_no_fallback_it_fails():
    assert codes(desk(choose=says("choose", "none")).invoke({"task": "?"})) == ["out_of_scope"]
    assert codes(desk(choose=says("choose", "gardening")).invoke({"task": "?"})) == ["bad_output"]


def test_the_fallback_also_covers_a_broken_chooser_and_a_member_who_declines():
    run = desk(choose=broken(), fallback=says("spare", "Sorry.")).invoke({"task": "?"})
    assert (run["status"], run["result"]) == ("partial", "Sorry.")
    declines = says("a", Refusal("out_of_scope", "Not mine."))
    run = router(declines, choose=says("c", "a"), fallback=says("b", "Mine.")).invoke({"task": "?"})
    assert (run["status"], run["result"]) == ("success", "Mine.")
