"""Pictures of a graph, drawn on this machine."""

import re
from collections import Counter
from typing import Any

from langchain_core.runnables.graph import Graph


class DrawableGraph(Graph):
    """LangChain refuses to draw two nested graphs of one name, so those are told apart by place."""

    def draw_mermaid(self, **options: Any) -> str:  # pyright: ignore[reportIncompatibleMethodOverride]
        places = {tuple(id.split(":")) for id in self.nodes}
        boxes = {place[:depth] for place in places for depth in range(1, len(place))}
        uses = Counter(place[-1] for place in boxes | {p for p in places if len(p) == 1})

        def renamed(id: str) -> str:
            *around, name = id.split(":")
            titles = [
                " in ".join(around[depth::-1]) if uses[box] > 1 else box
                for depth, box in enumerate(around)
            ]
            return ":".join([*titles, name])

        nodes = {renamed(id): node.copy(id=renamed(id)) for id, node in self.nodes.items()}
        edges = [e.copy(source=renamed(e.source), target=renamed(e.target)) for e in self.edges]
        return Graph(nodes, edges).draw_mermaid(**options)


def to_mermaid(graph: Any, *, nested: bool = True) -> str:
    # Labels in HTML need a browser to show, and most viewers of an SVG file are not one.
    plain = {"config": {"htmlLabels": False, "flowchart": {"htmlLabels": False}}}
    mermaid = graph.get_graph(xray=nested).draw_mermaid(frontmatter_config=plain)
    return re.sub(r"<p>__(\w+)__</p>", r"\1", mermaid)


def render_svg(mermaid: str) -> str:
    import mermaidx

    svg = mermaidx.render(mermaid).svg()
    # It comes with no size of its own, and would be stretched to fill whatever shows it.
    size = re.search(r'viewBox="\S+ \S+ (\S+) ([^"]+)"', svg)
    return svg.replace('width="100%"', f'width="{size[1]}" height="{size[2]}"', 1) if size else svg
