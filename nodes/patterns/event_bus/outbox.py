"""What a member of an event bus is shown, and how its reply becomes addressed messages."""

from dataclasses import asdict, replace
from typing import Any

from ....models import Section, Shape
from ....state import as_text
from ...builder import TEXT, Brief
from ...roles.chooser import describe_members
from ...runtime.schemas import is_blank, reject_unparsed_json, wrapper_shape
from .bus import Bus
from .message import ANSWERS, BUS, EVERYONE, KINDS, TASK, USER, LoggedMessage, Message

_FIELDS = Message.__dataclass_fields__.keys()
_MORE_MESSAGES = 20
_HOW = """\
You are {name}, in a team that works by messages. Handle your new message, and list the messages \
that you send, or none. A request asks for an answer, a response gives one, a broadcast informs, \
and an error says that you cannot answer. Never send thanks or acknowledgements. {answerer} \
the finished result to user, as a response. Leave priority at 0 unless a message is urgent."""

_HINT = 'Type your answer, or address it: {"messages": [{"to": "a name", "content": "..."}]}'


class Outbox:
    """Makes the brief for one member and one message, and reads the messages that it sends."""

    def __init__(
        self, bus: Bus, name: str, handling: LoggedMessage, result_shape: Shape | None
    ) -> None:
        self._bus = bus
        self._directory = bus.directory
        self._name = name
        self._handling = handling
        self._result_shape = result_shape

    def brief(self, asked: Brief) -> Brief:
        directory, name = self._directory, self._name
        sections: list[Section] = []
        if others := [member for member in directory.members if member.name != name]:
            heard = directory.subscribers.items()
            topics = (f"- {topic}: {', '.join(names)}" for topic, names in heard if topic != TASK)
            sections += [
                describe_members("The other members", others),
                Section.of("Topics, and who hears them", "\n".join(topics)),
            ]
        if known := self._bus.known_to(name):
            sections.append(Section("Earlier messages", tuple(map(_told, known)), "first", keep=0))
        sections.append(Section.of("Your new message", _told(self._handling)))
        answerer = {None: "Whoever has it sends", name: "You send"}.get(
            directory.result_from, f"Only {directory.result_from} sends"
        )
        sections.append(Section.rule("How to act", _HOW.format(name=name, answerer=answerer)))
        said = (m for m in self._bus.log if m["kind"] != "error" and m["sender"] not in (USER, BUS))
        results = {**asked.results, **{m["sender"]: m["content"] for m in said}}
        asked = asked.plus(results=results, subtask=self._handling["content"], shape=self._shape())
        return asked.plus(*sections, input=self._handling)

    def _shape(self) -> Shape:
        addresses = self._directory.addresses_for(self._name)
        inner = self._result_shape if USER in addresses else None
        most = len(addresses) + _MORE_MESSAGES

        # A model is not asked for a timeout, since it cannot know how long others need. The list
        # has a cap, since a weak model would go on adding to it.
        def fields(content: dict[str, Any]) -> dict[str, Any]:
            message = {
                "to": TEXT | {"enum": addresses},
                "kind": TEXT | {"enum": [*KINDS]},
                "content": {"anyOf": [content, TEXT]} if inner else TEXT,
                "priority": {"type": "integer"},
            }
            item = {"type": "object", "properties": message, "required": ["to", "kind", "content"]}
            return {"messages": {"type": "array", "items": item, "maxItems": most}}

        return replace(
            wrapper_shape("outbox", self._read, inner, fields), optional=True, hint=_HINT
        )

    def _read(self, given: Any) -> dict[str, Any]:
        reject_unparsed_json(given, "messages")
        try:
            messages = [Message(**draft) for draft in _drafts_in(given)]
        except (TypeError, KeyError) as error:
            raise ValueError(f"A message has the wrong fields: {error}") from None
        return {"messages": [asdict(self._completed(message)) for message in messages]}

    def _completed(self, message: Message) -> Message:
        """Fill in the address, kind and `reply_to` that the message's writer left out."""
        if message.reply_to is not None and not 1 <= message.reply_to <= len(self._bus.log):
            raise ValueError(f"reply_to is {message.reply_to}, which is no message's id.")
        to, topic, kind = message.to, message.topic, message.kind
        if to in self._directory.subscribers:
            to, topic = None, to
        if topic or (not to and kind == "broadcast"):
            kind = kind if kind in ("request", "error") else "broadcast"
            reply_to = message.reply_to or self._handling["id"]
            return replace(message, to=None, topic=topic or EVERYONE, kind=kind, reply_to=reply_to)

        if message.reply_to:
            answered = self._bus[message.reply_to]
        else:
            answered = self._bus.request_in_hand(self._name, self._handling, to or None)
        to = to or (answered["sender"] if answered else USER)
        kind = kind or ("response" if answered or to == USER else "request")
        if to == USER and kind == "broadcast":
            kind = "response"
        if to == USER and self._directory.result_from not in (None, self._name):
            to = self._directory.result_from
        content = message.content
        if to == USER and kind == "response" and self._result_shape:
            content = self._result_shape.read(content)
        cause = answered if answered and kind in ANSWERS else self._handling
        reply_to = message.reply_to or cause["id"]
        return replace(message, content=content, to=to, kind=kind, reply_to=reply_to)


def _drafts_in(given: Any) -> list[Any]:
    """Return the fields of each message in a reply. A plain value is one message."""
    if is_blank(given):
        return []
    if _is_outbox(given):
        return given["messages"]
    listed = given if isinstance(given, list) else [given]
    if all(isinstance(one, dict) and one.keys() == _FIELDS for one in listed):
        return listed
    parts = [*given.values()] if isinstance(given, dict) else listed
    if any(map(_is_outbox, parts)) and all(part is None or _is_outbox(part) for part in parts):
        return _of_side_by_side(given, [part["messages"] if part else [] for part in parts])
    return [{"content": given}]


def _is_outbox(given: Any) -> bool:
    return isinstance(given, dict) and given.keys() == {"messages"}


def _of_side_by_side(given: Any, outboxes: list[list[Any]]) -> list[Any]:
    """Merge the outboxes of a nested team. If all write to one address, they send one message."""
    drafts = [draft for outbox in outboxes for draft in outbox]
    addresses = {(draft["to"], draft["topic"], draft["kind"]) for draft in drafts}
    if len(addresses) != 1 or any(len(outbox) > 1 for outbox in outboxes):
        return drafts
    contents = [outbox[0]["content"] if outbox else None for outbox in outboxes]
    whole = dict(zip(given, contents, strict=True)) if isinstance(given, dict) else contents
    return [drafts[0] | {"content": whole}]


def _told(message: LoggedMessage) -> str:
    content = "The task above." if message["sender"] == USER else as_text(message["content"])
    after = f", after message {message['reply_to']}" if message["reply_to"] else ""
    address = message["to"] or message["topic"]
    heading = f"Message {message['id']}, {message['kind']} from {message['sender']} to {address}"
    return f"{heading}{after}:\n{content}"
