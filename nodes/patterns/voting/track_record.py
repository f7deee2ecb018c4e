"""Voters' weights, learnt from how often each has been right."""

import json
import threading
from collections import Counter
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self

from .matching import vote_key

_FORMAT = 1


class TrackRecord:
    """Learns weights for a `vote`. Pass it as `weights`, and call `learn` with right answers."""

    def __init__(self) -> None:
        self._right: Counter[str] = Counter()
        self._asked: Counter[str] = Counter()
        self._lock = threading.Lock()

    def weight(self, voter: str) -> float:
        """Return the voter's smoothed odds of being right. A new voter has 1."""
        with self._lock:
            return (self._right[voter] + 1) / (self._asked[voter] - self._right[voter] + 1)

    @property
    def weights(self) -> dict[str, float]:
        return {voter: self.weight(voter) for voter in list(self._asked)}

    def learn(self, run: Mapping[str, Any], right_answer: Any) -> None:
        """Score the ballots in a vote's output. An abstention counts neither way."""
        if "ballots" not in run:
            raise ValueError("learn takes the output of a vote, which has its ballots.")
        right = vote_key(right_answer)
        with self._lock:
            for ballot in run["ballots"]:
                if ballot["result"] is not None:
                    self._asked[ballot["member"]] += 1
                    self._right[ballot["member"]] += vote_key(ballot["result"]) == right

    def save(self, path: str | PathLike[str]) -> None:
        with self._lock:
            text = json.dumps({"format": _FORMAT, "right": self._right, "asked": self._asked})
            # This goes through a second file, so that a kill cannot leave half a record.
            draft = Path(f"{Path(path)}.new")
            draft.write_text(text, "utf-8")
            draft.replace(path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        record = cls()
        try:
            saved = json.loads(Path(path).read_bytes())
            if saved["format"] > _FORMAT:
                raise ValueError("a later release wrote it")
            for voter, asked in saved["asked"].items():
                record._asked[voter], record._right[voter] = int(asked), int(saved["right"][voter])
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{path} is not a track record that can be read: {error}") from None
        return record
