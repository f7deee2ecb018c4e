import random
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rolegraph.knowledge import Library

ENGLISH = "# Refunds\n\nA café voucher is refunded within 7 days – for €5.\n"
CHINESE = "# 退款政策\n\n购买后 7 天内，且学习进度低于 20%，可以申请全额退款。\n"
JAPANESE = "# 返金について\n\n返金は購入後7日以内に申請できます。\n"


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def sources(passages):
    return [Path(passage.source).name for passage in passages]


def test_takes_one_path_or_several_and_reads_each_file_once(tmp_path):
    write(tmp_path, {"a.md": "Apples.", "deep/b.txt": "Pears."})
    expected = [
        {"source": str(tmp_path / "a.md"), "text": "Apples."},
        {"source": str(tmp_path / "deep" / "b.txt"), "text": "Pears."},
    ]
    assert Library(tmp_path).documents() == expected
    assert Library([str(tmp_path / "a.md"), tmp_path]).documents() == expected


def test_hidden_files_are_left_out_and_nothing_is_written(tmp_path):
    folder = write(tmp_path / ".notes", {"a.md": "Apples.", ".git/b.md": "Apples.", ".c.md": "Hi."})
    write(folder, {"~$open.docx": b"lock", "Thumbs.db": b"x"})
    before = sorted(folder.rglob("*"))
    library = Library(folder)
    assert sources(library.search("apples")) == ["a.md"]
    assert library.skipped == []
    assert sorted(folder.rglob("*")) == before


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (ENGLISH, "utf-8-sig"),
        (ENGLISH, "utf-16"),
        (ENGLISH, "utf-16-le"),
        (ENGLISH, "cp1252"),
        (CHINESE, "utf-16"),
        (CHINESE, "gb18030"),
        (JAPANESE, "shift_jis"),
    ],
)
def test_a_file_saved_on_windows_reads_as_a_clean_one(tmp_path, text, encoding):
    write(tmp_path, {"NOTE.TXT": text.replace("\n", "\r\n").encode(encoding)})
    library = Library(tmp_path)
    assert library.documents()[0]["text"] == text
    assert library.search("7")[0].location == "lines 1-3"


@pytest.mark.parametrize("name", ["Reë Bénî-Nuçsädî", "Вини Виволи"])
def test_utf8_with_a_few_foreign_letters_is_not_taken_for_another_encoding(tmp_path, name):
    text = f"The money goes {name} back to the original payment method within 5 business days."
    assert Library(write(tmp_path, {"a.md": text})).documents()[0]["text"] == text


def test_files_that_give_no_text_are_named_with_the_cause(tmp_path):
    files = {"good.md": "Apples.", "blank.md": " \n", "a.zip": b"x", "b.txt": bytes(range(256))}
    write(tmp_path, files)
    (tmp_path / "gone.md").symlink_to(tmp_path / "nowhere")
    (tmp_path / "loop").symlink_to(tmp_path)
    with (tmp_path / "huge.txt").open("wb") as huge:
        huge.truncate(20_000_001)
    library = Library(tmp_path)
    reasons = {Path(skip["source"]).name: skip["reason"] for skip in library.skipped}
    assert {name: reason.split(":")[0] for name, reason in reasons.items()} == {
        "blank.md": "empty",
        "a.zip": "unsupported format",
        "b.txt": "unreadable",
        "gone.md": "unreadable",
        "loop": "a link to a folder",
        "huge.txt": "too large",
    }
    assert "20 MB" in reasons["huge.txt"]
    assert sources(library.search("apple")) == ["good.md"]


