from io import BytesIO

import pytest

from rolegraph.knowledge import Library
from rolegraph.runs import add_upload


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "uploads").mkdir()
    return tmp_path / "uploads"


def texts(library):
    return [document["text"].strip() for document in library.documents()]


def saved(folder):
    return [path.name for path in folder.parent.rglob("*.md")]


@pytest.mark.parametrize(
    "name",
    ["价格\u3000表.md", "at 9.41\u202fPM.md", "~ $(x) %2F <b>'.md", "a..b.md", "x" * 252 + ".md"],
)
def test_a_name_is_kept_as_it_is_and_found_after_a_restart(folder, name):
    library = Library([])
    assert add_upload(library, folder, name, BytesIO(b"Tea is free.")) == name
    assert (saved(folder), texts(library), texts(Library(folder))) == (
        [name],
        *[["Tea is free."]] * 2,
    )


@pytest.mark.parametrize(
    "name",
    [
        None,
        "",
        "..",
        "../a.md",
        "b/a.md",
        ".a.md",
        "a\0.md",
        "a\n.md",
        "\ud800.md",
        "表" * 85 + ".md",
    ],
)
def test_what_is_no_plain_name_is_refused(folder, name):
    with pytest.raises(ValueError, match="file's name"):
        add_upload(Library([]), folder, name, BytesIO(b"Tea is free."))
    assert saved(folder) == []


def test_a_file_replaces_its_namesake_unless_it_is_refused(folder):
    library = Library([])
    for name, text in (("caf\u00e9.md", b"Old."), ("cafe\u0301.md", b"New.")):
        add_upload(library, folder, name, BytesIO(text))
    for name in ("caf\u00e9.md", "other.md"):
        for text, cause in ((b"", "cannot be read"), (b"Too long.", "larger than 8")):
            with pytest.raises(ValueError, match=cause):
                add_upload(library, folder, name, BytesIO(text), max_bytes=8)
    library.refresh()
    assert (saved(folder), texts(library), texts(Library(folder))) == (
        ["café.md"],
        ["New."],
        ["New."],
    )
