"""Shows an agent the tool calls that it made in a conversation's earlier turns."""

from collections.abc import Mapping, Sequence

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from ...models.prompt import Prompt, message_of
from ...state import as_text
from ...state.content import digest_of
from ...state.records import ToolUse
from ..tools.names import wire_name
from ..tools.request import RECALLED

_FAILED = "Error: this call did not succeed."
# Mistral takes only ids of nine letters and digits.
_ID_LENGTH = 9


def with_own_calls(prompt: Prompt, agent: Sequence[str], wire_names: Mapping[str, str]) -> Prompt:
    """`agent` is its path. Each turn's messages are the same in every later prompt."""
    messages: list[BaseMessage] = []
    for number, turn in enumerate(prompt.earlier):
        for at, use in enumerate(turn.get("tools", ())):
            if use["agent"] == list(agent):
                name = wire_names.get(use["tool"]) or wire_name(use["tool"])
                messages += _call_and_reply(use, name, digest_of([number, at])[:_ID_LENGTH])
        if turn["speaker"] != "system":
            messages.append(message_of(turn))
    return prompt.with_history(messages)


def _call_and_reply(use: ToolUse, name: str, id: str) -> list[BaseMessage]:
    given, result = use["arguments"], use["result"]
    call = {"id": id, "name": name, "args": given if isinstance(given, dict) else {"input": given}}
    text, status = (_FAILED, "error") if result is None else (as_text(result), "success")
    return [
        AIMessage("", tool_calls=[call], response_metadata={RECALLED: True}),
        ToolMessage(text, tool_call_id=id, status=status),
    ]
