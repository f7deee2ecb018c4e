"""`rolegraph check`"""

import asyncio
import os
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .. import options
from ..checked_draft import say_checked_draft
from ..library import open_library
from ..result_file import check_before_paying, check_not_among
from ..settings import with_settings
from ..terminal import EXIT_CODES, harmless, say_json, warn

if TYPE_CHECKING:
    from ...knowledge import Library
    from ...knowledge.drafts.reading import Draft

_STANDARD_INPUT = "-"
_MOST_BYTES = 20_000_000


@with_settings(but=("escalate",), recording=True)
def check(
    context: Any,
    draft: Annotated[
        str, typer.Argument(metavar="DRAFT", help="The file to check, or - for standard input.")
    ],
    paths: options.Paths,
    file: Annotated[
        Path | None, typer.Option("--output", "-o", help="Also write it to this .html file.")
    ] = None,
    sources: options.Sources = None,
    entailment: options.Entailment = False,
    as_json: options.AsJson = False,
) -> None:
    """Check a text that cites nothing against your documents."""
    from ...graphs import fact_check
    from ...knowledge import LocalEntailment, limited_to
    from ...knowledge.drafts.checking import validate_draft

    path = None if draft == _STANDARD_INPUT else Path(draft).expanduser()
    name = path.name if path else "standard input"
    if file:
        _check_page(file, [*paths, *filter(None, [path])])
    read = _read(path, name)
    validate_draft(read.text)
    if read.warning:
        warn(f"Skipped part of {name}: {read.warning}")
    library = open_library(paths)
    with limited_to(_other_documents(library, path)):
        scorer = LocalEntailment() if entailment else None
        team = fact_check(library, sources=sources, entailment=scorer)
        # The run is async, so that Ctrl-C closes the requests in flight.
        output: Any = asyncio.run(team.ainvoke({"task": read.text}, context=context))
    output["locations"] = [*map(read.location_of, output.pop("offsets"))]
    if as_json:
        say_json(output)
    else:
        say_checked_draft(output, draft if path else name)
    if file and output["result"] is not None:
        _write_page(file, output, name)
    is_faulty = any(claim["verdict"] == "unsupported" for claim in output["claims"])
    status = "failed" if output["result"] is None else "partial" if is_faulty else "success"
    raise typer.Exit(EXIT_CODES[status])


def _check_page(file: Path, inputs: list[Path]) -> None:
    if file.suffix.lower() not in (".html", ".htm"):
        raise typer.BadParameter("Its name must end in .html.", param_hint="--output")
    check_before_paying(file, inputs)
    check_not_among(file, inputs)


def _read(path: Path | None, name: str) -> "Draft":
    from ...knowledge.drafts.reading import read_draft

    if path and path.is_dir():
        raise typer.BadParameter(f"{path} is a folder. The draft comes first.", param_hint="DRAFT")
    if path and not path.exists():
        raise FileNotFoundError(f"There is no file {path}.")
    if path and path.is_file():
        return read_draft(path, name)
    # The readers take files, and tell a Word file or a PDF by its contents.
    with TemporaryDirectory() as folder, path.open("rb") if path else sys.stdin.buffer as stream:
        (saved := Path(folder, "draft.md")).write_bytes(stream.read(_MOST_BYTES + 1))
        return read_draft(saved, name)


def _other_documents(library: "Library", draft: Path | None) -> list[str]:
    """List the documents without the draft, which may lie among them."""

    def is_draft(source: str) -> bool:
        with suppress(OSError):
            return draft is not None and os.path.samefile(source, draft)
        return False

    others = [one["source"] for one in library.catalog() if not is_draft(one["source"])]
    if not others:
        raise ValueError("There is no document to check against, other than the draft itself.")
    return others


def _write_page(file: Path, output: dict[str, Any], name: str) -> None:
    from ...knowledge.reports import answer_html

    file.write_bytes(harmless(answer_html(output, question=name)).encode(errors="replace"))
    warn(f"Wrote {file}.")
