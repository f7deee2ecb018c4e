"""Sorts the streamed pieces of tool calls into calls, however the server numbers them."""

import json
from dataclasses import dataclass


@dataclass
class StreamedCall:
    id: str | None
    name: str = ""
    arguments: str = ""

    @property
    def is_whole(self) -> bool:
        try:
            json.loads(self.arguments, strict=False)
        except (ValueError, RecursionError):
            return False
        return True


class StreamedCalls:
    """Some servers give every call the index 0, or no index, or no id."""

    def __init__(self) -> None:
        self.calls: list[StreamedCall] = []
        self._at_index: dict[object, int] = {}

    def add(self, index: object, id: str | None, name: str | None, arguments: str | None) -> int:
        """Add a piece to its call, and return that call's place."""
        place = self._at_index.get(index)
        if place is not None and id and self.calls[place].id not in (None, id):
            # With one index for all, calls that are sent side by side are known by their ids.
            same = (at for at, call in enumerate(self.calls) if call.id == id)
            place = next(same, None if name else place)
        if place is None or (name and self._is_over(self.calls[place], id, name, arguments)):
            place = len(self.calls)
            self.calls.append(StreamedCall(id or None))
        self._at_index[index] = place
        call = self.calls[place]
        call.id, call.name = call.id or id or None, call.name or name or ""
        call.arguments += arguments or ""
        return place

    @staticmethod
    def _is_over(call: StreamedCall, id: str | None, name: str, arguments: str | None) -> bool:
        """A piece with a name opens a new call, unless the server repeats the name in each."""
        if call.name and name != call.name:
            return True
        return bool(arguments or not id) and call.is_whole
