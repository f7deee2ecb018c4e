"""A graph's nodes and edges as plain data, kept with a run so that it can be drawn later."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from ...nodes import BEGIN, FINISH, TeamGraph
from ...nodes.members.subgraph import NestedTeam

Wiring = dict[str, Any]
"""It has `nodes`, each with a `member` and `inner` wiring, and `edges`: `[from, to, is_choice]`."""


def describe_wiring(graph: TeamGraph) -> Wiring:
    """Read the wiring from the builder, since `get_graph` takes as long as a small run."""
    team = graph.builder
    nodes: dict[str, Any] = {}
    for name, spec in team.nodes.items():
        member = getattr(spec.runnable, "member", None)
        inner = describe_wiring(member.graph) if isinstance(member, NestedTeam) else None
        nodes[name] = {"member": member and member.name, "inner": inner}
    edges = [[a, b, False] for a, b in sorted(team.edges) if a in nodes and b in nodes]
    for source, branches in team.branches.items():
        ends = (end for branch in branches.values() for end in (branch.ends or {}).values())
        edges += [[source, end, True] for end in dict.fromkeys(ends) if end in nodes]
    return {"nodes": nodes, "edges": edges, "depth": len(team.path)}


def mermaid_with_path(wiring: Wiring, trace: Sequence[Mapping[str, Any]], depth: int) -> str:
    """Draw the graph with the members that ran coloured. `depth` is the length of its path."""
    lines = [
        "graph TD",
        "classDef idle fill:#fff,stroke:#bbb,color:#888",
        "classDef ran fill:#d8ecd9,stroke:#2e7d32",
        "classDef failed fill:#fbdcdc,stroke:#c62828",
    ]
    _draw(wiring, trace, depth, count(), lines)
    return "\n".join(lines)


def _draw(
    wiring: Wiring,
    steps: Sequence[Mapping[str, Any]],
    depth: int,
    numbers: Iterator[int],
    lines: list[str],
    title: str = BEGIN,
) -> tuple[str, str]:
    """Return the ids of the first and last nodes. The first shows the title, clear of any edge."""
    ends: dict[str, tuple[str, str]] = {}
    for name, node in wiring["nodes"].items():
        id = f"n{next(numbers)}"
        if node["inner"]:
            inside = [step for step in steps if step["path"][depth : depth + 1] == [node["member"]]]
            lines.append(f'subgraph {id}[" "]')
            ends[name] = _draw(node["inner"], inside, depth + 1, numbers, lines, node["member"])
            lines.append("end")
            continue
        own = [s for s in steps if len(s["path"]) == depth and s["member"] == node["member"]]
        own = [s for s in own if s.get("node") == name or s.get("node") not in wiring["nodes"]]
        look = "failed" if any(s["status"] == "failed" for s in own) else "ran" if own else "idle"
        times = f" ×{len(own)}" if len(own) > 1 else ""
        lines.append(f'{id}("{_label(title if name == BEGIN else name)}{times}"):::{look}')
        ends[name] = (id, id)
    lines += [
        f"{ends[a][1]} {'-.->' if choice else '-->'} {ends[b][0]}"
        for a, b, choice in wiring["edges"]
    ]
    return ends[BEGIN][0], ends[FINISH][1]


def _label(name: str) -> str:
    return "".join(c if c.isalnum() or c in " _-." else " " for c in name)
