"""The manual's examples run. `mkdocs build --strict` checks the links inside docs/."""

import re
import runpy
import shlex
import sys

import pytest

from command import ROOT, rolegraph
from provider import cooperative

ROOT_PAGES = sorted(ROOT.glob("*.md"))
PAGES = [*ROOT_PAGES, *sorted(ROOT.glob("docs/**/*.md"))]
QUOTED = "You ask within 7 days of purchase. [1]"


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def examples_in(page, language="python"):
    block = rf"^```{language}\n(.*?)^```"
    return re.findall(block, page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def save_if_named(example, folder):
    if named := re.match(r"# (\w+\.py)\n", example):
        (folder / named[1]).write_text(example, "utf-8")


@pytest.mark.parametrize("page", [*filter(examples_in, PAGES)], ids=name_of)
def test_the_examples_on_a_page_run(page, provider, monkeypatch, tmp_path):
    provider.script(cooperative)
    monkeypatch.delenv("ROLEGRAPH_MODEL")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "team", raising=False)
    names = {"__name__": "manual"}
    for example in examples_in(page):
        save_if_named(example, tmp_path)
        exec(compile(example, name_of(page), "exec"), names)
        assert names.get("run", {}).get("status") != "failed", names["run"]["issues"]
    for name in [name for name in names if name.startswith("test_")]:
        names[name]()


def test_the_commands_in_the_tutorial_run(provider, monkeypatch, tmp_path):
    page = ROOT / "docs/tutorial/getting-started.md"
    provider.script(
        lambda request: cooperative(request) if "response_format" in request else QUOTED
    )
    monkeypatch.delenv("ROLEGRAPH_MODEL")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for example in examples_in(page):
        save_if_named(example, tmp_path)
    commands = re.findall(r"^rolegraph ([a-z]+ .*)", "".join(examples_in(page, "sh")), re.MULTILINE)
    assert len(commands) > 5
    for command in commands:
        done = rolegraph(*shlex.split(command), cwd=tmp_path)
        assert done.returncode == 0, (command, done.stderr)


def test_the_page_of_commands_is_current():
    written = runpy.run_path(ROOT / "docs" / "write_commands.py")["page"]()
    assert written == (ROOT / "docs/reference/commands.md").read_text("utf-8"), "Run: make commands"


@pytest.mark.parametrize("page", ROOT_PAGES, ids=name_of)
def test_the_links_on_a_page_at_the_root_lead_somewhere(page):
    for file, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([\w-]*)\)", page.read_text("utf-8")
    ):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
