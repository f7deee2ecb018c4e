"""Read Markdown, plain text and CSV files, detecting their encoding."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .document import Contents, Part, UnreadableError, plain_part, with_plain_line_ends
from .tables import NumberedRow, numbered_table

# The detector is limited to these, because it mistakes short notes for rare code pages.
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp932", "big5", "cp1252"]
# Text that declares these encodings often uses Windows' supersets of them, as browsers assume.
_AS_BROWSERS_READ = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932"}
_DELIMITERS = ",;\t|"
_LINES_TO_SNIFF = 50
# Excel may write a first line such as "sep=;", which is not part of the table.
_EXCEL_HINT = re.compile(r'\A"?sep=([^"\n])"?$', re.MULTILINE)


def read_plain_text(path: Path) -> str:
    """Read a text file in UTF-8, UTF-16, GB18030, Big5 or another encoding that users save in."""
    return decode_text(path.read_bytes())


def decode_text(data: bytes, declared: str | None = None) -> str:
    # UTF-8 is tried first, because the detector can mistake accented UTF-8 for Shift-JIS.
    if b"\0" not in data:
        # These encodings use only ASCII's bytes, and so would pass for UTF-8.
        if declared and declared.startswith(("iso-2022", "hz", "utf-7")):
            return data.decode(declared, errors="replace")
        for encoding in filter(None, ("utf-8", _AS_BROWSERS_READ.get(declared or "", declared))):
            with suppress(UnicodeDecodeError, LookupError):
                return data.decode(encoding).removeprefix("\ufeff")
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None or "\0" in str(match):
        raise UnreadableError("unreadable: not text in a known encoding, so save it as UTF-8")
    return str(match)


def open_text(path: Path) -> io.StringIO:
    """Open a text file of any encoding for reading lines. Raise `ValueError` if it is binary."""
    try:
        return io.StringIO(read_plain_text(path).removeprefix("\ufeff"), newline=None)
    except UnreadableError as error:
        raise ValueError(f"{path} is {error}.") from None


def read_text(path: Path) -> Contents:
    return Contents([plain_part(read_plain_text(path))])


def read_csv(path: Path) -> Contents:
    text, numbers = numbered_table(_rows(with_plain_line_ends(read_plain_text(path))))
    return Contents([Part(text, unit="line", numbers=numbers)])


def _rows(text: str) -> Iterator[NumberedRow]:
    hint = _EXCEL_HINT.match(text)
    delimiter, table = (hint[1], text[hint.end() :]) if hint else (_delimiter(text), text)
    reader = csv.reader(io.StringIO(table), delimiter=delimiter, skipinitialspace=True)
    # The default limit would refuse a cell of 131,072 characters. Files have a limit of their own.
    csv.field_size_limit(max(csv.field_size_limit(), len(table)))
    first_line = 1
    for row in reader:
        yield first_line, row
        first_line = reader.line_num + 1


def _delimiter(text: str) -> str:
    lines = [line[:1000] for line in text.split("\n", _LINES_TO_SNIFF)[:_LINES_TO_SNIFF]]
    # The sniffer needs rows of equal width, so titles and footnotes are left out.
    rows = [line for line in lines if any(mark in line for mark in _DELIMITERS)]
    for sample in (rows, rows[1:-1], rows[:1]):
        with suppress(csv.Error):
            return csv.Sniffer().sniff("\n".join(sample), _DELIMITERS).delimiter
    return ","
