"""Read Word's `.doc` files by converting them to `.docx`, so that both are read alike."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from doc2docx import convert
from doc2docx.errors import EncryptedDocumentError

from ..document import Contents, UnreadableError
from ..packages import LOCKED
from .word import read_docx

# The converter reports what it leaves out. These are the losses that can hold text.
_LOSSES = {
    "INLINE_BINARY_DATA_DEFERRED": "the settings of its form fields, such as checkboxes",
    "GROUPED_MAIN_TEXTBOXES_DEFERRED": "its grouped text boxes",
    "NOTE_REFERENCE_DEFERRED": "some of its footnotes",
    "TABLE_MARKER_DEFERRED": "the layout of some tables",
}


def read_doc(path: Path) -> Contents:
    with TemporaryDirectory() as folder:
        converted = Path(folder, "converted.docx")
        try:
            report = convert(path, converted).report
        except EncryptedDocumentError:
            raise UnreadableError(LOCKED) from None
        contents = read_docx(converted)
    codes = {diagnostic.code for diagnostic in report.diagnostics}
    lost = " or ".join(loss for code, loss in _LOSSES.items() if code in codes)
    warning = f"old format: {lost} cannot be read, so save it as .docx" if lost else ""
    return replace(contents, warning="; ".join(filter(None, [contents.warning, warning])))
