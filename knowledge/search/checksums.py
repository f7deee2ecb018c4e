"""Detect damage to the files of a stored index, so that it is rebuilt."""

import json
import zlib
from functools import partial, reduce
from pathlib import Path


def _stored_checksums(folder: Path) -> dict[str, int]:
    file = folder / "checksums.json"
    return dict(json.loads(file.read_bytes())) if file.exists() else {}


def _segment_ids(folder: Path) -> tuple[str, ...]:
    segments = json.loads((folder / "passages" / "meta.json").read_bytes())["segments"]
    return tuple(segment["segment_id"].replace("-", "") for segment in segments)


def _checksum(file: Path) -> int:
    with file.open("rb") as stream:
        blocks = iter(partial(stream.read, 1 << 20), b"")
        return reduce(lambda so_far, block: zlib.crc32(block, so_far), blocks, 0)


def matches_checksums(folder: Path) -> bool:
    """tantivy reads a segment only as it searches, and would fail at every search of a bad one."""
    in_use = _segment_ids(folder)
    stored = _stored_checksums(folder).items()
    return all(
        _checksum(folder / "passages" / n) == sum for n, sum in stored if n.startswith(in_use)
    )


def record_checksums(folder: Path) -> None:
    """Segment files never change, so only new ones are read. Deletion lists come and go."""
    in_use, stored = _segment_ids(folder), _stored_checksums(folder)
    files = [f for f in (folder / "passages").iterdir() if f.name.startswith(in_use)]
    sums = {f.name: stored.get(f.name) or _checksum(f) for f in files if f.suffix != ".del"}
    if sums != stored:
        (folder / "checksums.new").write_text(json.dumps(sums))
        (folder / "checksums.new").replace(folder / "checksums.json")
