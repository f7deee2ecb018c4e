"""`rolegraph cache` and `rolegraph cache prune`"""

from typing import Annotated, Any

import typer

from .. import options
from ..errors import plain_errors
from ..terminal import say, say_json, warn

cache = typer.Typer(rich_markup_mode=None)
_OTHER_CACHES = {
    "embeddings": "Sets of embeddings, within the indexes",
    "replies": "Cached replies",
    "models": "Downloaded models",
}


@cache.callback(invoke_without_command=True)
@plain_errors()
def show(context: typer.Context, as_json: options.AsJson = False) -> None:
    """Show the indexes and other caches, and their sizes."""
    if context.invoked_subcommand:
        if as_json:
            raise typer.BadParameter("Put it after the word prune.", param_hint="--json")
        return
    from rich.filesize import decimal

    from ..caches import describe_caches

    caches = describe_caches()
    if as_json:
        say_json(caches)
        return
    say(f"In {caches['home']}\n\nIndexes: {len(caches['indexes'])}")
    for index in caches["indexes"]:
        used = index["last_used"][:16].replace("T", " ")
        documents = f"{index['documents']:>6,} document{' ' if index['documents'] == 1 else 's'}"
        about = f"{index['state']:<8} {documents} {decimal(index['bytes']):>10}  used {used} UTC"
        say(f"  {about}  {', '.join(index['paths'])}")
    for kind, label in _OTHER_CACHES.items():
        say(f"{label}: {caches[kind]['count']:,} ({decimal(caches[kind]['bytes'])})")


@cache.command()
@plain_errors()
def prune(
    older_than: Annotated[
        float | None,
        typer.Option(min=0, metavar="DAYS", help="Also indexes and replies unused for that long."),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Every index, cached reply and downloaded model.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Remove indexes that are outdated or whose paths are gone. Stored runs are never touched."""
    if everything and older_than is not None:
        raise typer.BadParameter("Give it or --all, not both.", param_hint="--older-than")
    from rich.filesize import decimal

    from ..caches import find_prunable

    report: dict[str, list[dict[str, Any]]] = {"removed": [], "kept": []}
    for found in find_prunable(older_than, everything):
        about = {"kind": found.kind, "folder": str(found.folder), "bytes": found.bytes}
        try:
            is_free = found.is_free() if dry_run else found.remove()
            obstacle = "" if is_free else "it is being written"
        except OSError as error:
            obstacle = str(error)
        if obstacle:
            report["kept"].append(about | {"reason": obstacle})
            warn(f"Kept {found.name}: {obstacle}.")
            continue
        report["removed"].append(about)
        if not as_json:
            say(f"{'Would remove' if dry_run else 'Removed'} {found.name} ({decimal(found.bytes)})")
    if as_json:
        say_json(report)
    elif not any(report.values()):
        say("There is nothing to remove.")
