"""Remembers which options an endpoint has refused, so that they are not sent again."""

import re
from dataclasses import dataclass, field

from ..shapes import Shape

_OPTIONS = {
    "temperature": re.compile(r"temperature", re.I),
    "stream_options": re.compile(r"stream_options|include_usage", re.I),
    "system_role": re.compile(r"system.{0,20}(role|instruction|message)|role.{0,60}system", re.I),
    "max_tokens": re.compile(r"max_tokens.{0,80}(not supported|max_completion_tokens)", re.I),
    "json_schema": re.compile(r"response_format|json_schema|structured output|grammar", re.I),
}
_THIS_SCHEMA = re.compile(r"invalid (json )?schema|additionalProperties|not permitted", re.I)
_LIMIT_TOO_HIGH = re.compile(r"max_(completion_|output_|new_)?tokens", re.I)
_WINDOW = re.compile(r"maximum context length is (\d+)")
_PROMPT_TOKENS = re.compile(r"(\d+) (?:in the messages|input tokens)")
_SMALLEST_CEILING = 256


@dataclass
class Quirks:
    refused: set[str] = field(default_factory=set)
    refused_schemas: set[str] = field(default_factory=set)
    reply_ceiling: int | None = None

    def takes_schema(self, shape: Shape) -> bool:
        return "json_schema" not in self.refused and shape.instruction not in self.refused_schemas

    def learn(self, complaint: str, used: set[str], shape: Shape | None, limit: int) -> str | None:
        """Note the option that an error message complains of, and return its name."""
        if shape and "json_schema" in used and _THIS_SCHEMA.search(complaint):
            self.refused_schemas.add(shape.instruction)
            return f"the schema of {shape.name}"
        for option, pattern in _OPTIONS.items():
            if option in used and pattern.search(complaint):
                self.refused.add(option)
                return option
        if _LIMIT_TOO_HIGH.search(complaint) and limit > _SMALLEST_CEILING:
            named = [n for n in map(int, re.findall(r"\d+", complaint)) if 1000 <= n < limit]
            self.reply_ceiling = max(named, default=limit // 2)
            return f"a reply limit of {limit}"
        return None


def room_for_reply(complaint: str) -> int | None:
    """vLLM counts the reply limit against the window, so a prompt that fits can be refused."""
    window, prompt = _WINDOW.search(complaint), _PROMPT_TOKENS.search(complaint)
    room = int(window[1]) - int(prompt[1]) if window and prompt else 0
    return room if room >= _SMALLEST_CEILING else None
