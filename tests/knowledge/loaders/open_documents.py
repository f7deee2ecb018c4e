"""Build OpenDocument files."""

import zipfile

_PREFIXES = {name: name for name in ("office", "text", "table", "style", "form")}
_PREFIXES |= {"draw": "drawing", "number": "datastyle", "svg": "svg-compatible"}
_PREFIXES |= {"manifest": "manifest"}
NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in _PREFIXES.items()
)
_LOOKS = {
    "raised": 'style:text-position="super 58%"',
    "struck": 'style:text-line-through-style="solid"',
    "struck-in-calc": 'style:text-line-through-type="single"',
    "hidden": 'text:display="none"',
    "symbol": 'style:font-name="Symbol1"',
}


def write_open_document(path, body, styles="", encryption=""):
    kind = "spreadsheet" if path.suffix == ".ods" else "text"
    media_type = f"application/vnd.oasis.opendocument.{kind}"
    styles += "".join(
        f'<style:style style:name="{name}" style:family="text">'
        f"<style:text-properties {look}/></style:style>"
        for name, look in _LOOKS.items()
    )
    with zipfile.ZipFile(path, "w") as package:
        package.writestr("mimetype", media_type)
        package.writestr(
            "META-INF/manifest.xml",
            f'<manifest:manifest {NAMESPACES}><manifest:file-entry manifest:full-path="/" '
            f'manifest:media-type="{media_type}"/><manifest:file-entry manifest:media-type='
            f'"text/xml" manifest:full-path="content.xml">{encryption}</manifest:file-entry>'
            "</manifest:manifest>",
        )
        package.writestr(
            "content.xml",
            f"<office:document-content {NAMESPACES}><office:font-face-decls><style:font-face "
            'style:name="Symbol1" svg:font-family="Symbol"/></office:font-face-decls>'
            f"<office:automatic-styles>{styles}</office:automatic-styles><office:body>"
            f"<office:{kind}>{body}</office:{kind}></office:body></office:document-content>",
        )


def paragraph(*runs):
    """Each run is markup, or a pair of a text and its look."""
    span = '<text:span text:style-name="{1}">{0}</text:span>'
    inside = "".join(run if isinstance(run, str) else span.format(*run) for run in runs)
    return f"<text:p>{inside}</text:p>"


def cell(inside, attributes=""):
    return f"<table:table-cell {attributes}>{inside}</table:table-cell>"


def table(*rows, row_attributes=""):
    columns = f'<table:table-column table:number-columns-repeated="{len(rows[0])}"/>'
    inside = "".join(
        f"<table:table-row {row_attributes}>{''.join(row)}</table:table-row>" for row in rows
    )
    return f'<table:table table:name="Sheet">{columns}{inside}</table:table>'


def merged_table(rows, merges):
    cells = [[cell(paragraph(text)) for text in row] for row in rows]
    for top, left, bottom, right in merges:
        for row in cells[top : bottom + 1]:
            row[left : right + 1] = ["<table:covered-table-cell/>"] * (right + 1 - left)
        cells[top][left] = cell(
            paragraph(rows[top][left]),
            f'table:number-rows-spanned="{bottom + 1 - top}" '
            f'table:number-columns-spanned="{right + 1 - left}"',
        )
    return table(*cells)
