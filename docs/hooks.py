"""MkDocs hooks: the source tree for the API reference, and the pages that live at the root."""

import re
import shutil
import tomllib
from pathlib import Path
from typing import Any

import griffe
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import event_priority
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "build" / "api" / "rolegraph"
ROOT_PAGES = {"CHANGELOG.md": "changelog.md", "CONTRIBUTING.md": "contributing.md"}


@event_priority(100)
def on_config(config: MkDocsConfig) -> None:
    """Copy the source folders into one package, since griffe cannot follow an editable install."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    shutil.rmtree(SOURCE, ignore_errors=True)
    for folder in project["tool"]["setuptools"]["package-dir"].values():
        shutil.copytree(ROOT / folder, SOURCE / folder, ignore=shutil.ignore_patterns("*.pyc"))
        config.watch.append(str(ROOT / folder))
    (SOURCE / "__init__.py").touch()
    _make_modules_private(SOURCE / "graphs")


def on_files(files: Files, config: MkDocsConfig) -> None:
    """Add the changelog and the contributors' guide, with their links made relative to docs/."""
    for name, page in ROOT_PAGES.items():
        text = (ROOT / name).read_text("utf-8").replace("](docs/", "](")
        files.append(File.generated(config, page, content=text))


class HideInstanceAttributes(griffe.Extension):
    """Leave out what `__init__` merely stores. A documented attribute stays."""

    def on_class_members(self, *, cls: griffe.Class, **_: Any) -> None:
        if init := cls.members.get("__init__"):
            lines = range(init.lineno or 0, (init.endlineno or 0) + 1)
            for name, member in [*cls.members.items()]:
                if member.is_attribute and member.lineno in lines and not member.docstring:
                    cls.del_member(name)


def _make_modules_private(package: Path) -> None:
    """Rename `vote.py` to `_vote.py`, or griffe would show that module in place of `vote()`."""
    for file in [*package.glob("*.py")]:
        text = re.sub(r"(?m)^from \.(?!declarative)(?=\w)", "from ._", file.read_text("utf-8"))
        file.write_text(text, "utf-8")
        if file.stem != "__init__":
            file.rename(file.with_name(f"_{file.name}"))
