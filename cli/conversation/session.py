"""A chat at the terminal. Each question is a stored run, and a turn of one thread."""

import asyncio
import sys
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from pathlib import Path
from shlex import quote
from typing import Any

import typer

from ...knowledge.reports import answer_html
from ...knowledge.text.follow_ups import standalone
from ...models import ModelError
from ...runs import RunEvent, RunNotFound, Runs
from ...runs.store.catalogue import new_id
from ...state import Settings, text_of
from ..execution import load
from ..terminal import harmless, warn
from .display import Display

_NO_MODEL = """\
No model is set, so answers are quotations. They cannot calculate, compare, translate or reword,
and a follow-up can only change a year, a name or a topic, or add words. --model does the rest."""
_HELP = """\
/source N    Show the passage that [N] cites
/page FILE   Write the last answer as a page, with its evidence
/new         Start a new conversation
/quit        Leave. So does Ctrl-D, and Ctrl-C gives up one question"""
_FAREWELLS = ("/quit", "/exit", "quit", "exit")
_UNFINISHED = ("stopped", "waiting")


class ChatSession:
    def __init__(
        self, runs: Runs, target: dict[str, Any], thread: str | None, context: dict[str, Any]
    ) -> None:
        self._runs = runs
        self._context = context
        self._has_model = bool(Settings.resolve(context).model)
        self._thread = new_id() if thread is None else thread
        self._turns = {turn["id"]: turn for turn in runs.turns(self._thread)}
        self._team = load(target)
        self._display = Display()
        self._loop = asyncio.Runner()

    def talk(self) -> None:
        if sys.stdin.isatty():
            with suppress(ImportError):  # Windows has none, and edits lines by itself.
                import readline  # noqa: F401
        warn("Ask a question, or type /help." + ("" if self._has_model else f"\n{_NO_MODEL}"))
        try:
            with self._loop:
                self._take_up_thread()
                while (line := _read_line()) is not None and line not in _FAREWELLS:
                    self._obey(line)
        except ModelError as error:
            warn(f"Error: {error}")
            raise typer.Exit(1) from None
        finally:
            if self._runs.turns(self._thread, last=1):
                warn(f"\nTo go on later, add: --thread {quote(self._thread)}")

    def _take_up_thread(self) -> None:
        if not self._turns:
            return
        *_, last = self._turns.values()
        count = f"{len(self._turns)} question{'s' * (len(self._turns) > 1)}"
        warn(f"This conversation has {count}. The last was: {_question_of(last)}")
        if last["status"] in _UNFINISHED:
            warn("It was not answered, so that comes first.")
            options: Any = {"team": self._team, "context": self._context}
            self._follow(
                last["id"],
                lambda config: self._runs.astream_resume(last["id"], **options, **config),
            )

    def _obey(self, line: str) -> None:
        command, _, argument = line.partition(" ")
        try:
            if command == "/source":
                self._display.passage(self._last_answer()["output"], argument.strip("[] "))
            elif command == "/page":
                self._write_page(argument.strip())
            elif command == "/new":
                self._thread, self._turns = new_id(), {}
                warn("This is a new conversation.")
            elif command.startswith("/") and command[1:].isalpha():
                warn(_HELP)
            elif line:
                self._ask(line)
        except (OSError, ValueError) as error:
            last = self._runs.turns(self._thread, last=1)
            if last and last[0]["status"] in _UNFINISHED:
                raise
            warn(f"Error: {error}")

    def _ask(self, question: str) -> None:
        for library in self._team.builder.libraries:
            library.refresh()
        earlier = [_question_of(turn) for turn in self._answered()]
        if not self._has_model and (meant := standalone(question, earlier)) != question:
            warn(f"Taken as: {meant}")
        id = new_id()
        options: Any = {"id": id, "thread": self._thread, "context": self._context}
        self._follow(
            id,
            lambda config: self._runs.astream(self._team, {"task": question}, **options, **config),
        )

    def _follow(self, id: str, start: Callable[[Any], AsyncGenerator[RunEvent]]) -> None:
        async def show() -> None:
            with self._display.turn() as turn:
                async with aclosing(start({"config": {"callbacks": [turn.draft]}})) as events:
                    async for event in events:
                        turn.show(event)

        try:
            # In an event loop, Ctrl-C closes the requests in flight and does not wait for them.
            self._loop.run(show())
        except KeyboardInterrupt:
            with suppress(RunNotFound):
                self._runs.cancel(id)
            warn("\nThat question was given up.")
        self._turns |= {turn["id"]: turn for turn in self._runs.turns(self._thread, last=1)}

    def _answered(self) -> list[dict[str, Any]]:
        return [turn for turn in self._turns.values() if turn["output"]]

    def _last_answer(self) -> dict[str, Any]:
        if not (answered := self._answered()):
            raise ValueError("No question has been answered yet.")
        return answered[-1]

    def _write_page(self, name: str) -> None:
        turn, file = self._last_answer(), Path(name).expanduser()
        if file.suffix.lower() not in (".html", ".htm"):
            raise ValueError("Give a name that ends in .html, as in /page answer.html.")
        if file.exists():
            raise ValueError(f"{file} exists already. Give another name.")
        file.write_text(harmless(answer_html(turn["output"], question=_question_of(turn))), "utf-8")
        self._display.wrote(file)


def _question_of(turn: dict[str, Any]) -> str:
    return text_of(turn["input"]["task"])


def _read_line() -> str | None:
    try:
        return input("\n> " if sys.stdin.isatty() else "").strip().removeprefix("\ufeff")
    except (EOFError, KeyboardInterrupt):
        return None
