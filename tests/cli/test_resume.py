"""Runs from the command line survive, as real processes."""

import json
import signal

import pytest

from command import ROOT, rolegraph
from crashing import TEAMS, begin, check_kill_and_resume
from provider import calls, refuses, tool_replies


@pytest.mark.parametrize("member", ["first", "left", "after", "last"])
def test_a_killed_run_resumes_and_repeats_no_finished_call(provider, member):
    check_kill_and_resume(provider, member)


def test_a_run_that_is_going_is_not_resumed_and_ctrl_c_stops_it_with_its_budget_kept(provider):
    with begin(provider, "join", "--max-calls", "6", "--model", "chosen") as process:
        assert "still going" in rolegraph("resume", "job").stderr
        assert "running" in rolegraph("runs").stdout
        process.send_signal(signal.SIGINT)
        assert "rolegraph resume job" in process.finish().stderr
    run = json.loads(rolegraph("resume", "job", "--json").stdout)
    assert (run["issues"][0]["code"], run["usage"]["calls"]) == ("budget", 6)
    assert {request["model"] for request in provider.requests} == {"chosen"}


def test_after_a_model_error_from_another_folder_and_with_no_key_stored(provider, tmp_path):
    provider.script({"queries": ["refund"]}, refuses(402, f"No credit for {provider.key}."))
    done = rolegraph(
        "ask", "What is the refund policy?", "examples/handbook", "--id", "q", cwd=ROOT
    )
    assert done.returncode == 1
    assert "rolegraph resume q" in done.stderr
    assert "No credit" in rolegraph("show", "q").stdout

    provider.script("You ask within 7 days of purchase. [1]", {"approved": True})
    done = rolegraph("resume", "q", cwd=tmp_path)
    assert (done.returncode, len(provider.requests)) == (0, 4)
    assert "refunds.md" in done.stdout
    stored = b"".join(
        file.read_bytes() for file in (tmp_path / "home").glob("runs.sqlite*") if file.is_file()
    )
    assert b"7 days" in stored
    assert provider.key.encode() not in stored


def test_a_run_waits_for_a_person_unless_its_graph_has_changed(provider, tmp_path):
    team = tmp_path / "team.py"
    team.write_text(TEAMS.read_text())
    assert rolegraph("run", f"{team}:signed", "Go.", "--id", "memo").returncode == 4
    team.write_text(TEAMS.read_text().replace('"editor"', '"manager"'))
    done = rolegraph("resume", "memo", "--answer", "yes")
    assert done.returncode == 1
    assert "now has pipeline/review_loop_1 = review_loop(writer, manager)" in done.stderr

    team.write_text(TEAMS.read_text())
    done = rolegraph("resume", "memo", "--answer", "yes")
    assert (done.returncode, done.stdout, len(provider.requests)) == (0, "Hello.\n", 2)
    shown = rolegraph("show", "memo").stdout
    assert all(part in shown for part in ("success", "editor", "Hello.", "2 model calls"))
    assert "Deleted 1." in rolegraph("runs", "--prune", "0").stderr


def test_a_tool_that_is_unsafe_to_repeat_is_not_repeated_after_a_kill(provider, tmp_path):
    payments = {"PAYMENTS": str(tmp_path / "payments")}
    provider.script(calls(("pay", {})), "I will check.")
    done = rolegraph(
        "run", f"{TEAMS}:clerk", "Go.", "--id", "job", DIE_WHILE_PAYING="1", **payments
    )
    assert done.returncode == -signal.SIGKILL
    assert rolegraph("resume", "job", **payments).returncode == 0
    assert (tmp_path / "payments").read_text() == "paid\n"
    assert "may have been carried out" in tool_replies(provider.requests[-1])[0]


def test_a_killed_run_shows_its_steps_and_what_the_lost_request_costs_it(provider):
    with begin(provider, "join", "--max-total-tokens", "4000") as process:
        process.kill()
    shown = rolegraph("show", "job")
    assert [line.split()[0] for line in shown.stdout.splitlines()[3:4]] == ["first"]
    assert "1 request in flight when it stopped counts against the budget" in shown.stderr
    assert rolegraph("resume", "job", "--max-total-tokens", "9000").returncode == 0
    assert "has ended" in rolegraph("resume", "job", "--max-calls", "99").stderr
