"""What a member is asked, in a form that serves a function, an agent and a graph alike."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from ...models import Section, Shape
from ...models.prompt import CACHE_POINT, OWN_PART, Prompt
from ...state import Content, text_of

# A shorter prefix saves too little to be worth moving rules out of the system message.
_WORTH_CACHING = 1_000


@dataclass(frozen=True)
class Brief:
    input: Any
    """The argument of a function member, and the task of a nested graph."""
    task: Content
    """The task of the graph that is asking."""
    prompt: Prompt
    """What an agent reads: the conversation, the run's task, and what each graph has added."""
    vars: Mapping[str, Any] = field(default_factory=dict)
    shape: Shape | None = None
    """The form that the result must take, when the role needs data."""
    results: Mapping[str, Any] = field(default_factory=dict)
    draft: Any = None
    review: Mapping[str, Any] | None = None
    evidence: list[Any] | None = None
    item: int | None = None
    items: list[Any] | None = None
    """The `items` of the run's input, until a `map_reduce` takes them."""
    sources: list[str] | None = None
    """The documents that the run's input limits searches to."""
    missing: Sequence[str | int] = ()
    """For a combiner, these are the branches, steps or items that gave nothing."""
    handoffs: Mapping[str, str] | None = None
    """In a swarm, these are the members that it can hand to, each with its condition."""
    colleagues: Sequence[str] = ()
    """The members that an agent can name when it says that the task is another's."""
    role: Literal["review", "vote"] | None = None
    """This is noted in the trace, so that a run's page can show drafts and votes at any depth."""
    subtask: Any = None
    """The task for a nested graph, if that differs from the `input` that a function gets."""
    gives_answer: bool = False
    """Whether the member's result will be the run's, and so can be streamed to the reader."""
    label: str | tuple[str, ...] | None = None
    """The labels of the member's earlier words in its prompt, which a model tends to copy."""
    occasion: int = 0
    """How many earlier stages the member has served. Its work here is no retry of theirs."""

    def strip_label(self, reply: Any) -> Any:
        if not (self.label and isinstance(reply, str)):
            return reply
        labels = (self.label,) if isinstance(self.label, str) else self.label
        name = "|".join(map(re.escape, (*labels, *map(str.capitalize, labels))))
        label = rf"(?:{name})[:：]|\*\*(?:{name})(?:\*\*[:：]|[:：]\*\*)"
        asked = f"{text_of(self.task)}\n{(self.review or {}).get('comment')}"
        return reply if re.search(label, asked) else re.sub(rf"\A(?:(?:{label})\s*)+", "", reply)

    def plus(self, *sections: Section, **changes: Any) -> Self:
        """Return a copy with more sections for an agent to read, and with any fields changed.

        A function member gets the task and the sections as text, unless you pass `input=`.
        """
        if not all(isinstance(section, Section) for section in sections):
            raise TypeError("plus takes sections, such as Section.of(title, value).")
        if sections:
            known = self.prompt.sections
            added = (section for section in sections if not (section.is_rule and section in known))
            prompt = replace(self.prompt, sections=(*known, *added))
            changes["prompt"] = prompt
            if "input" not in changes:
                changes["input"] = prompt.text()
        return type(self)(**vars(self) | changes)

    def cached(self) -> Self:
        """Return a copy whose prompt so far is a prefix that later rounds will send again.

        Rules that are added after it then leave the system message, and so the prefix, unchanged.
        """
        return self.plus(CACHE_POINT, input=self.input) if self._is_worth_caching else self

    def shared(self, *rules: Section, example: tuple[str, ...] = ()) -> Self:
        """Return a copy whose prompt so far is a prefix that several members have in common.

        Each agent's instructions then follow it. All get the `rules`, and `example`, which is a
        task and a good reply. A short prompt is returned as it is, without those.
        """
        if not (self._is_worth_caching and self.prompt.can_be_shared):
            return self
        sections = (*(r for r in rules if r not in self.prompt.sections), *self.prompt.sections)
        prompt = replace(self.prompt, sections=(*sections, OWN_PART), example=example)
        return replace(self, prompt=prompt)

    @property
    def _is_worth_caching(self) -> bool:
        return self.prompt.size() >= _WORTH_CACHING or not isinstance(self.prompt.task, str)

    def identity(self) -> list[Any]:
        """Return data that is the same for two briefs only if they ask the same."""
        shown = [self.prompt.transcript(), self.task, self.input, self.vars, self.results]
        return [*shown, self.item, self.shape and self.shape.name]

    def without_input(self) -> Self:
        """Return a copy without the input, for members that each get only a part of it."""
        kept = (s for s in self.prompt.sections if s.source is not self.input)
        return replace(self, prompt=replace(self.prompt, sections=tuple(kept)), items=None)
