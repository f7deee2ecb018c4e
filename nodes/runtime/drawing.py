"""Pictures of a graph, drawn on this machine."""

import re
from collections import Counter
from typing import Any

from langchain_core.runnables.graph import Graph

_LABEL = re.compile(r"^(\t[^\s(]+)\((?!\[)(.*)\)$", re.MULTILINE)
# Labels in HTML need a browser to show, and most viewers of an SVG file are not one.
_STYLE = (
    '%%{init: {"htmlLabels": false, "layout": "dagre", "look": "classic", "theme": "default"}}%%'
)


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
    mermaid = graph.get_graph(xray=nested).draw_mermaid()
    mermaid = re.sub(r"<p>__(\w+)__</p>", r"\1", mermaid).replace("&nbsp;", "")
    # LangChain leaves labels unquoted, and writes ids with backslashes that some renderers refuse.
    mermaid = _LABEL.sub(
        lambda found: '{}("{}")'.format(found[1], found[2].replace('"', "'")), mermaid
    )
    return re.sub(r"\\(?=[0-9a-f]{2})", "_", mermaid)


def render_svg(mermaid: str) -> str:
    import mmdr

    svg = mmdr.render(f"{_STYLE}\n{mermaid[mermaid.index('graph TD') :]}").svg()
    # The picture has no size of its own, and would be stretched to fill whatever shows it.
    size = re.search(r'viewBox="\S+ \S+ (\S+) ([^"]+)"', svg)
    return svg.replace('width="100%"', f'width="{size[1]}" height="{size[2]}"', 1) if size else svg
