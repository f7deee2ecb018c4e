"""Finds how long a provider asks its caller to wait, wherever it says so."""

import re
import time
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime

from .refusals import Refusal

_SECONDS_IN = {"s": 1, "m": 60, "h": 3_600}
_AMOUNT = r"(\d+(?:\.\d+)?) ?(ms|milli\w*|s(?:ec\w*)?|m(?:in\w*)?|h(?:ours?)?)(?![a-z])"
_TOLD = re.compile(rf"(?:try again|retry) (?:in|after) ((?:{_AMOUNT})+)", re.IGNORECASE)
_EPOCH_SECONDS, _EPOCH_MILLISECONDS = 1e9, 1e12


def wait_asked(refusal: Refusal) -> float | None:
    """Return seconds. A wait that is given outright comes before the time that a limit resets."""
    headers = refusal.headers
    if (milliseconds := _seconds(headers.get("retry-after-ms"))) is not None:
        return milliseconds / 1_000
    given = [headers.get("retry-after"), *(detail.get("retryDelay") for detail in refusal.details)]
    given += [told[1]] if (told := _TOLD.search(refusal.message)) else []
    waits = [wait for wait in map(_seconds, given) if wait is not None]
    if waits:
        return waits[0]
    return _until_reset(refusal) if refusal.status == 429 else None


def _until_reset(refusal: Refusal) -> float | None:
    """Each limit has its own pair of headers. The one to wait for is the one that is used up."""
    metadata = refusal.body.get("metadata")
    # OpenRouter gives these headers in the body.
    relayed = metadata.get("headers") if isinstance(metadata, dict) else None
    headers = {**refusal.headers, **{k.lower(): str(v) for k, v in (relayed or {}).items()}}
    resets = {
        name: wait
        for name, value in headers.items()
        if "ratelimit" in name and "reset" in name and (wait := _seconds(value)) is not None
    }
    spent = [
        w for name, w in resets.items() if headers.get(name.replace("reset", "remaining")) == "0"
    ]
    return max(spent) if spent else min(filter(None, resets.values()), default=None)


def _seconds(given: object) -> float | None:
    """Read a number, a duration such as 6m0.5s, a Unix time or a date."""
    if not (text := str(given or "").strip()):
        return None
    if re.fullmatch(r"\d+(\.\d+)?", text):
        number = float(text)
        number /= 1_000 if number > _EPOCH_MILLISECONDS else 1
        return _from_now(number) if number > _EPOCH_SECONDS else number
    if re.fullmatch(f"(?:{_AMOUNT})+", text):
        parts = re.findall(_AMOUNT, text)
        return sum(float(n) * _seconds_in(unit) for n, unit in parts)
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError):
            return _from_now(parse(text).timestamp())
    return None


def _seconds_in(unit: str) -> float:
    return 0.001 if unit.startswith(("ms", "milli")) else _SECONDS_IN[unit[0]]


def _from_now(moment: float) -> float:
    return max(moment - time.time(), 0)
