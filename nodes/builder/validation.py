"""Catches the common mistakes in a new pattern, and says how to correct each."""

import warnings
from collections.abc import Collection, Mapping
from typing import Any

from langgraph.channels import DeltaChannel
from langgraph.graph import END, START, StateGraph

from ..runtime.blueprint import BEGIN, FINISH

_ISSUE_KEYS = {"code", "member", "message"}


def find_dead_ends(graph: StateGraph[Any, Any, Any, Any], pattern: str) -> list[str]:
    """Return the nodes where a run could stop short of `FINISH`. Warn if no edges lead there."""
    # Each edge is the set of nodes that must all have run, and the set that can follow.
    ways = [({source}, {target}) for source, target in graph.edges]
    ways += [({*sources}, {target}) for sources, target in graph.waiting_edges]
    for source, branches in graph.branches.items():
        ways += [
            ({source}, {*(b.ends.values() if b.ends else graph.nodes)}) for b in branches.values()
        ]
    ways += [({name}, {*spec.ends}) for name, spec in graph.nodes.items() if spec.ends]
    if not any(BEGIN in sources for sources, _ in ways):
        warnings.warn(
            f"Nothing follows BEGIN in {pattern}. Start there, not at START.", stacklevel=3
        )
    reached, unseen = {START}, [START]
    onward: dict[str, list[tuple[set[str], set[str]]]] = {}
    for sources, targets in ways:
        for source in sources:
            onward.setdefault(source, []).append((sources, targets))
    while unseen:
        for sources, targets in onward.get(unseen.pop(), ()):
            if sources <= reached:
                unseen += targets - reached
                reached |= targets
    loose = [
        name
        for name in graph.nodes
        if name in reached
        and name != FINISH
        and (
            not any(sources <= reached for sources, _ in onward.get(name, ()))
            or any(END in targets for _, targets in onward[name])
        )
    ]
    if FINISH not in reached:
        unreached = [name for name in graph.nodes if name not in reached and name != FINISH]
        causes = [f"No edge leads on from {', '.join(loose)}."] if loose else []
        causes += [f"Nothing leads to {', '.join(unreached)}."] if unreached else []
        # This is only a warning, since a node can also go to FINISH with a `Command`.
        warnings.warn(" ".join([f"No edges of {pattern} reach FINISH.", *causes]), stacklevel=3)
    return loose


def validate_update(update: Any, node: str, channels: Mapping[str, Any]) -> Any:
    for key, value in update.items() if isinstance(update, dict) else ():
        if key not in channels:
            said = f"The node {node!r} gave {key!r}, which is dropped: the state has no such key."
            warnings.warn(said, stacklevel=1)
        elif isinstance(value, dict | str) and isinstance(channels[key], DeltaChannel):
            raise TypeError(f"The node {node!r} must give {key!r} a list of the entries to add.")
    return {} if update is None else update


def validate_ending(ending: Any, pattern: str, keys: Collection[str]) -> dict[str, Any]:
    if not (isinstance(ending, Mapping) and {"result", "issues"} <= ending.keys()):
        raise TypeError(f'The conclude of {pattern} must give {{"result": ..., "issues": [...]}}.')
    issues = list(ending["issues"])
    if not all(isinstance(found, Mapping) and found.keys() >= _ISSUE_KEYS for found in issues):
        raise TypeError(
            f"Make each issue of {pattern} with rolegraph.state.issue(code, member, message)."
        )
    if unknown := [key for key in ending if key not in keys]:
        warnings.warn(
            f"The output of {pattern} leaves out {unknown[0]!r}. Add that key to a subclass of "
            "TeamOutput, and give the class to Team as output=.",
            stacklevel=1,
        )
    return {**ending, "issues": issues}
