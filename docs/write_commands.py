"""Writes the manual's page of commands from their own help: `make commands`."""

from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from typer.main import get_command

from rolegraph.cli import app
from rolegraph.cli.settings import FLAGS

_OPENING = """\
# Commands

This page lists every `rolegraph` command. `make commands` generates it from their `--help`.

Results go to standard output, and progress and warnings to standard error. An error takes a
line or two, and names the last line of your own code that it passed through. Set
`ROLEGRAPH_DEBUG=1` to see the traceback.

| Exit code | Meaning |
| --- | --- |
| 0 | `success` |
| 1 | `failed`, or an error |
| 2 | Wrong usage |
| 3 | `partial` |
| 4 | Waiting for a person |
| 130 | Stopped by Ctrl-C |
"""


def page() -> str:
    group: Any = get_command(app)
    settings = [param for param in group.commands["run"].params if param.name in FLAGS]
    parts = [_OPENING, "## Settings\n", "These flags give a run's [settings](settings.md).\n"]
    parts.append(_table(settings))
    for name, command in _commands(group):
        arguments = [p.metavar for p in command.params if p.param_type_name == "argument"]
        arguments += [_usage(p) for p in command.params if p.required and p.opts[0].startswith("-")]
        parts += [f"## {name}\n", f"`{' '.join(['rolegraph', name, *arguments])}`\n"]
        parts.append(f"{command.help}{_settings_of(command)}\n")
        if own := [param for param in command.params if param.name not in FLAGS]:
            parts.append(_table(own))
    return "\n".join(parts)


def _commands(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in getattr(group, "commands", {}).items():
        yield prefix + name, command
        yield from _commands(command, f"{prefix}{name} ")


def _settings_of(command: Any) -> str:
    flags = [f"`{param.opts[0]}`" for param in command.params if param.name in FLAGS]
    if len(flags) == len(FLAGS):
        return " It takes all the [settings](#settings)."
    return f" Its [settings](#settings): {', '.join(flags)}." if flags else ""


def _usage(flag: Any) -> str:
    return f"{flag.opts[0]} {flag.name.upper()}"


def _table(params: list[Any]) -> str:
    return "".join(["| Argument | Meaning |\n| --- | --- |\n", *map(_row, params)])


def _row(param: Any) -> str:
    is_flag = param.param_type_name == "option"
    names = [*param.opts, *param.secondary_opts] if is_flag else [param.metavar]
    value = f" {param.metavar}" if is_flag and param.metavar else ""
    kind = param.type_descriptor.annotation
    choices = ", ".join(f"`{c}`" for c in get_args(kind)) if get_origin(kind) is Literal else ""
    default = f"By default `{param.default}`." if param.default not in (None, False) else ""
    meaning = " ".join(filter(None, [param.help, choices and f"One of {choices}.", default]))
    return f"| {', '.join(f'`{name}{value}`' for name in names)} | {meaning} |\n"


if __name__ == "__main__":
    print(page(), end="")
