"""Reads a person's decision to approve, edit or reject something."""

import json
import re
from collections.abc import Callable
from typing import Any

from ...models import Fault, Shape
from ..runtime.schemas import TEXT

_YES = re.compile(
    r"(y|yes|ok|okay|approved?|accept|true|是的?|好的?|同意|批准|通过)[.!。！]?", re.I
)
_NO = re.compile(
    r"(?:(?:n|no|reject(?:ed)?|false)\b|否|不同意|不行|拒绝)[\s:,.：，。]*(.*)", re.I | re.S
)
_EDIT = re.compile(r"(?:edit\b|修改)[\s:：]*(.+)", re.I | re.S)
_YES_OR_NO = re.compile(
    r"(y|yes|ok|okay|approved?|accept|true|n|no|reject(ed)?|false|sure|fine|looks good|lgtm)\b"
    r"|是的?|好的?|同意|批准|通过|否|不同意|不行|拒绝",
    re.I,
)
_DECISIONS = ("approve", "edit", "reject")


def is_yes(text: str) -> bool:
    return _YES.fullmatch(text) is not None


def _could_be_either(text: str, value: Any) -> bool:
    """Words that open with a yes or a no may be a decision, or may be the new result."""
    if text.casefold() in ("approve", "reject") or not _YES_OR_NO.match(text):
        return False
    is_plain = _YES_OR_NO.fullmatch(text.rstrip(".!。！")) is not None
    return not is_plain or _YES_OR_NO.fullmatch(str(value).rstrip(".!。！")) is not None


def decision_shape(
    name: str, value: Any, check_edit: Callable[[Any], Any], *, text_is_edit: bool
) -> Shape:
    """Nothing but a clear yes approves. Other words are a rejection, unless `text_is_edit`."""

    def parse(given: Any) -> dict[str, Any]:
        if isinstance(given, dict) and isinstance(given.get("approved"), bool):
            given = {**given, "decision": "approve" if given["approved"] else "reject"}
        if isinstance(given, bool):
            given = {"decision": "approve" if given else "reject"}
        if not isinstance(given, dict) or given.get("decision") not in _DECISIONS:
            raise ValueError(f"decision must be one of {', '.join(_DECISIONS)}.")
        decision, comment = given["decision"], str(given.get("comment") or "")
        try:
            chosen = check_edit(given.get("value")) if decision == "edit" else value
        except Fault as fault:
            raise ValueError(fault.message) from None
        return {"decision": decision, "value": chosen, "comment": comment}

    def typed(text: str) -> Any:
        if text_is_edit and _could_be_either(text, value):
            raise ValueError(
                "That is unclear. Answer approve, reject, or edit and the result to use."
            )
        if is_yes(text):
            return True
        if no := _NO.fullmatch(text):
            return {"decision": "reject", "comment": no[1]}
        if edit := _EDIT.fullmatch(text):
            return {"decision": "edit", "value": edit[1] if text_is_edit else json.loads(edit[1])}
        if text_is_edit:
            return {"decision": "edit", "value": text}
        return text if text.startswith("{") else {"decision": "reject", "comment": text}

    other = "give the result to use" if text_is_edit else "edit followed by the JSON to use"
    fields = {"decision": {"enum": list(_DECISIONS)}, "value": {}, "comment": TEXT}
    schema = {"type": "object", "properties": fields, "required": ["decision"]}
    return Shape(name, schema, parse, hint=f"Answer yes, or no and why, or {other}.", typed=typed)
