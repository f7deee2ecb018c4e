"""Keep, resume, show and serve runs."""

from ..state.aliases import add_old_paths
from .manager import Runs
from .pages.run_page import RunView
from .workers.queue import Queue

__all__ = ["Queue", "RunView", "Runs"]

add_old_paths(__name__)
