"""A section of a report that code has planned, and so knows the passages for."""

from collections.abc import Iterable

from typing_extensions import TypedDict

from ..extractive.summary import Span
from ..extractive.summary_requests import section_request


class PlannedSection(TypedDict):
    heading: str
    question: str
    spans: list[Span]


def planned_section(topic: str, heading: str, places: Iterable[tuple[str, int]]) -> PlannedSection:
    """Each place is a source, and the position of a passage among those that it is read as."""
    spans: list[Span] = []
    for source, at in places:
        if spans and (spans[-1]["source"], spans[-1]["end"]) == (source, at):
            spans[-1]["end"] = at + 1
        else:
            spans.append({"source": source, "start": at, "end": at + 1})
    return {"heading": heading, "question": section_request(topic, heading), "spans": spans}
