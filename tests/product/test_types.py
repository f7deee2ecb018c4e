"""A type checker finds the mistakes in a user's program, and nothing else."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from rolegraph.state import Settings, SettingsDict

from command import BIN, ROOT

PROGRAM = Path(__file__).with_name("typed") / "program.py"


def test_pyright_finds_each_planted_mistake_and_no_other(tmp_path):
    # Type checkers cannot follow an editable install, so they get the layout of a wheel.
    for marker in ROOT.glob("*/py.typed"):
        shutil.copytree(marker.parent, tmp_path / "rolegraph" / marker.parent.name)
    shutil.copy(PROGRAM, tmp_path)
    command = [BIN / "pyright", "--outputjson", "--pythonpath", sys.executable, PROGRAM.name]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    found = json.loads(done.stdout)["generalDiagnostics"]
    lines = PROGRAM.read_text("utf-8").splitlines()
    flagged = {lines[mistake["range"]["start"]["line"]] for mistake in found}
    assert flagged == {line for line in lines if line.endswith("  # wrong")}


def test_the_settings_as_a_dict_have_the_keys_of_the_class():
    assert SettingsDict.__annotations__.keys() == Settings.model_fields.keys()
