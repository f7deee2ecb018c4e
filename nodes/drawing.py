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

    return mermaidx.render(mermaid).svg()
