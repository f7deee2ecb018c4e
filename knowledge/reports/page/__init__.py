"""The answer page, on which a reader checks each sentence against its source.

`answer` works out what there is to show. `document` lays the page out from the `prose` and the
`panels` that its citations open, which have `figures`, `passages` and `pictures`. `markup` writes
Markdown as HTML for both, and `words` has the fixed words.
"""

from .document import render_page
from .sources import Files

__all__ = ["Files", "render_page"]
