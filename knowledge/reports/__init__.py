"""Outline a report, join its researched sections, and render it as Markdown or HTML.

The modules are used in that order: `outlines`, `assembly`, `report_page`.
"""
