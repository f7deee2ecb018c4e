"""Keep, resume, show and serve runs."""

from ..nodes.runtime.cancelling import stream_apart
from ..state.aliases import add_old_paths
from .events import RunEvent
from .manager import Runs
from .pages.run_page import RunView
from .store.database import StoreError
from .store.errors import (
    RunBusy,
    RunCancelled,
    RunError,
    RunExists,
    RunNotFound,
    RunNotWaiting,
    TurnUnfinished,
)
from .uploads import add_upload
from .web import for_client, sse_response
from .workers.queue import Queue

__all__ = [
    "Queue",
    "RunBusy",
    "RunCancelled",
    "RunError",
    "RunEvent",
    "RunExists",
    "RunNotFound",
    "RunNotWaiting",
    "RunView",
    "Runs",
    "StoreError",
    "TurnUnfinished",
    "add_upload",
    "for_client",
    "sse_response",
    "stream_apart",
]

add_old_paths(__name__)
