"""Read Word's `.doc` files by converting them to `.docx`, so that both are read alike."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from doc2docx import convert
from doc2docx.errors import EncryptedDocumentError

from ..document import LOCKED, Contents, UnreadableError
from .word import read_docx

# The converter reports what it leaves out. These are the losses that can hold text.
_LOSSES = {
    "FORMCHECKBOX": "checkboxes",
    "FORMDROPDOWN": "drop-down lists",
    "GROUPED_MAIN_TEXTBOXES_DEFERRED": "text boxes",
    "MAIN_TEXTBOX_TABLE_MALFORMED": "text boxes",
    "NOTE_REFERENCE_DEFERRED": "footnotes",
    "NUMBERING_TABLE_MALFORMED": "list numbers",
    "STYLE_TABLE_MALFORMED": "styles",
    "OLE_OBJECT_OMITTED": "embedded objects",
    "MALFORMED_TABLE_FLATTENED": "table layout",
    "TABLE_MARKER_DEFERRED": "table layout",
}
_CLASS_ID = slice(8, 24)


def read_doc(path: Path) -> Contents:
    data = bytearray(path.read_bytes())
    # WPS Office fills in this unused field of the header, and the converter insists on zeros.
    data[_CLASS_ID] = bytes(len(data[_CLASS_ID]))
    with TemporaryDirectory() as folder:
        source, converted = Path(folder, "source.doc"), Path(folder, "converted.docx")
        source.write_bytes(data)
        try:
            report = convert(source, converted).report
        except EncryptedDocumentError:
            raise UnreadableError(LOCKED) from None
        contents = read_docx(converted)
    codes = {
        code
        for one in report.diagnostics
        for code in (one.code, *one.details.get("field_types", ()))
    }
    lost = ", ".join(dict.fromkeys(loss for code, loss in _LOSSES.items() if code in codes))
    warning = f"old format: not all of it can be read ({lost}), so save it as .docx" if lost else ""
    return replace(contents, warning="; ".join(filter(None, [contents.warning, warning])))
