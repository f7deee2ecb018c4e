"""Remembers which options a model has refused, so that they are not sent to it again."""

import re
from dataclasses import dataclass, field

from ..errors import Fault
from ..shapes import Shape
from .options import RequestOptions

OLD_LIMIT, NEW_LIMIT = "max_tokens", "max_completion_tokens"

_UNSUPPORTED = re.compile(
    r"unsupported|not support|unrecogni[sz]ed|unknown (param|field|arg)|deprecated"
    r"|not (permitted|allowed)|extra_forbidden|use '?max_",
    re.IGNORECASE,
)
_OUT_OF_RANGE = re.compile(
    r"range|between|(above|below)[ _]m(ax|in)|(less|greater|more) than|at (most|least)|[<>]=?\s*\d",
    re.IGNORECASE,
)
_OPTIONS = {
    "stream_options": re.compile(r"stream_options|include_usage", re.I),
    "reasoning_fields": re.compile(r"reasoning_content|reasoning_details|extra_content", re.I),
    "thinking": re.compile(r"enable_thinking must be", re.I),
    "plain_request": re.compile(r"only supports? stream", re.I),
    "system_role": re.compile(r"system.{0,20}(role|instruction|message)|role.{0,60}system", re.I),
    "cache_marks": re.compile(r"cache_control|cachePoint|prompt caching", re.I),
}
RESPONSES_API = re.compile(r"v1/responses|responses api|chatCompletion operation does not", re.I)
_ANY_SCHEMA = re.compile(
    r"response_format|json_schema|structured output|output[_ ]?(config|format)|mime type|json mode",
    re.IGNORECASE,
)
_THIS_SCHEMA = re.compile(
    r"invalid (json )?schema|additionalProperties|format\.schema|too complex|grammar", re.I
)
_LIMIT = re.compile(r"max_?(completion|output|new)?_?tokens|maximum tokens you requested", re.I)
_LIMIT_TOO_LOW = re.compile(r"must be (greater|at least)|below[ _]min|budget_tokens", re.I)
_WINDOW = re.compile(r"(?:maximum context length is|must be <=|\d >) (\d+)")
_PROMPT_TOKENS = re.compile(
    r"(\d+) (?:in the messages|input tokens|`inputs` tokens)|context limit: (\d+)"
)
_ONLY_A_BOUND = re.compile(r"at least \d+ input tokens")
_SMALLEST_CEILING = 256


@dataclass
class Quirks:
    refused: set[str] = field(default_factory=set)
    refused_schemas: set[str] = field(default_factory=set)
    refused_temperatures: set[float] = field(default_factory=set)
    limit_name: str | None = None
    reply_ceiling: int | None = None
    prompt_ceilings: dict[int | None, int] = field(default_factory=dict)
    """For an agent's reply limit, the tokens that conversations keep to since one was too long."""

    def takes_schema(self, shape: Shape, *, with_tools: bool) -> bool:
        if "json_schema" in self.refused or shape.instruction in self.refused_schemas:
            return False
        return not (with_tools and "json_schema_with_tools" in self.refused)

    def takes_temperature(self, value: float) -> bool:
        return "temperature" not in self.refused and value not in self.refused_temperatures

    def needs_responses_api(self, *, with_tools: bool) -> bool:
        if with_tools and "chat_completions_with_tools" in self.refused:
            return True
        return "chat_completions" in self.refused

    def adopt(self, other: "Quirks") -> None:
        """Take on what is known in `other`. The sets are replaced, as other threads read them."""
        self.refused = self.refused | other.refused
        self.refused_schemas = self.refused_schemas | other.refused_schemas
        self.refused_temperatures = self.refused_temperatures | other.refused_temperatures
        self.limit_name = other.limit_name or self.limit_name
        ceilings = filter(None, [self.reply_ceiling, other.reply_ceiling])
        self.reply_ceiling = min(ceilings, default=None)

    def learn(self, fault: Fault, sent: RequestOptions) -> str | None:
        """Note the option that a refusal complains of, and describe it.

        Return `None` where the request is at fault, and no other request would be refused alike.
        """
        said, used = fault.message, sent.used
        if "chat_completions" in used and RESPONSES_API.search(said):
            self._refuse("chat_completions", sent)
            return "the Chat Completions API"
        # This comes early, since such a complaint quotes the schema's own names.
        if "json_schema" in used and _THIS_SCHEMA.search(said):
            return self._refuse_this_schema(sent)
        if "temperature" in used and _is_about(fault, "temperature"):
            return self._learn_temperature(said, sent.temperature or 0)
        for name, other in ((OLD_LIMIT, NEW_LIMIT), (NEW_LIMIT, OLD_LIMIT)):
            is_refused = name in used and _is_about(fault, name) and _UNSUPPORTED.search(said)
            if is_refused and not _OUT_OF_RANGE.search(said):
                self.limit_name = other
                return name
        for option, pattern in _OPTIONS.items():
            if option in used and pattern.search(said):
                self.refused.add(option)
                return option
        if "json_schema" in used and _ANY_SCHEMA.search(said):
            self._refuse("json_schema", sent)
            return "json_schema"
        if _LIMIT.search(said):
            return self._learn_ceiling(said, sent.reply_limit)
        # Many servers do not say what they refuse, and an enforced schema is the usual cause.
        return self._refuse_this_schema(sent) if "json_schema" in used else None

    def _refuse(self, option: str, sent: RequestOptions) -> None:
        self.refused.add(f"{option}_with_tools" if sent.tools else option)

    def _refuse_this_schema(self, sent: RequestOptions) -> str:
        assert sent.shape
        self.refused_schemas.add(sent.shape.instruction)
        return f"the schema of {sent.shape.name}"

    def _learn_temperature(self, said: str, value: float) -> str | None:
        is_usual = 0 <= value <= 1
        if _OUT_OF_RANGE.search(said) or not (is_usual or _UNSUPPORTED.search(said)):
            return None
        if is_usual:
            self.refused.add("temperature")
        else:
            self.refused_temperatures.add(value)
        return "temperature"

    def _learn_ceiling(self, said: str, limit: int) -> str | None:
        if limit <= _SMALLEST_CEILING or _LIMIT_TOO_LOW.search(said):
            return None
        named = [n for n in map(int, re.findall(r"\d+", said)) if 1000 <= n < limit]
        self.reply_ceiling = max(named, default=limit // 2) - ("(exclusive)" in said)
        return f"a reply limit of {limit}"


def room_for_reply(complaint: str) -> int | None:
    """Some servers count the reply limit against the window, and so refuse a prompt that fits."""
    window, prompt = _WINDOW.search(complaint), _PROMPT_TOKENS.search(complaint)
    if not (window and prompt) or is_only_a_bound(complaint):
        return None
    room = int(window[1]) - int(prompt[1] or prompt[2])
    return room if room >= _SMALLEST_CEILING else None


def is_only_a_bound(complaint: str) -> bool:
    """vLLM stops counting one token past what would fit, so the prompt may be far longer."""
    return bool(_ONLY_A_BOUND.search(complaint))


def _is_about(fault: Fault, name: str) -> bool:
    return fault.param == name if fault.param else name in fault.message.lower()
