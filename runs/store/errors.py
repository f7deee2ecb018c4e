"""Why a request about a stored run is refused. A web handler gives each its own status."""


class RunError(ValueError):
    """A request does not fit the state of the run `run_id`. Nothing was changed."""

    def __init__(self, message: str, run_id: str | None = None) -> None:
        super().__init__(message)
        self.run_id = run_id


class RunNotFound(RunError):
    """There is no such run, or it belongs to another owner."""


class RunExists(RunError):
    """The id that was chosen for a new run is taken."""


class RunBusy(RunError):
    """The run, or another turn of its thread, is going. It may help to try again later."""


class RunNotWaiting(RunError):
    """An answer came for a question that is not open, such as a second approval."""


class RunCancelled(RunError):
    """The run was cancelled, and cannot go on."""


class TurnUnfinished(RunError):
    """The thread's last turn, `run_id`, is stopped or waiting. Resume it or cancel it first."""
