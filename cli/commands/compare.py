"""`rolegraph compare`"""

import sys
from contextlib import redirect_stdout
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

import typer

from .. import options
from ..settings import with_settings
from ..terminal import say, say_json, warn


@with_settings(but=("escalate", "cache"))
def compare(
    context: Any,
    cases: Annotated[
        Path, typer.Argument(metavar="CASES", help="A .jsonl or .csv file of task and expected.")
    ],
    targets: Annotated[list[str], typer.Argument(metavar="TARGET...", help="The teams.")],
    single: Annotated[
        str | None, typer.Option(metavar="TARGET", help="Your own single agent.")
    ] = None,
    score: Annotated[
        str, typer.Option(help="exact, contains, or the TARGET of a function or judge.")
    ] = "exact",
    chart: Annotated[
        Path | None, typer.Option(help="An .svg file, for quality against cost.")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Run again what was run before.")] = False,
    max_runs: Annotated[
        int, typer.Option("--max-runs", "--at-once", min=1, help="Runs at once.")
    ] = 4,
    as_json: options.AsJson = False,
) -> None:
    """Score teams against a single agent on your own cases. A budget is for each run."""
    from ... import advice
    from ...runs.targets import lookup
    from ...state.home import home_folder

    def found(target: str) -> Any:
        return lookup(target, Path.cwd())

    saved = (
        home_folder() / "comparisons" / f"{sha256(bytes(cases.resolve())).hexdigest()[:16]}.jsonl"
    )
    if fresh:
        saved.unlink(missing_ok=True)
    elif saved.exists() and saved.stat().st_size:
        warn("Using the saved runs of teams that have not changed. --fresh runs all again.")
    names = [target.rpartition(":")[2] for target in targets]
    distinct = len({*names, "single"}) > len(names)
    with redirect_stdout(sys.stderr):
        comparison = advice.compare(
            dict(zip(names if distinct else targets, map(found, targets), strict=True)),
            cases,
            single=found(single) if single else None,
            score=found(score) if options.is_target(score) else score,
            context=context,
            save=saved,
            max_runs=max_runs,
        )
    if as_json:
        say_json({"rows": comparison.rows, "runs": comparison.runs})
    else:
        say(str(comparison))
    if chart:
        chart.write_text(comparison.svg(), "utf-8")
