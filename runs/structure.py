"""Describes a graph's members and nodes, since checkpoints fit only the graph that wrote them."""

from collections.abc import Iterator
from typing import Any

from ..nodes import Member, TeamGraph
from ..nodes.members.subgraph import NestedTeam


def describe_structure(graph: TeamGraph) -> list[str]:
    """Return a line for each nested graph. Instructions, models and caps are free to change."""
    return list(_lines(graph, graph.name or ""))


def difference(stored: list[str], current: list[str]) -> str | None:
    for before, now in zip([*stored, "nothing"], [*current, "nothing"], strict=False):
        if before != now:
            return f"It had {before}, and now has {now}"
    return None


def _lines(graph: TeamGraph, path: str) -> Iterator[str]:
    team = graph.builder
    yield f"{path} = {team.pattern}({', '.join(m.name for m in team.roster)}) {_nodes(graph)}"
    for member in team.roster:
        yield from _inside(member, f"{path}/{member.name}")


def _inside(member: Member, path: str) -> Iterator[str]:
    if isinstance(member, NestedTeam):
        yield from _lines(member.graph, path)
    elif member.subgraph is not None:
        yield f"{path} = graph {_nodes(member.subgraph)}"
    for tool in getattr(member, "tools", ()):
        yield from _inside(tool.member, f"{path}/{tool.name}")


def _nodes(graph: Any) -> str:
    return f"with nodes {', '.join(sorted(name for name in graph.nodes if name != '__start__'))}"
