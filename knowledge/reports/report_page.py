"""Render a cited output as one HTML page that needs no script and no network."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

MAX_PICTURES = 40


def answer_html(
    output: Mapping[str, Any],
    *,
    question: str | None = None,
    max_pictures: int = MAX_PICTURES,
    file_links: bool = True,
    folder: str | PathLike[str] = ".",
) -> str:
    """Return an answer, a report or a checked draft as a self-contained HTML page.

    Each sentence shows how it was checked. A citation opens its passage with the supporting words
    or cells highlighted, and a calculation shows where each of its inputs came from.

    Args:
        output: The output of `research` or `report`, or any other with `evidence` and `claims`.
        question: The page's title. A report has its own.
        max_pictures: The most PDF pages to show as pictures. Each adds about 70 KB.
        file_links: Link to the cited files, by their full paths on this machine.
        folder: The working folder of the run, from which relative `source`s start.

    Raises:
        TypeError: An argument has the wrong type.
        ValueError: The output has no `evidence` or no `claims`.
    """
    from .page import Files, render_page

    if not isinstance(output, Mapping):
        raise TypeError(f"answer_html takes a run's output, not {type(output).__name__}.")
    if not isinstance(question, str | None):
        raise TypeError(f"question must be a string, not {type(question).__name__}.")
    if not isinstance(max_pictures, int) or max_pictures < 0:
        raise ValueError(f"max_pictures must be a whole number from 0 up, not {max_pictures!r}.")
    if not has_citations(output):
        raise ValueError(
            "answer_html takes an output whose evidence is a list of {source, text} and whose "
            "claims are a list of {claim, cites, verdict}, as research and report give them."
        )
    return render_page(output, question or "", Files(Path(folder), max_pictures, file_links))


def report_html(report: Mapping[str, Any]) -> str:
    """Return a report as the page that `answer_html` makes of it.

    Args:
        report: The output of a `report` graph.

    Raises:
        ValueError: The output has no sections, as when the run failed.
    """
    if not report.get("sections"):
        raise ValueError("report_html takes the output of a report that did not fail.")
    return answer_html(report)


def has_citations(output: Mapping[str, Any]) -> bool:
    """A user's own team may keep something else under these two names."""
    needed = {"evidence": {"source", "text"}, "claims": {"claim", "cites", "verdict"}}
    return all(
        isinstance(listed := output.get(name), list | tuple)
        and all(isinstance(one, Mapping) and one.keys() >= keys for one in listed)
        for name, keys in needed.items()
    )
