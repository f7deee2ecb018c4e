"""Runs several teams and a single agent on the same cases."""

import time
import warnings
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextvars import copy_context
from os import PathLike
from pathlib import Path
from typing import Any

from ...knowledge.search.limits import narrowed_to
from ...nodes import Agent, Member, MemberLike, TeamGraph
from ...nodes.runtime.arguments import require_int
from ...runs.targets import as_team
from ...state import Context, Settings
from .cases import load_cases
from .comparison import SINGLE, Comparison
from .keys import Keys
from .saved_results import SavedResults
from .scoring import make_scorer

_SINGLE = Agent(
    SINGLE, 'Do the task. If you reason first, end with "Final answer:" and the answer alone.'
)
_ALL_AGAIN = (
    "The saved runs were made with other cases, settings, code or documents, or by an earlier "
    "release that is in no git clone here. They stay in the file, and every run is made again."
)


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
    judge = score if isinstance(score, Member | TeamGraph) else None
    keys = Keys(saved, graphs, judge, listed, settings)

    # The runs go case by case, so that every team meets the provider in the same state.
    runs = {(name, at): keys.of_run(name, at) for at in range(len(listed)) for name in graphs}
    if saved.holds_none_of(runs.values()):
        warnings.warn(_ALL_AGAIN, stacklevel=2)

    def score_of(result: Any, at: int) -> float:
        if result is None:
            return 0.0

        def scored() -> dict[str, float]:
            return {"score": scorer(result, listed[at])}

        # Only a judge's scores cost anything to make again.
        return (saved.get(keys.of_verdict(result, at), scored) if judge else scored())["score"]

    def attempt(name: str, at: int) -> dict[str, Any]:
        input = listed[at]["input"]
        with narrowed_to(input.get("sources"), input.get("where")):
            run = saved.get(runs[name, at], lambda: _run(graphs[name], input, context))
            return run | {"team": name, "case": at, "score": score_of(run["result"], at)}

    pool = ThreadPoolExecutor(max_runs)
    try:
        # The caller's context is copied, since any limit on documents is in it.
        attempts = [pool.submit(copy_context().run, attempt, name, at) for name, at in runs]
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
