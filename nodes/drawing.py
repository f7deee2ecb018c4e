"""Pictures of a graph, drawn on this machine."""

import re
from typing import Any


def mermaid_of(graph: Any, *, nested: bool = True) -> str:
    # Labels in HTML need a browser to show, and most viewers of an SVG file are not one.
    plain = {"config": {"htmlLabels": False, "flowchart": {"htmlLabels": False}}}
    mermaid = graph.get_graph(xray=nested).draw_mermaid(frontmatter_config=plain)
    return re.sub(r"<p>__(\w+)__</p>", r"\1", mermaid)


def svg_of(mermaid: str) -> str:
    import mermaidx

    svg = mermaidx.render(mermaid).svg()
    # It comes with no size of its own, and would be stretched to fill whatever shows it.
    size = re.search(r'viewBox="\S+ \S+ (\S+) ([^"]+)"', svg)
    return svg.replace('width="100%"', f'width="{size[1]}" height="{size[2]}"', 1) if size else svg
