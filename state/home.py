"""Where indexes, models and runs are kept."""

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def home_path() -> Path:
    """Return `ROLEGRAPH_HOME`, or the platform's folder for user data. It may not exist yet."""
    if chosen := os.environ.get("ROLEGRAPH_HOME"):
        return Path(chosen).expanduser().absolute()
    return user_data_path("rolegraph", appauthor=False)


def home_folder() -> Path:
    """Return that folder to write in. It is made here, to be private whatever comes first."""
    folder = home_path()
    with suppress(OSError):  # Whoever writes there reports this, and says what was being written.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
