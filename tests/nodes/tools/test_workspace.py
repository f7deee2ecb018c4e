import pytest

from rolegraph.graphs import pipeline
from rolegraph.models import ScriptedModel
from rolegraph.nodes import Agent, Workspace


def use(workspace, tool, **arguments):
    model = ScriptedModel([ScriptedModel.calls(tool, **arguments), lambda r: r.messages[-1].text])
    return Agent("a", "Work.", tools=[workspace], model=model).invoke({"task": "Go."})["result"]


def test_agents_pass_a_path(tmp_path):
    shared = Workspace(tmp_path / "work")
    model = ScriptedModel(
        {
            "writer": [
                ScriptedModel.calls("write_file", path="a/笔记.md", text="内容"),
                "a/笔记.md",
            ],
            "reader": [
                ScriptedModel.calls("read_file", path="a/笔记.md"),
                lambda r: r.messages[-1].text,
            ],
        }
    )
    team = pipeline(*(Agent(name, "Work.", tools=[shared]) for name in ("writer", "reader")))
    assert team.invoke({"task": "Go."}, context={"model": model})["result"] == "内容"
    assert use(shared, "list_files", folder="a") == '["a/笔记.md"]'


@pytest.mark.parametrize(
    "path",
    [
        "../secret",
        "{outside}/secret",
        "link",
        "door/secret",
        "a/../../secret",
        "..\\secret",
        "loose",
    ],
)
def test_nothing_gets_out(tmp_path, path):
    (tmp_path / "secret").write_text("Secret.")
    shared = Workspace(tmp_path / "work")
    (shared.folder / "link").symlink_to(tmp_path / "secret")
    (shared.folder / "door").symlink_to(tmp_path)
    (shared.folder / "loose").symlink_to(tmp_path / "new")
    path = path.format(outside=tmp_path)
    assert "outside the workspace" in use(shared, "read_file", path=path)
    assert "outside the workspace" in use(shared, "write_file", path=path, text="Changed.")
    assert "outside the workspace" in use(shared, "list_files", folder=path)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["secret", "work"]
    assert (tmp_path / "secret").read_text() == "Secret."


def test_a_long_file_is_read_in_pages_whatever_its_encoding(tmp_path):
    (tmp_path / "long.txt").write_text("word " * 4_000 + "The end.", "utf-16")
    shared = Workspace(tmp_path, read_only=True)
    assert use(shared, "read_file", path="long.txt").endswith("Read from offset 20000.]")
    assert use(shared, "read_file", path="long.txt", offset=20_000) == "The end."
    assert "no tool 'write_file'" in use(shared, "write_file", path="new", text="")
