"""Outline a report, join its researched sections, and render it as Markdown or HTML.

The modules are used in that order: `outlines`, `assembly`, `report_page`.
"""

from .assembly import as_markdown, merge_sections, one_line
from .report_page import report_html

__all__ = ["as_markdown", "merge_sections", "one_line", "report_html"]
