"""Read PDFs and scans as they are shown: headings, paragraphs, lists, code and tables.

`reader` gets each page's `spans` from its `text_layer` or from `ocr`. `markdown` then takes out the
`margins`, orders the `columns`, and finds the tables, the `paragraphs` and the `headings`.
"""

from .pictures import read_image
from .reader import read_pdf

__all__ = ["read_image", "read_pdf"]
