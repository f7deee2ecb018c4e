"""Read OpenDocument texts and workbooks, as LibreOffice saves them."""
