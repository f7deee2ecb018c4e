"""Shows a chat's turns. At a terminal, citations are links and the draft shows as it is written."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from rich.console import Console, Group
from rich.live import Live
from rich.spinner import Spinner
from rich.style import Style
from rich.text import Text

from ...knowledge.text.citations import find_citations
from ...runs import RunEvent
from ..output import closest_passages, place_of, who_vouched
from ..terminal import harmless, usage_line, warn, warn_of_issues

_DOING = {
    "planner": "Planning",
    "retriever": "Searching",
    "writer": "Writing",
    "reviewer": "Checking",
    "reviser": "Revising",
}
_LINES_OF_DRAFT = 8


class Display:
    def __init__(self) -> None:
        self._out = Console(soft_wrap=True, highlight=False)
        self._err = Console(stderr=True, highlight=False)

    @contextmanager
    def turn(self) -> Iterator["Turn"]:
        turn = Turn(self._err)
        with Live(
            console=self._err, get_renderable=turn.progress, transient=True, redirect_stdout=False
        ):
            yield turn
        if turn.output:
            self._answer(turn.output)

    def passage(self, output: Mapping[str, Any], number: str) -> None:
        evidence = output["evidence"]
        if not (number.isdecimal() and 1 <= int(number) <= len(evidence)):
            raise ValueError(f"Give a citation's number. The answer has {len(evidence)} passages.")
        passage = evidence[int(number) - 1]
        self._out.print(
            _source_line(int(number), passage), Text(harmless(passage["text"])), sep="\n"
        )

    def wrote(self, file: Path) -> None:
        link = Style(link=file.absolute().as_uri())
        self._err.print(Text.assemble("Wrote ", (harmless(str(file)), link), "."), soft_wrap=True)

    def _answer(self, output: Mapping[str, Any]) -> None:
        evidence = output["evidence"]
        if output["result"] is not None:
            self._out.print(_with_links(output["result"], evidence), end="\n\n")
            for number in sorted({n for claim in output["claims"] for n in claim["cites"]}):
                if 0 < number <= len(evidence):
                    self._out.print(Text("  ") + _source_line(number, evidence[number - 1]))
        elif evidence:
            self._out.print(_with_links(closest_passages(evidence), evidence))
        warn_of_issues(output)
        if output["usage"]["calls"]:
            vouched = f"{who_vouched(output['claims'])} " if output["claims"] else ""
            warn(f"{vouched}{usage_line(output['usage'])}")


class Turn:
    """What is known of the question that is being answered."""

    def __init__(self, console: Console) -> None:
        self.draft = _Draft()
        self.output: Mapping[str, Any] | None = None
        self._console = console
        self._said = ""
        self._spinner = Spinner("dots")

    def show(self, event: RunEvent) -> None:
        if event["event"] == "output":
            self.output = event["output"]
        elif event["event"] == "step" and event["data"]["rolegraph"] == "started":
            doing = _DOING.get(event["data"]["member"], _DOING["retriever"])
            if doing != self._said and not self._console.is_terminal:
                warn(f"{doing}…")
            self._said = doing

    def progress(self) -> Group:
        if not self._console.is_terminal:
            return Group()
        self._spinner.update(text=f"{self._said or 'Starting'}…")
        if not self.draft.text:
            return Group(self._spinner)
        lines = Text(harmless(self.draft.text), "dim").wrap(self._console, self._console.width)
        return Group(self._spinner, Text("Draft, not yet checked:"), *lines[-_LINES_OF_DRAFT:])


class _Draft(BaseCallbackHandler):
    """The writer's latest text. The run's own stream holds that back until it has been checked."""

    run_inline = True

    def __init__(self) -> None:
        self.text = ""
        self._request: UUID | None = None

    def on_chat_model_start(self, *_: Any, run_id: UUID, metadata: Any = None, **__: Any) -> None:
        if (metadata or {}).get("member") in ("writer", "reviser"):
            self._request, self.text = run_id, ""

    def on_llm_new_token(self, token: Any, *, run_id: UUID, **_: Any) -> None:
        if run_id == self._request and isinstance(token, str):
            self.text += token


def _with_links(answer: str, evidence: list[Any]) -> Text:
    text = Text(harmless(answer))
    for citation in find_citations(text.plain):
        numbers = [*re.finditer(r"\d+", citation[0])]
        for number in (one for one in numbers if 0 < int(one[0]) <= len(evidence)):
            start, end = number.span() if len(numbers) > 1 else (0, len(citation[0]))
            style = _link_to(evidence[int(number[0]) - 1])
            text.stylize(style, citation.start() + start, citation.start() + end)
    return text


def _source_line(number: int, passage: Mapping[str, Any]) -> Text:
    return Text.assemble(f"[{number}] ", (harmless(place_of(passage)), _link_to(passage)))


def _link_to(passage: Mapping[str, Any]) -> Style:
    """A URI is percent-encoded, so a file's name cannot end the terminal's escape sequence."""
    page = passage.get("metadata", {}).get("page")
    file = Path(passage["source"]).absolute()
    fragment = f"#page={int(page)}" if page and file.suffix.lower() == ".pdf" else ""
    return Style(link=file.as_uri() + fragment, underline=True)
