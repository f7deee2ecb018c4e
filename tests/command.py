"""Runs the `rolegraph` command as a user would."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent


def rolegraph(*words, cwd=None, input="", **environment):
    return subprocess.run(
        [BIN / "rolegraph", *map(str, words)],
        capture_output=True,
        encoding="utf-8",
        input=input,
        cwd=cwd,
        env=os.environ | environment,
        timeout=120,
    )
