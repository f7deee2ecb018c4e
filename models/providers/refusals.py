"""Reads the status, codes, headers and message out of any provider's error."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from langchain_core import exceptions

_STATUS_OF_CLASS = {
    exceptions.ModelAuthenticationError: 401,
    exceptions.ModelPermissionDeniedError: 403,
    exceptions.ModelNotFoundError: 404,
    exceptions.ModelRateLimitError: 429,
    exceptions.ModelInvalidRequestError: 400,
    exceptions.ModelAPIError: 500,
}
# An error inside a stream comes after the status 200, and has only its code.
_STATUS_OF_CODE = {
    "overloaded_error": 529,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "throttlingexception": 429,
    "serviceunavailableexception": 503,
    "internalserverexception": 500,
    "validationexception": 400,
}


@dataclass(frozen=True)
class Refusal:
    """What a provider said, in one form. The codes and the headers' names are in lower case."""

    status: int | None
    codes: frozenset[str]
    message: str
    body: Mapping[str, Any]
    headers: Mapping[str, str]

    @classmethod
    def of(cls, error: BaseException) -> "Refusal":
        chain = [*causes(error)]
        body = next(filter(None, map(_body, chain)), {})
        named = [body.get(key) for key in ("code", "type", "status")]
        named += [detail.get("reason") for detail in _listed(body, "details")]
        codes = frozenset(str(code).lower() for code in named if code)
        statuses = [*map(_http_status, chain), body.get("code")]
        statuses += [_STATUS_OF_CODE.get(code) for code in sorted(codes)]
        statuses += [code for kind, code in _STATUS_OF_CLASS.items() if isinstance(error, kind)]
        # Some gateways send an error object with the status 200.
        statuses += [500] if isinstance(error, ValueError) and body else []
        status = next((s for s in statuses if isinstance(s, int) and 300 <= s < 600), None)
        message = " ".join(str(body.get("message") or error).split())
        return cls(status, codes, message, body, next(filter(None, map(_headers, chain)), {}))

    @property
    def param(self) -> str | None:
        param = self.body.get("param")
        return param if param and isinstance(param, str) else None

    @property
    def details(self) -> list[Mapping[str, Any]]:
        """Google's typed details, such as the quota that was passed and when to retry."""
        return _listed(self.body, "details")


def causes(error: BaseException | None) -> Iterator[BaseException]:
    seen: list[BaseException] = []
    while error is not None and error not in seen:
        seen.append(error)
        yield error
        error = error.__cause__


def error_object(body: Any) -> dict[str, Any]:
    """Take the error out of the list or the envelope that a provider sends it in."""
    if isinstance(body, str):
        with suppress(ValueError):
            body = json.loads(body)
    body = body[0] if isinstance(body, list) and body else body
    if not isinstance(body, dict):
        return {}
    inner = body.get("error") or body
    return inner if isinstance(inner, dict) else {**body, "message": inner}


def _body(error: Any) -> dict[str, Any]:
    if isinstance(response := getattr(error, "response", None), dict):
        aws = response.get("Error") or {}
        return {"code": aws.get("Code"), "message": aws.get("Message")}
    if isinstance(said := getattr(error, "error", None), str | dict):
        return error_object({"error": said})
    given = [getattr(error, "body", None), getattr(error, "details", None), *error.args[:1]]
    return next((error_object(body) for body in given if isinstance(body, dict | list)), {})


def _http_status(error: Any) -> Any:
    if isinstance(response := getattr(error, "response", None), dict):
        return response.get("ResponseMetadata", {}).get("HTTPStatusCode")
    given = (getattr(source, "status_code", None) for source in (error, response))
    return next(filter(None, given), getattr(error, "code", None))


def _headers(error: Any) -> dict[str, str]:
    if isinstance(response := getattr(error, "response", None), dict):
        headers = response.get("ResponseMetadata", {}).get("HTTPHeaders")
    else:
        headers = getattr(response, "headers", None)
    return {name.lower(): str(value) for name, value in (headers or {}).items()}


def _listed(body: Mapping[str, Any], key: str) -> list[Mapping[str, Any]]:
    found = body.get(key)
    return [one for one in found if isinstance(one, Mapping)] if isinstance(found, list) else []
