"""Count the cores that this process may really use."""

import os
from contextlib import suppress
from math import ceil
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """A container sees all of its host's cores, but its quota may allow far fewer."""
    affinity = getattr(os, "sched_getaffinity", None)
    counts = [len(affinity(0)) if affinity else os.cpu_count() or 1]
    for files in _quota_files():
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join(file.read_text() for file in files).split())
            if quota > 0:
                counts.append(ceil(quota / period))
    return min(counts)


def _quota_files() -> list[list[Path]]:
    """List the files that hold a quota and its period, in both versions of Linux's cgroups."""
    own = Path()
    with suppress(OSError):
        own = Path(Path("/proc/self/cgroup").read_text().partition("0::/")[2].strip())
    first_version = [_CGROUPS / "cpu" / f"cpu.cfs_{name}_us" for name in ("quota", "period")]
    return [first_version, *([_CGROUPS / group / "cpu.max"] for group in (own, *own.parents))]
