"""A run as one HTML page that needs no script and no network."""

from base64 import b64encode
from collections.abc import Mapping
from html import escape
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

from ...knowledge.text.languages import detect_language
from ...nodes.runtime.drawing import render_svg
from ...state import as_text
from ...state.content import printable, text_of
from ..targets import as_team
from . import outcome, summaries
from .markup import duration, fold, money, section, verbatim
from .timeline import Timeline
from .wiring import Wiring, describe_wiring, mermaid_with_path
from .words import Words

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_LONG_TITLE, _LONGEST_TITLE = 120, 300


class RunView:
    """A run's outcome, then its steps, drafts, votes, spending and graph. A notebook shows it.

    Args:
        output: What the run returned.
        team: The graph that ran, to be drawn.
        title: The heading, unless there is a task.
        task: The run's task, which the output does not hold.
        id: The name of a stored run, for the command that resumes it.
        folder: Where the run was started, if its documents' paths are relative to that.
    """

    def __init__(
        self,
        output: Mapping[str, Any],
        team: Any = None,
        *,
        title: str = "Run",
        task: Any = "",
        id: str | None = None,
        folder: str | PathLike[str] = ".",
    ) -> None:
        self._output, self._title, self._task = output, title, text_of(task or "")
        self._id = id or output.get("run_id")
        self._folder = Path(folder)
        self._wiring: Wiring | None = (
            team if isinstance(team, dict | None) else describe_wiring(as_team(team))
        )

    def html(self) -> str:
        output, trace = self._output, self._output["trace"]
        told = f"{self._task or self._title}\n{as_text(output['result'] or '')}"
        say = Words(detect_language(told))
        timeline = Timeline(output, say)
        label = " ".join(filter(None, [say(self._title), self._id if self._task else None]))
        task = " ".join(self._task.split())
        heading = (task if len(task) <= _LONGEST_TITLE else f"{task[:_LONG_TITLE]}…") or label
        body = [
            self._header(label, heading, timeline.seconds, say),
            self._outcome(say),
            section(say("What happened"), timeline.html()),
            section(say("Drafts"), summaries.drafts(trace, say)),
            section(say("Votes"), summaries.votes(trace, say)),
            section(say("Spending"), summaries.spending(trace, output["usage"], say)),
            section(say("Graph"), self._picture(say)),
        ]
        sheets = [files("rolegraph.knowledge.reports.page") / "page.css"]
        sheets.append(Path(__file__).with_suffix(".css"))
        style = "".join(sheet.read_text("utf-8") for sheet in sheets)
        return printable(
            f'<!doctype html>\n<html lang="{say.language}"><head><meta charset="utf-8">'
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{escape(heading)}</title><style>{style}</style></head>\n"
            f'<body><main class="run">{"".join(body)}</main></body></html>\n'
        )

    def _repr_html_(self) -> str:
        frame = 'sandbox="allow-popups allow-popups-to-escape-sandbox"'
        style = "width:100%;height:720px;border:0"
        return (
            f'<iframe {frame} title="{escape(self._title)}" style="{style}" '
            f'srcdoc="{escape(self.html())}"></iframe>'
        )

    def _header(self, label: str, heading: str, seconds: float, say: Words) -> str:
        output, usage = self._output, self._output["usage"]
        status = escape(output["status"])
        facts = {
            "Status": f'<span class="status is-{status}">{say(status)}</span>',
            "Open issues": f"{len(output['issues']):,}",
            "Steps": f"{len(output['trace']):,}",
            "Time": duration(seconds),
            "Model calls": f"{usage['calls']:,}",
            "Cost": money(usage["cost"], say),
        }
        listed = "".join(f"<div><dt>{say(k)}</dt><dd>{v}</dd></div>" for k, v in facts.items())
        kicker = f'<p class="run-name">{escape(label)}</p>' if self._task else ""
        size = ' class="long"' if len(heading) > _LONG_TITLE else ""
        is_cut = len(self._task) > _LONGEST_TITLE
        whole = fold(say("The whole task"), verbatim(self._task)) if is_cut else ""
        return (
            f'<header>{kicker}<h1 dir="auto"{size}>{escape(heading)}</h1>{whole}'
            f'<dl class="facts">{listed}</dl></header>'
        )

    def _outcome(self, say: Words) -> str:
        output = self._output
        if outcome.is_cited(output):
            return section(say("Result"), outcome.cited_answer(output, self._task, self._folder))
        return (
            outcome.result(output, say)
            + outcome.issues(output, say)
            + outcome.next_move(output, self._id, say)
        )

    def _picture(self, say: Words) -> str:
        if not self._wiring:
            return ""
        trace = self._output["trace"]
        svg = render_svg(mermaid_with_path(self._wiring, trace, self._wiring["depth"]))
        # The picture is embedded as an image, in which no script can run.
        encoded = b64encode(svg.encode()).decode()
        picture = f'<img alt="{say("The graph")}" src="data:image/svg+xml;base64,{encoded}">'
        return f'<div class="drawing">{fold(say("Show the drawing"), picture)}</div>'
