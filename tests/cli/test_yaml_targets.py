"""Every command takes a YAML file, and `rolegraph new` writes a project that runs."""

import json
import re
import shlex
import subprocess
import sys

import pytest
import yaml
from jsonschema import Draft7Validator

from rolegraph.graphs import pipeline
from rolegraph.nodes import RemoteAgent
from rolegraph.runs import Runs

from command import ROOT, Command, rolegraph
from provider import cooperative

SUMS = ROOT / "examples" / "sums"
APPROVED = """
agents: {writer: "Write for {{reader}}."}
team: {review_loop: {writer: writer, reviewer: {person: manager}}}
"""


def test_a_run_pauses_and_resumes_from_another_folder(provider, tmp_path):
    (tmp_path / "团队.YML").write_text(APPROVED)
    words = ["团队.YML", "A memo.", "--var", "reader=staff", "--id", "memo"]
    assert rolegraph("run", *words, cwd=tmp_path).returncode == 4
    done = rolegraph("resume", "memo", "--answer", "yes", cwd=ROOT)
    assert (done.returncode, done.stdout, len(provider.requests)) == (0, "Hello.\n", 1)


@pytest.mark.parametrize("as_target", [str, lambda path: path], ids=["text", "path"])
def test_runs_start_and_resume_a_file(provider, tmp_path, as_target):
    (file := tmp_path / "team.yaml").write_text(APPROVED)
    paused = Runs().start(as_target(file), {"task": "A memo.", "vars": {"reader": "staff"}})
    assert paused["status"] == "waiting"
    assert Runs().resume(paused["run_id"], "yes")["result"] == "Hello."


@pytest.mark.parametrize("words", [["draw"], ["estimate", "Add 2 and 2.", "--model", "gpt-5-mini"]])
def test_draw_and_estimate_say_the_same_as_for_python(words):
    command, *rest = words
    said = [rolegraph(command, f"{SUMS}.{kind}:reviewed", *rest) for kind in ("yaml", "py")]
    assert (said[0].returncode, said[0].stdout) == (0, said[1].stdout)


def test_compare_reuses_the_runs_of_the_same_teams_in_python(provider):
    provider.script(cooperative)

    def rows(kind):
        teams = [f"{SUMS}.{kind}:voted", "--single", f"{SUMS}.{kind}:solver"]
        done = rolegraph("compare", f"{SUMS}.jsonl", *teams, "--json")
        return json.loads(done.stdout)["rows"], len(provider.requests)

    assert rows("py") == rows("yaml")


def test_a_file_is_served():
    with Command("serve", ROOT / "examples/handbook_research.yaml", "--port", "0") as server:
        url = re.search(r"A2A at (\S+)", server.stderr.readline())[1]
        run = pipeline(RemoteAgent("far", url)).invoke({"task": "What is the refund policy?"})
    assert "7 days" in run["result"]


def test_a_mistake_is_one_line(tmp_path):
    (tmp_path / "team.yaml").write_text("agents: {writer: Write.}\nteam: writr")
    done = rolegraph("run", "team.yaml", "Go.", cwd=tmp_path)
    said = "Error: team.yaml, line 2: 'writr' is not declared. Did you mean writer?\n"
    assert (done.returncode, done.stdout, done.stderr) == (1, "", said)


@pytest.fixture
def project(tmp_path):
    assert rolegraph("new", "我的 shop", cwd=tmp_path).returncode == 0
    return tmp_path / "我的 shop"


def test_a_new_projects_test_passes_with_no_key(project):
    command = [sys.executable, "-m", "pytest", "-q", "-W", "error::UserWarning"]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True, check=False)
    assert "2 passed" in done.stdout, done.stdout


def test_the_commands_in_a_new_projects_readme_run(project, provider, monkeypatch):
    provider.script(cooperative)
    monkeypatch.delenv("ROLEGRAPH_MODEL")
    commands = re.findall(r"^rolegraph (.*)", (project / "README.md").read_text("utf-8"), re.M)
    assert len(commands) == 4
    for command in commands:
        done = rolegraph(*shlex.split(command), cwd=project)
        assert done.returncode == 0, (command, done.stderr)


def test_a_new_project_has_the_schema_that_its_file_names(project):
    text = (project / "team.yaml").read_text("utf-8")
    schema = (project / re.match(r"# yaml-language-server: \$schema=(.*)", text)[1]).read_text()
    assert schema == rolegraph("new", "--schema").stdout
    Draft7Validator(json.loads(schema)).validate(yaml.safe_load(text))


def test_new_writes_nothing_where_one_of_its_files_exists(tmp_path):
    (folder := tmp_path / "shop").mkdir()
    (folder / "tools.py").write_text("mine")
    done = rolegraph("new", folder)
    assert (done.returncode, "already has tools.py" in done.stderr) == (1, True)
    assert {file.name: file.read_text() for file in folder.iterdir()} == {"tools.py": "mine"}
