"""Structured output: the schema to ask a member for, and the parsing of its reply."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from .errors import Fault

CORRECT_IT = "Reply again, with the corrected JSON alone."
_OPENER = re.compile(r"[{\[]")
_JSON_START = re.compile(r'\{\s*"|\[\s*["{]')
_DECODER = json.JSONDecoder(strict=False)
_NOT_STRICT = {"oneOf", "allOf", "not", "patternProperties", "prefixItems", "uniqueItems"}
_TYPED = {"type", "anyOf", "$ref", "enum", "const"}


@dataclass(frozen=True)
class Shape:
    """The form of data that a role needs from its member. `Shape.of(PydanticClass)` makes one."""

    name: str
    schema: dict[str, Any]
    """The JSON Schema that an agent is asked to follow."""
    parse: Callable[[Any], Any]
    """Returns the value to pass on, or raises `ValueError`. It must accept its own output."""
    gist: Callable[[Any], Any] | None = None
    """Returns the part of a value that voters must agree on, if that is not all of it."""
    optional: bool = False
    """Whether `None` counts as an answer, and is passed to `parse`."""
    corrected: bool = True
    """Whether an agent is asked once more after a bad reply. A pattern may do that itself."""
    hint: str = ""
    """Tells a person how to answer."""
    typed: Callable[[str], Any] | None = None
    """Turns what a person typed into what `parse` takes."""

    @classmethod
    def of(cls, model: type[BaseModel]) -> Self:
        def parse(value: Any) -> Any:
            return model.model_validate_json(json.dumps(value)).model_dump(mode="json")

        return cls(model.__name__, model.model_json_schema(), parse)

    @classmethod
    def with_fields(cls, name: str, parse: Callable[[Any], Any], **fields: dict[str, Any]) -> Self:
        return cls(name, {"type": "object", "properties": fields, "required": [*fields]}, parse)

    @cached_property
    def instruction(self) -> str:
        """The schema as a line of the prompt, since many endpoints ignore `response_format`."""
        schema = json.dumps(self.schema, ensure_ascii=False, separators=(",", ":"))
        return f"Reply with JSON alone, following this schema:\n{schema}"

    @cached_property
    def response_format(self) -> dict[str, Any]:
        try:
            schema, strict = _strict(self.schema), self.schema.get("type") == "object"
        except _NeverStrict:
            schema, strict = self.schema, False
        name = re.sub(r"[^A-Za-z0-9_-]", "_", self.name)[:64]
        described = {"name": name, "schema": schema, "strict": strict}
        return {"type": "json_schema", "json_schema": described}

    @property
    def is_strict(self) -> bool:
        """Whether strict mode takes the schema, and keeps its meaning."""
        return self.response_format["json_schema"]["strict"]

    def read(self, result: Any) -> Any:
        """Parse data, or text that holds JSON among other words. Raise a `Fault` if none fits."""
        problems: list[str] = []
        for candidate in _readings(result):
            try:
                if isinstance(result, str):
                    self._refuse_own_schema(candidate)
                return self.parse(candidate)
            except ValidationError as error:
                problems.append("; ".join(map(_told, error.errors()[:5])))
            except ValueError as error:
                problems.append(str(error))
        # The first candidate is the raw text, so the error of the second is the more useful one.
        raise Fault("bad_output", f"The reply is not a valid {self.name}: {problems[:2][-1]}")

    def _refuse_own_schema(self, given: Any) -> None:
        """Reject a reply that only copies the schema back, as weak models do."""
        if not (isinstance(given, dict) and given.get("type") == "object"):
            return
        fields, own = given.get("properties"), self.schema.get("properties", {}).keys()
        if own and isinstance(fields, dict) and fields.keys() == own and own.isdisjoint(given):
            raise ValueError(f"That is its schema. Give the values of {', '.join(own)}.")


class _NeverStrict(Exception):
    """Strict mode would refuse the schema, or would change what it means."""


def _strict(schema: dict[str, Any]) -> dict[str, Any]:
    is_object = schema.get("type") == "object"
    free = is_object and ("properties" not in schema or schema.get("additionalProperties"))
    if free or _NOT_STRICT & schema.keys() or not _TYPED & schema.keys():
        raise _NeverStrict
    if "$ref" in schema and "$defs" not in schema:
        return {"$ref": schema["$ref"]}
    strict = {key: value for key, value in schema.items() if key != "default"}
    for key in {"properties", "$defs"} & strict.keys():
        strict[key] = {name: _strict(part) for name, part in strict[key].items()}
    if "items" in strict:
        strict["items"] = _strict(strict["items"])
    if "anyOf" in strict:
        strict["anyOf"] = [_strict(part) for part in strict["anyOf"]]
    if is_object:
        strict |= {"required": [*strict["properties"]], "additionalProperties": False}
    return strict


def _readings(result: Any) -> Iterator[Any]:
    yield result
    if isinstance(result, str):
        yield from _json_in(result)


def _json_in(text: str) -> list[Any]:
    """Find the complete JSON values in a text. Objects come before lists, and later ones first."""
    found: list[Any] = []
    position = 0
    while opener := _OPENER.search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, opener.start())
            found.append(value)
        except RecursionError:
            raise Fault("bad_output", "The reply's JSON is nested too deeply.") from None
        except json.JSONDecodeError as error:
            position = max(opener.end(), error.pos)
            if not _JSON_START.match(text, opener.start()):
                continue
            # A whole value inside a broken one is a fragment, and must not pass for the reply.
            if error.msg.startswith("Unterminated") or not text[error.pos :].strip("` \n"):
                raise Fault("cut_off", "The reply's JSON stops before its end.") from None
            if not found:
                raise Fault("bad_output", f"The reply is not valid JSON: {error}") from None
            break
    found.reverse()
    return sorted(found, key=lambda value: not isinstance(value, dict))


def _told(error: Any) -> str:
    return ": ".join(filter(None, [".".join(map(str, error["loc"])), error["msg"]]))
