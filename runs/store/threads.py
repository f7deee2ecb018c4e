"""Threads: runs that take turns on one LangGraph thread, and so remember each other."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from . import catalogue
from .database import Database
from .errors import RunBusy, TurnUnfinished


@dataclass(frozen=True)
class Thread:
    name: str
    owner: str | None

    def __post_init__(self) -> None:
        catalogue.require_name("thread", self.name)
        if self.owner is not None:
            catalogue.require_name("owner", self.owner)

    @classmethod
    def of(cls, run: Mapping[str, Any]) -> Self | None:
        return cls(run["thread"], run["owner"]) if run["thread"] else None

    @property
    def key(self) -> str:
        """LangGraph's `thread_id`. No other owner's thread has it, and no run's id has a slash."""
        parts = (self.owner or "", self.name)
        return "/".join(part.replace("%", "%25").replace("/", "%2F") for part in parts)

    def turns(self, database: Database, last: int | None = None) -> list[dict[str, Any]]:
        return catalogue.turns(database, self.name, self.owner, last)

    def last_turn(self, database: Database) -> dict[str, Any] | None:
        return next(iter(self.turns(database, last=1)), None)

    def claim(self, database: Database) -> None:
        if not database.claim(self.key):
            last = self.last_turn(database)
            said = f"The thread {self.name!r} has a turn that is still going."
            raise RunBusy(said, last["id"] if last else None)

    def next_turn(self, database: Database) -> dict[str, Any]:
        """Claim the thread, and return the fields that place a new run at its end."""
        self.claim(database)
        last = self.last_turn(database)
        if last and last["status"] not in catalogue.ENDED:
            # LangGraph would drop the unfinished turn without a word.
            state = "stopped" if last["status"] == "running" else last["status"]
            raise TurnUnfinished(
                f"The last turn of the thread {self.name!r}, the run {last['id']!r}, is {state}. "
                "Resume it or cancel it first.",
                last["id"],
            )
        return {
            "thread": self.name,
            "ordinal": last["ordinal"] + 1 if last else 1,
            "earlier_checkpoint": _latest_checkpoint(database, self.key),
        }

    def remove(self, database: Database) -> list[str]:
        ids = [turn["id"] for turn in self.turns(database)]
        # The rows go last, so that a removal that is cut short can be made again.
        database.saver.delete_thread(self.key)
        for id in ids:
            catalogue.remove_row(database, id)
        database.discard_claim(self.key)
        return ids


def checkpoint_key(run: Mapping[str, Any]) -> str:
    """Return the `thread_id` under which a run's checkpoints and its journal are stored."""
    return thread.key if (thread := Thread.of(run)) else run["id"]


def has_checkpoints(database: Database, run: Mapping[str, Any]) -> bool:
    """Check whether the run has any of its own, beside those of the turns before it."""
    latest = _latest_checkpoint(database, checkpoint_key(run))
    return latest not in (None, run["earlier_checkpoint"])


def is_superseded(database: Database, run: Mapping[str, Any]) -> bool:
    last = thread.last_turn(database) if (thread := Thread.of(run)) else None
    return last is not None and last["id"] != run["id"]


def _latest_checkpoint(database: Database, key: str) -> str | None:
    saved = database.saver.get_tuple({"configurable": {"thread_id": key, "checkpoint_ns": ""}})
    return saved.checkpoint["id"] if saved else None
