"""Reads a team's finished runs from the store, without making or changing a store."""

from os import PathLike
from typing import Any, NamedTuple

from ...nodes import TeamGraph
from ...runs import Runs
from ...state import Step, has_code

Store = Runs | str | PathLike[str] | None


class PastRun(NamedTuple):
    input: dict[str, Any]
    trace: list[Step]


def past_runs(team: TeamGraph, store: Store) -> list[PastRun]:
    """Return the latest whole runs of a team with the same members, if there is a store."""
    if store is not None and not isinstance(store, Runs):
        store = Runs(store)  # This raises for an argument that cannot name a store.
    try:
        runs = (store or Runs()).finished(team)
    except Exception:
        # An estimate does not need the store, so no fault in reaching or reading it stops one.
        return []
    return [
        PastRun(run["input"], run["output"]["trace"])
        for run in runs
        if not has_code(run["output"]["issues"], "budget", "timeout")
    ]
