"""`rolegraph run` and `rolegraph draw`, as real processes."""

import json
import os
import pty
from xml.etree import ElementTree

import pytest

from command import rolegraph

TEAM = """
from rolegraph.graphs import map_reduce, parallel, pipeline
from rolegraph.nodes import Agent

print("Loading.")

def shout(text):
    print("Working.")
    return text.upper()

graph = pipeline(shout, parallel(str.split, len, name="inner"))
numbers = map_reduce(int)
writer = Agent("writer", "Be {{tone}}.")
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "team.py").write_text(TEAM)
    return tmp_path


def test_only_the_output_goes_to_standard_output(folder):
    done = rolegraph("run", "team:graph", "-", "--json", cwd=folder, input="a b")
    assert json.loads(done.stdout)["result"] == {"split": ["A", "B"], "len": 3}
    assert "inner/split" in done.stderr


def test_an_agent_with_vars(folder, provider):
    done = rolegraph("run", folder / "team.py:writer", "Go.", "--var", "tone=dry")
    assert (done.returncode, done.stdout) == (0, "Hello.\n")
    assert provider.requests[0]["messages"][0]["content"] == "Be dry."


def test_items_and_a_partial_result(folder):
    done = rolegraph("run", "team.py:numbers", "Go.", "--item", "1", "--item", "x", cwd=folder)
    assert (done.returncode, json.loads(done.stdout)) == (3, [1, None])
    assert "item 1" in done.stderr


@pytest.mark.parametrize(
    ("target", "code", "said"),
    [("team.py:other", 1, "graph, numbers, writer"), ("no.py:x", 1, "no.py"), ("team.py", 2, ":")],
)
def test_a_bad_target(folder, target, code, said):
    done = rolegraph("run", target, "Go.", cwd=folder)
    assert done.returncode == code
    assert said in done.stderr
    assert "Traceback" not in done.stderr


def test_drawing_shows_nested_graphs(folder):
    assert "subgraph inner" in rolegraph("draw", "team.py:graph", cwd=folder).stdout
    assert rolegraph("draw", "team.py:graph", "-o", "team.svg", cwd=folder).returncode == 0
    assert "split" in "".join(ElementTree.parse(folder / "team.svg").getroot().itertext())


ASKING = """
from rolegraph.graphs import review_loop
from rolegraph.nodes import Person

graph = review_loop(str.upper, Person("editor"))
"""


def test_a_person_is_asked_at_a_terminal(tmp_path):
    (tmp_path / "asking.py").write_text(ASKING)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"yes\n")
    done = rolegraph("run", "asking.py:graph", "hello", stdin=terminal, cwd=tmp_path)
    os.close(keyboard)
    os.close(terminal)
    assert (done.returncode, done.stdout) == (0, "HELLO\n")
    assert "For editor" in done.stderr


def test_with_nobody_there_it_exits_with_4(tmp_path):
    (tmp_path / "asking.py").write_text(ASKING)
    done = rolegraph("run", "asking.py:graph", "hello", "--json", cwd=tmp_path)
    [pause] = json.loads(done.stdout)["__interrupt__"]
    assert (done.returncode, pause["value"]["input"]) == (4, "HELLO")


FAULTY = """
from rolegraph.nodes import BEGIN, FINISH, Team

graph = Team("mine").add_edge(BEGIN, FINISH).build(lambda state: state["missing"])
"""


def test_a_bug_in_the_users_code_is_told_with_its_line(folder):
    (folder / "faulty.py").write_text(FAULTY)
    done = rolegraph("run", "faulty.py:graph", "Go.", "--id", "job", cwd=folder)
    assert (done.returncode, len(done.stderr.strip().splitlines())) == (1, 2)
    assert "KeyError: 'missing' (faulty.py, line 4)\nThe run is kept as 'job'" in done.stderr
    assert "Traceback" in rolegraph("resume", "job", ROLEGRAPH_DEBUG="1").stderr

    (folder / "faulty.py").write_text("from rolegraph.graphs import vote\ngraph = vote()")
    done = rolegraph("draw", "faulty.py:graph", cwd=folder)
    assert "at least one member. (faulty.py, line 2)" in done.stderr


SUBTITLES = """
from rolegraph.graphs import research
from rolegraph.knowledge import Library, read_plain_text

graph = research(Library("films", readers={".srt": lambda p: read_plain_text(p).split("|")[1]}))
"""


def test_a_graph_with_its_own_reader_shows_sources_and_skipped_files(tmp_path):
    (tmp_path / "films").mkdir()
    (tmp_path / "films" / "good.srt").write_text("1|The rocket launches on Tuesday.", "utf-16")
    (tmp_path / "films" / "bad.srt").write_text("No bar.")
    (tmp_path / "films.py").write_text(SUBTITLES)
    done = rolegraph("run", "films.py:graph", "When does the rocket launch?", cwd=tmp_path)
    assert done.stdout == "The rocket launches on Tuesday. [1]\n"
    assert "bad.srt: reader failed: IndexError" in done.stderr
    assert "[1] films/good.srt, line 1" in done.stderr
