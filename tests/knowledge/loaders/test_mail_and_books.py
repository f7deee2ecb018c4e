import zipfile
from email.message import EmailMessage

import pytest

from rolegraph.knowledge import Library

CONTAINER = '<container><rootfiles><rootfile full-path="book/index.opf"/></rootfiles></container>'
INDEX = """<package xmlns="http://www.idpf.org/2007/opf"><manifest>
    <item id="b" href="text/the%20end.xhtml"/><item id="a" href="../start.xhtml"/></manifest>
    <spine><itemref idref="a"/><itemref idref="b"/></spine></package>"""


def write_book(path, encrypted):
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("META-INF/container.xml", CONTAINER)
        book.writestr("META-INF/encryption.xml", f'<all><CipherReference URI="{encrypted}"/></all>')
        book.writestr("book/index.opf", INDEX)
        book.writestr(
            "book/text/the end.xhtml", "<h1>退款</h1><p>Ask in <i class=old>30</i>14 days."
        )
        book.writestr("book/look.css", ".old { text-decoration: line-through }")
        book.writestr("start.xhtml", "<title/><p>Welcome.</p>")


def test_a_book_is_read_in_the_order_of_its_spine_unless_its_text_is_encrypted(tmp_path):
    write_book(tmp_path / "open.epub", "font.otf")
    write_book(tmp_path / "sold.epub", "start.xhtml")
    library = Library(tmp_path)
    assert " ".join(library.documents()[0]["text"].split()) == "Welcome. # 退款 Ask in 14 days."
    assert library.search("days")[0].location == 'section 2, heading "退款"'
    assert library.skipped[0]["reason"].startswith("locked")


def mail(subject, body, charset="utf-8"):
    message = EmailMessage()
    message["Subject"], message["From"] = subject, "desk@example.com"
    message.set_content(body, charset=charset)
    return message


@pytest.mark.parametrize("charset", ["utf-8", "gb2312", "iso-2022-jp"])
def test_an_email_is_read_with_its_attachments_and_what_it_forwards(tmp_path, charset):
    message = mail("七月", "明日出发", "utf-8")
    message.add_alternative("<p>明日出发 <b>early</b></p>", subtype="html")
    message.add_attachment("Item;Price\nTea;2", filename="../../prices.CSV")
    message.add_attachment(b"Cue.", "application", "octet-stream", filename="film.srt")
    message.add_attachment(b"PK", "application", "zip", filename="old.zip")
    message.add_attachment(b"%PDF cut", "application", "pdf", filename="cut.pdf")
    message.add_attachment(mail("Earlier", "山田 went by ferry.", charset))
    (tmp_path / "a.eml").write_bytes(message.as_bytes())

    library = Library(tmp_path / "a.eml")
    assert library.documents()[0]["text"].count("明日出发") == 1
    assert library.search("early")[0].location == "message"
    assert library.search("tea")[0].location == 'attachment "../../prices.CSV", lines 1-2'
    assert "山田 went by ferry." in library.search("ferry")[0].text
    unread = "film.srt (unsupported format), old.zip (unsupported format), cut.pdf (broken)"
    assert library.partly_read[0]["reason"].endswith(unread)

    library = Library(tmp_path / "a.eml", readers={".srt": lambda path: path.read_text()})
    assert library.search("cue")[0].location == 'attachment "film.srt", line 1'


def test_forwarding_has_a_limit(tmp_path):
    message = mail("First", "Hello.")
    for _ in range(11):
        message, inner = mail("Fwd", "See below."), message
        message.add_attachment(inner)
    (tmp_path / "a.eml").write_bytes(message.as_bytes())
    with pytest.raises(ValueError, match="over 10 deep"):
        Library(tmp_path)
