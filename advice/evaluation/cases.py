"""The user's cases: each a task, and the answer that is expected."""

import csv
import io
import json
import warnings
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from ...knowledge.loaders.plain_text import open_text
from ...knowledge.search.limits import DocumentLimit
from ...nodes.runtime.inputs import validate_input

_TASK, _EXPECTED = ("task", "question", "input"), ("expected", "answer")


def load_cases(
    given: str | PathLike[str] | Iterable[Mapping[str, Any]], *, expected: bool
) -> list[dict[str, Any]]:
    """Return `{input, expected}` for each case. All are checked before any is run."""
    is_file = isinstance(given, str | PathLike)
    rows = _rows_in(Path(given)) if is_file else dict(enumerate(given, 1))
    cases = []
    for number, row in rows.items():
        try:
            cases.append(_case(row, expected))
        except json.JSONDecodeError as error:
            raise ValueError(
                f"{given}, line {number} is not one JSON object: {error.msg}."
            ) from None
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"{f'{given}, line' if is_file else 'Case'} {number}: {error}"
            ) from None
    if not cases:
        raise ValueError("There are no cases.")
    return cases


def _rows_in(path: Path) -> dict[int, Any]:
    text = open_text(path).read()
    if path.suffix.lower() not in (".csv", ".tsv"):
        return {n: line for n, line in enumerate(text.split("\n"), 1) if line.strip()}
    # The header is the first line that names the task, since a title may stand above it.
    lines = text.split("\n")
    for skipped, line in enumerate(lines[:20]):
        headers = {
            mark: next(csv.reader([line], delimiter=mark, skipinitialspace=True), [])
            for mark in ",;\t|"
        }
        for mark, header in headers.items():
            if {name.strip().lower() for name in header} & set(_TASK):
                return _table(path, io.StringIO("\n".join(lines[skipped:])), mark, skipped)
    raise ValueError(f"{path} has no header with a column named {' or '.join(_TASK)}.")


def _table(path: Path, lines: Iterable[str], delimiter: str, skipped: int) -> dict[int, Any]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        header, rows = next(reader), {}
        for cells in reader:
            if any(map(str.strip, cells[len(header) :])):
                raise csv.Error(
                    f"it has more cells than the header. Quote any that hold {delimiter!r}"
                )
            if any(map(str.strip, cells)):
                rows[skipped + reader.line_num] = dict(
                    zip(header, map(str.strip, cells), strict=False)
                )
    except csv.Error as error:
        raise ValueError(f"{path}, line {skipped + reader.line_num}: {error}.") from None
    return rows


def _case(row: Any, needs_expected: bool) -> dict[str, Any]:
    row = json.loads(row) if isinstance(row, str) else row
    if not isinstance(row, Mapping):
        raise ValueError('A case is like {"task": ..., "expected": ...}.')
    fields = {str(name).strip().lower(): value for name, value in row.items()}
    task, expected = (
        next((fields[n] for n in names if n in fields), None) for names in (_TASK, _EXPECTED)
    )
    if needs_expected and expected in (None, "", []):
        raise ValueError(f"It has no {' or '.join(_EXPECTED)}.")
    input = {"task": task} | {
        key: fields[key] for key in ("vars", "items", "messages") if fields.get(key)
    }
    input |= _limit(fields)
    validate_input(input)
    return {"input": input, "expected": expected}


def _limit(fields: Mapping[str, Any]) -> dict[str, Any]:
    """An empty cell is no limit. An empty list may be meant either way, and is refused."""
    if "source" in fields and "sources" not in fields:
        # It is no error, since many data sets note under that name where a case came from.
        warnings.warn(
            "A case's `source` limits nothing. Name it `sources` if it should.", stacklevel=1
        )
    limit = DocumentLimit.of(*(_parsed(name, fields.get(name)) for name in DocumentLimit._fields))
    if limit.sources == []:
        raise ValueError("Its sources is empty. Name a document, or leave it out to search all.")
    return {name: value for name, value in limit._asdict().items() if value is not None}


def _parsed(name: str, cell: Any) -> Any:
    if not (isinstance(cell, str) and cell.startswith(("[", "{"))):
        return None if cell == "" else cell
    try:
        return json.loads(cell)
    except json.JSONDecodeError as error:
        raise ValueError(f"Its {name} is not valid JSON: {error.msg}.") from None
