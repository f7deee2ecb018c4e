"""Outline a report, join its researched sections, and render it as Markdown, HTML or Word.

`outlines` plans a report on a topic, and `chapters` a summary of whole documents. Then comes
`assembly`. `report_page` gives a report or an answer as HTML, which the package `page` draws.
"""

from .assembly import as_markdown, merge_sections, one_line
from .report_page import answer_html, report_html
from .word import report_docx

__all__ = ["answer_html", "as_markdown", "merge_sections", "one_line", "report_docx", "report_html"]
