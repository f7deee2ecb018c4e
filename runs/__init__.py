"""Keep, resume, show and serve runs."""

from .kept import Runs
from .queue import Queue
from .run_page import RunView

__all__ = ["Queue", "RunView", "Runs"]
