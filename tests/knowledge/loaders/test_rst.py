import pytest

from rolegraph.knowledge import Library

RAW = ".. |s| raw:: html\n\n   <strike>\n\n.. |e| raw:: html\n\n   </strike>\n\n"


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("Terms\n=====\n\n退款\n----\n\nText.", ["# Terms", "## 退款", "Text."]),
        ("(b) Cash\n(c) Card\n\n    4. Visa", ["(b) Cash", "(c) Card", "4. Visa"]),
        ("Pay $40\\ [#]_.\n\n.. [#] Net.", ["Pay $40[1].", "1. Net."]),
        (RAW + "In |s| 30 |e| 14 days.", ["In 14 days."]),
        ("See :ref:`the terms <t>` and :func:`~a.b.pay`.", ["See the terms and pay."]),
        (".. warning:: Hot.\n\n.. a comment", ["Warning: Hot."]),
        (".. deprecated:: 3.1\n\n   Use b.", ["Deprecated since version 3.1", "Use b."]),
        (".. function:: pay(sum)\n\n   :param sum: Euros.", ["pay(sum)", "param sum: Euros."]),
        (".. code-block:: sh\n   :linenos:\n\n   ls *.py", ["```", "ls *.py", "```"]),
        ("So :math:`x^2`.", ["So x^2."]),
    ],
)
def test_the_text_is_read_as_sphinx_shows_it(tmp_path, source, lines):
    (tmp_path / "a.rst").write_text(source, "utf-8")
    [document] = Library(tmp_path).documents()
    assert [line for line in document["text"].splitlines() if line] == lines


@pytest.mark.parametrize(
    "directive",
    [
        ".. include:: {file}",
        ".. literalinclude:: {file}",
        ".. raw:: html\n   :file: {file}",
        ".. raw:: html\n   :url: {url}",
        ".. csv-table::\n   :file: {file}",
        ".. csv-table::\n   :url: {url}",
        ".. only:: html\n\n   .. include:: {file}",
    ],
)
def test_other_files_and_addresses_are_named_but_not_opened(tmp_path, directive):
    private = tmp_path / "private.txt"
    private.write_text("Salaries")
    source = directive.format(file=private, url=private.as_uri())
    (tmp_path / "a.rst").write_text(f"Welcome.\n\n{source}\n")
    library = Library(tmp_path / "a.rst")
    assert "Salaries" not in library.documents()[0]["text"]
    assert library.partly_read[0]["reason"].endswith("private.txt")