def test_mistakes_name_their_cure(tmp_path):
    with pytest.raises(FileNotFoundError, match="nowhere does not exist: give the path"):
        Library(tmp_path / "nowhere")
    with pytest.raises(ValueError, match=r"No readable document in .*: add \.md"):
        Library(tmp_path)
    with pytest.raises(ValueError, match=r"a\.zip \(unsupported format"):
        Library(write(tmp_path, {"a.zip": b"x"}))
    with pytest.raises(ValueError, match="No path"):
        Library("")
    with pytest.raises(TypeError, match="from_texts"):
        Library({"title": "text"})
    with pytest.raises(TypeError, match="dict of strings"):
        Library.from_texts(["text"])
    with pytest.raises(ValueError, match="at least 1"):
        Library.from_texts({"a": "b"}).search("b", k=0)


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("refunded", "one"),
        ("ＲＥＦＵＮＤ", "one"),
        ("cafe", "one"),
        ("waranty", "Warranty"),
        ("C++", "two"),
        ('ratio:"a:b', "two"),
        ("(compiler AND -*", "two"),
        ("进度", "three"),
        ("猫", "three"),
        ("请问学习进度是什么？", "three"),
        ("warranty", "Warranty"),
        ("The Who", "five"),
    ],
)
def test_search_finds_only_the_document_meant(query, title):
    library = Library.from_texts(
        {
            "one": "Refunds at a café need form C.",
            "two": "A C++ compiler takes a ratio as a:b.",
            "three": "课程学习进度低于两成的熊猫。",
            "Warranty": "It lasts two years.",
            "five": "Who knows?",
        }
    )
    assert [passage.source for passage in library.search(query)] == [title]


def test_search_gives_at_most_k_best_first():
    library = Library.from_texts({"a": "Tea and milk.", "b": "Green tea.", "c": "Tea or juice."})
    found = library.search("green tea", k=2)
    assert [len(found), found[0].source] == [2, "b"]
    assert found[0].score > found[1].score
    assert len(library.search("tea", k=10**12)) == 3
    assert library.search("coffee") == library.search("") == library.search("?!") == []


def test_a_passage_is_found_by_the_headings_above_it():
    text = "---\ntags: x\n---\n# Shop\n\n## Returns\n\n```\n# comment\n```\n\n### Time\n\nA week.\n"
    library = Library.from_texts({"terms": text + "\nDelivery\n---\n\nTwo days."})
    (passage,) = library.search("returns week", k=1)
    assert passage.headings == ("terms", "Shop", "Returns", "Time")
    assert (passage.location, passage.text) == ("lines 12-14", "### Time\n\nA week.")
    assert library.search("delivery")[0].headings == ("terms", "Shop", "Delivery")


@pytest.mark.parametrize("seed", range(10))
def test_every_word_is_found_at_its_true_line(seed):
    rng = random.Random(seed)
    starts = ["", "", "\n", "\n\n", "# ", "- ", "1. ", "| ", "> ", "  "]
    fillers = ["", "Some words. ", "一些文字。", "unbroken "]
    text = "\n".join(
        f"{rng.choice(starts)}{rng.choice(fillers) * rng.choice([1, 20, 400])}word{number}."
        for number in range(30)
    )
    library = Library.from_texts({"doc": text})
    for number in range(30):
        found = [p for p in library.search(f"word{number}", k=100) if f"word{number}." in p.text]
        (passage,) = found
        span = [int(line) for line in re.findall(r"\d+", passage.location)]
        assert passage.text in "\n".join(text.split("\n")[span[0] - 1 : span[-1]])
        assert passage.text.count("\n") == span[-1] - span[0]


def test_threads_can_share_a_library():
    library = Library.from_texts({f"t{n}": f"About item{n}." for n in range(100)})
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda n: library.search(f"item{n}")[0].source, range(100)))
    assert found == [f"t{n}" for n in range(100)]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["docs/hr/leave.md"], ["leave.md"]),
        ("leave.md", ["leave.md"]),
        (["leave"], ["leave.md"]),
        (["hr"], ["leave.md", "pay.txt"]),
        ([Path("docs/hr/"), "it.md"], ["it.md", "leave.md", "pay.txt"]),
    ],
)
def test_a_search_can_be_limited_to_some_files(tmp_path, monkeypatch, names, expected):
    files = ["hr/leave.md", "hr/pay.txt", "hr-old/sick-leave.md", "it.md"]
    write(tmp_path / "docs", dict.fromkeys(files, "Ask your manager."))
    monkeypatch.chdir(tmp_path)
    assert sorted(sources(Library("docs").search("manager", sources=names))) == expected


def test_a_source_that_matches_nothing_is_named():
    library = Library.from_texts({"Tea": "Hot drink.", "Juice": "Cold drink."})
    assert [found.source for found in library.search("drink", sources=["Juice"])] == ["Juice"]
    with pytest.raises(ValueError, match="matches 'Milk'"):
        library.search("drink", sources=["Tea", "Milk"])
    with pytest.raises(ValueError, match="sources is empty"):
        library.search("drink", sources=[])
