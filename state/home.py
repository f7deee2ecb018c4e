"""Where indexes, models and runs are kept."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home_folder() -> Path:
    """Return `ROLEGRAPH_HOME`, or the platform's folder for user data. It may not exist yet."""
    if chosen := os.environ.get("ROLEGRAPH_HOME"):
        return Path(chosen).expanduser().absolute()
    return user_data_path("rolegraph", appauthor=False)
