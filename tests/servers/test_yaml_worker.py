import backends
from command import ROOT, rolegraph

TEAM = ROOT / "examples" / "handbook_research.yaml"


def test_a_worker_runs_a_team_from_its_file(monkeypatch):
    with backends.postgres() as store, backends.temporal() as address:
        monkeypatch.setenv("ROLEGRAPH_STORE", store)
        monkeypatch.setenv("TEMPORAL_ADDRESS", address)
        with backends.worker(TEAM):
            done = rolegraph("submit", TEAM, "What is the refund policy?", "--wait")
            shown = rolegraph("show", done.stdout.split()[0])
    assert (done.returncode, "7 days" in shown.stdout) == (0, True), done.stderr
