"""What a member is asked, in a form that serves a function, an agent and a graph alike."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from ...models import Section, Shape
from ...models.prompt import Prompt
from ...state import Content, text_of


@dataclass(frozen=True)
class Brief:
    input: Any
    """A function's argument, and a nested graph's task."""
    task: Content
    """The task of the graph that is asking."""
    prompt: Prompt
    """What an agent reads: the conversation, the run's task, and what each graph has added."""
    vars: Mapping[str, Any] = field(default_factory=dict)
    shape: Shape | None = None
    """What the result must be, when the role needs data."""
    results: Mapping[str, Any] = field(default_factory=dict)
    draft: Any = None
    review: Mapping[str, Any] | None = None
    evidence: list[Any] | None = None
    item: int | None = None
    items: list[Any] | None = None
    """From the run's input, until a `map_reduce` takes them."""
    sources: list[str] | None = None
    """From the run's input: the documents that its searches are limited to."""
    missing: Sequence[str | int] = ()
    """For a combiner: the branches, steps or items that gave nothing."""
    handoffs: Mapping[str, str] | None = None
    """In a swarm: whom the member can hand to, and when it should."""
    colleagues: Sequence[str] = ()
    """Whom an agent can name when it says that the task is another's."""
    role: Literal["review", "vote"] | None = None
    """Noted in the trace, from which the page of a run shows drafts and votes at any depth."""
    subtask: Any = None
    """A nested graph's input, where the conversation that a function gets would not suit it."""
    gives_answer: bool = False
    """Its result will be the run's as it stands, so it can be streamed to a reader."""
    label: str | None = None
    """What the prompt puts before the member's earlier words, which a model tends to copy."""

    def strip_label(self, reply: Any) -> Any:
        if not (self.label and isinstance(reply, str)):
            return reply
        name = "|".join(map(re.escape, (self.label, self.label.capitalize())))
        label = rf"(?:{name})[:：]|\*\*(?:{name})(?:\*\*[:：]|[:：]\*\*)"
        asked = f"{text_of(self.task)}\n{(self.review or {}).get('comment')}"
        return reply if re.search(label, asked) else re.sub(rf"\A(?:(?:{label})\s*)+", "", reply)

    def plus(self, *sections: Section, **changes: Any) -> Self:
        """With more for an agent to read. Unless `input` is given, a function gets it as text."""
        if not all(isinstance(section, Section) for section in sections):
            raise TypeError("plus takes sections, such as Section.of(title, value).")
        if sections:
            prompt = replace(self.prompt, sections=(*self.prompt.sections, *sections))
            changes["prompt"] = prompt
            if "input" not in changes:
                changes["input"] = prompt.text()
        return type(self)(**vars(self) | changes)

    def without_input(self) -> Self:
        """For members who each get a part of the input, and must not be sent the whole of it."""
        kept = (s for s in self.prompt.sections if s.source is not self.input)
        return replace(self, prompt=replace(self.prompt, sections=tuple(kept)), items=None)
