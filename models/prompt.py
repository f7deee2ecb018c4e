"""A prompt kept in parts, so that one that is too long can lose its least useful ones."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from ..state import Content, Turn, abridged, as_text, text_of

_LEAST_OF_A_RESULT = 400
_MESSAGE_TYPES: dict[str, Any] = {"user": HumanMessage, "assistant": AIMessage}


@dataclass(frozen=True)
class Section:
    """A titled part of what an agent is shown after the task."""

    title: str
    parts: tuple[str, ...]
    spare: Literal["first", "last"] | None = None
    """The end at which a long prompt may lose parts: `first` for turns, `last` for evidence."""
    keep: int = 1
    source: Any = field(default=None, compare=False, repr=False)
    """The value that this section shows."""
    is_rule: bool = False
    is_users: bool = False
    """Whether this is a rule in the user's words, which a reply may rightly repeat."""
    is_background: bool = False
    """Whether this is the same for every task, in which case it goes in the system message."""

    @classmethod
    def of(cls, title: str, value: Any) -> Self:
        return cls(title, (as_text(value),), source=value)

    @classmethod
    def rule(cls, title: str, text: str) -> Self:
        """Make a rule for the system message. Small models copy a rule in a user turn."""
        return cls(title, (text,), is_rule=True)

    def __str__(self) -> str:
        return f"{self.title}:\n" + "\n\n".join(self.parts)

    def without(self, excess: int) -> tuple[Self, int]:
        """Drop about `excess` characters. Return the shorter section, and the excess left."""
        if self.spare is None:
            return self, excess
        direction = -1 if self.spare == "first" else 1
        parts = list(self.parts[::direction])
        while excess > 0 and len(parts) > self.keep:
            excess -= len(parts.pop())
        return replace(self, parts=tuple(parts[::direction])), excess


@dataclass(frozen=True)
class Prompt:
    task: Content
    system: str = ""
    earlier: tuple[Turn, ...] = ()
    sections: tuple[Section, ...] = ()
    since: tuple[BaseMessage, ...] = ()
    """What followed the task within one step, such as a reply and the request to correct it."""
    example: tuple[str, ...] = ()
    """A task and a good reply to it, which a model is shown first."""

    @property
    def rules(self) -> list[str]:
        return [section.parts[0] for section in self.sections if section.is_rule]

    @property
    def builtin_rules(self) -> list[str]:
        return [s.parts[0] for s in self.sections if s.is_rule and not s.is_users]

    def text(self) -> str:
        """Return the task and its sections as the text that a function member gets."""
        return "\n\n".join([text_of(self.task), *map(str, self.sections)])

    def content(self) -> Any:
        shown = [
            str(section)
            for section in self.sections
            if not (section.is_rule or section.is_background)
        ]
        if isinstance(self.task, str):
            return "\n\n".join([self.task, *shown])
        return [*self.task, *({"type": "text", "text": text} for text in shown)]

    def messages(self, *, system_role: bool = True) -> list[BaseMessage]:
        # Many chat templates allow one system message, and only in first place.
        rules = [text_of(turn["content"]) for turn in self.earlier if turn["speaker"] == "system"]
        rules += [str(section) for section in self.sections if section.is_background]
        system = "\n\n".join(filter(None, [self.system, *rules, *self.rules]))
        turns: list[BaseMessage] = [
            _MESSAGE_TYPES[turn["speaker"]](turn["content"])
            for turn in self.earlier
            if turn["speaker"] != "system"
        ]
        if self.example:
            turns[:0] = [HumanMessage(self.example[0]), AIMessage(self.example[1])]
        content: Any = self.content()
        if system and system_role:
            turns.insert(0, SystemMessage(system))
        elif system and isinstance(content, str):
            content = f"{system}\n\n{content}"
        elif system:
            content = [{"type": "text", "text": system}, *content]
        return [*turns, HumanMessage(content=content), *self.since]

    def size(self) -> int:
        """Return the prompt's length in characters."""
        texts = [self.system, text_of(self.task), *(text_of(t["content"]) for t in self.earlier)]
        texts += self.example
        texts += [part for section in self.sections for part in section.parts]
        return sum(map(len, texts)) + sum(len(message.text) for message in self.since)

    def within(self, size: int) -> Self:
        """Shorten the prompt towards `size` by dropping the example, old turns and spare parts."""
        excess = self.size() - size
        if excess <= 0:
            return self
        excess -= sum(map(len, self.example))
        earlier: list[Turn] = []
        opened = False
        for turn in self.earlier:
            # What is kept must open with the user's turn, or strict templates refuse it.
            opened = opened or (excess <= 0 and turn["speaker"] == "user")
            if opened or turn["speaker"] == "system":
                earlier.append(turn)
            else:
                excess -= len(text_of(turn["content"]))
        sections: list[Section] = []
        for section in self.sections:
            shorter, excess = section.without(excess)
            sections.append(shorter)
        since: list[BaseMessage] = []
        for message in self.since:
            length = len(message.text)
            if excess > 0 and isinstance(message, ToolMessage) and length > _LEAST_OF_A_RESULT:
                text = abridged(message.text, max(length - excess, _LEAST_OF_A_RESULT))
                message, excess = (
                    message.model_copy(update={"content": text}),
                    excess - length + len(text),
                )
            since.append(message)
        return replace(
            self, earlier=tuple(earlier), sections=tuple(sections), since=tuple(since), example=()
        )

    def transcript(self) -> str:
        """Return `text`, preceded by the turns of the conversation."""
        turns = [f"{turn['speaker']}: {text_of(turn['content'])}" for turn in self.earlier]
        return "\n\n".join([*turns, f"user: {self.text()}"]) if turns else self.text()
