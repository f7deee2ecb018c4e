"""Keep, resume, show and serve runs."""

from .kept import Runs
from .queue import Queue

__all__ = ["Queue", "Runs"]
