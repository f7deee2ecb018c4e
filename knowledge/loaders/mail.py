"""Read saved emails, with their attachments and the messages that they forward."""

from collections.abc import Callable
from dataclasses import replace
from email import message_from_bytes, policy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .custom import ProvisionalContents
from .document import Contents, Part, ReaderError, UnreadableError, list_some, plain_part
from .heartbeat import heartbeat
from .html import html_contents
from .plain_text import decode_text

ReadFile = Callable[[Path], Contents]
_HEADERS = ("From", "To", "Cc", "Date")
_DEEPEST_FORWARD = 10


def read_eml(path: Path, read_attachment: ReadFile) -> Contents:
    message = message_from_bytes(
        path.read_bytes().removeprefix(b"\xef\xbb\xbf"), policy=policy.default
    )
    unread: list[str] = []
    kind = Contents

    def read(file: Path) -> Contents:
        nonlocal kind
        heartbeat()
        try:
            return read_attachment(file)
        except ReaderError:
            kind = ProvisionalContents
            raise

    parts = _message_parts(message, read, unread, depth=0)
    return kind(parts, f"attachments not read in full: {list_some(unread)}" if unread else "")


def _message_parts(message: Any, read: ReadFile, unread: list[str], depth: int) -> list[Part]:
    if depth > _DEEPEST_FORWARD:
        raise UnreadableError(f"broken: it forwards messages over {_DEEPEST_FORWARD} deep")
    subject = _header(message, "Subject")
    lines = [f"{name}: {value}" for name in _HEADERS if (value := _header(message, name))]
    body = message.get_body(("html", "plain"))
    text = "" if body is None else _body_text(body)
    blocks = [f"# {subject}" if subject else "", *lines, text]
    parts = [Part("\n\n".join(filter(None, blocks)), "message", heading=subject)]
    for attachment in _attachments(message, body):
        name = attachment.get_filename() or "message"
        if attachment.get_content_type() == "message/rfc822":
            inner = _message_parts(attachment.get_payload(0), read, unread, depth + 1)
        else:
            inner = _file_parts(name, attachment.get_payload(decode=True) or b"", read, unread)
        place = f'attachment "{name}"'
        parts += [replace(p, name=", ".join(filter(None, [place, p.name]))) for p in inner]
    return parts


def _header(message: Any, name: str) -> str:
    return " ".join(str(message.get(name, "")).split()).encode(errors="replace").decode()


def _body_text(body: Any) -> str:
    text = decode_text(body.get_payload(decode=True), body.get_content_charset())
    is_html = body.get_content_subtype() == "html"
    return (html_contents(text).parts[0] if is_html else plain_part(text)).text


def _attachments(container: Any, body: Any) -> list[Any]:
    """List the files and messages at any depth, without the body's other forms and pictures."""
    if container.get_content_maintype() == "multipart":
        return [found for part in container.iter_parts() for found in _attachments(part, body)]
    is_picture = container.get_content_maintype() == "image" and not container.is_attachment()
    is_file = container.get_filename() or container.get_content_type() == "message/rfc822"
    return [container] if is_file and container is not body and not is_picture else []


def _file_parts(name: str, data: bytes, read: ReadFile, unread: list[str]) -> list[Part]:
    suffix = name.rpartition(".")[2]
    with TemporaryDirectory() as folder:
        # The sender chose the name, so only a plain suffix of it goes into the path.
        file = Path(folder, f"attachment.{suffix[:20] if suffix.isalnum() else ''}")
        file.write_bytes(data)
        try:
            contents = read(file)
        except UnreadableError as error:
            unread.append(f"{name} ({str(error).partition(':')[0]})")
            return []
    if contents.warning:
        unread.append(f"{name} ({contents.warning})")
    return [*contents.parts]
