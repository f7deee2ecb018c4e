"""Runs several teams and a single agent on the same cases."""

import time
import warnings
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from os import PathLike
from pathlib import Path
from typing import Any

from ...models.providers.specs import model_name
from ...nodes import Agent, Member, MemberLike, TeamGraph
from ...nodes.runtime.arguments import require_int
from ...runs.targets import as_team
from ...state import Context, Settings
from ...state.settings import BUDGET
from .cases import load_cases
from .comparison import SINGLE, Comparison
from .fingerprint import fingerprint
from .saved_results import SavedResults
from .scoring import make_scorer

_SINGLE = Agent(
    SINGLE, 'Do the task. If you reason first, end with "Final answer:" and the answer alone.'
)
_ALL_AGAIN = (
    "The saved runs were made with other cases, settings or code, or another version of rolegraph. "
    "They stay in the file, and every run is made again."
)
_DECIDING = ("model", *BUDGET, "call_timeout", "prices", "cache")


def compare(
    teams: Mapping[str, MemberLike],
    cases: Any,
    *,
    single: MemberLike | None = None,
    score: Any = "exact",
    context: Context = None,
    save: str | PathLike[str] | None = None,
    max_runs: int = 4,
    progress: bool = True,
    at_once: int | None = None,
) -> Comparison:
    """Score `{name: team}` against a `single` agent, on a list of cases or a .jsonl or .csv file.

    `score` is "exact", "contains", a function of the result and the expected answer, or a judge.
    With `save`, each run is added to that file, and a later call runs only what is missing from it.
    `max_runs` go at once, and `at_once` is another name for that.
    """
    from rich.console import Console
    from rich.progress import track

    if not isinstance(teams, Mapping) or not teams or SINGLE in teams:
        raise ValueError(f"teams is {{name: team}}, with at least one, and none named {SINGLE!r}.")
    graphs = {name: as_team(team) for name, team in {SINGLE: single or _SINGLE, **teams}.items()}
    listed = load_cases(cases, expected=isinstance(score, str))
    scorer, settings = make_scorer(score, context), Settings.resolve(Settings.given_in(context))
    for graph in graphs.values():
        for case in listed:
            graph.builder.check(settings, case["input"].get("vars") or {})
    max_runs = require_int("max_runs", max_runs if at_once is None else at_once, least=1)
    saved = SavedResults(Path(save) if save else None)
    setup = [
        model_name(settings.model or ""),
        *(settings.storable().get(name) for name in _DECIDING),
    ]
    fingerprints = {name: fingerprint(graph) for name, graph in graphs.items()}
    judge = fingerprint(score) if isinstance(score, Member | TeamGraph) else None

    # The runs go case by case, so that every team meets the provider in the same state.
    keys = {
        (name, at): [name, fingerprints[name], setup, at, case["input"]]
        for at, case in enumerate(listed)
        for name in graphs
    }
    if saved.holds_none_of(keys.values()):
        warnings.warn(_ALL_AGAIN, stacklevel=2)

    def attempt(name: str, at: int) -> dict[str, Any]:
        run = saved.get(keys[name, at], lambda: _run(graphs[name], listed[at]["input"], context))
        if run["result"] is None:
            return run | {"team": name, "case": at, "score": 0.0}

        def scored() -> dict[str, float]:
            return {"score": scorer(run["result"], listed[at])}

        # Only a judge's scores cost anything to make again.
        verdict = (
            saved.get([judge, setup, run["result"], listed[at]], scored) if judge else scored()
        )
        return run | {"team": name, "case": at, "score": verdict["score"]}

    pool = ThreadPoolExecutor(max_runs)
    try:
        attempts = [pool.submit(attempt, name, at) for name, at in keys]
        console = Console(stderr=True)
        for done in track(
            as_completed(attempts),
            "Comparing",
            len(attempts),
            console=console,
            transient=True,
            disable=not progress,
        ):
            done.result()
    finally:
        pool.shutdown(cancel_futures=True)
    return Comparison([done.result() for done in attempts])


def _run(graph: TeamGraph, input: Any, context: Any) -> dict[str, Any]:
    start = time.perf_counter()
    run = graph.copy({"checkpointer": None}).invoke(input, context=context)
    if run["status"] == "waiting":
        raise ValueError(f"{graph.name!r} waits for a person, so it cannot be compared.")
    return {key: run[key] for key in ("result", "status", "issues", "usage")} | {
        "seconds": time.perf_counter() - start
    }
