"""Turns whatever a model client raised into the kind of fault that it stands for."""

import json
import re
import time
from collections.abc import Iterator
from email.utils import parsedate_to_datetime
from typing import Any

from langchain_core import exceptions

from ..errors import Fault, ModelError

_NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|balance|credit|funds)|exceeded your current quota|credit balance"
    r"|billing_\w+|(out of|no|not enough) (more )?(credit|quota)|余额不足",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"api[ _]key (is )?not valid|(invalid|incorrect)[ _]api[ _]key", re.I)
_NO_MODEL = re.compile(
    r"model_not_found|(invalid|unknown) model|not a valid model"
    r"|model\b.{0,80}(not found|not exist)",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|(prompt|input) is too long|too many (input )?tokens"
    r"|input token count|request too large|reduce the length",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content[_ ](filter|policy|management)|data_inspection_failed", re.I)
_BODY_CUT = re.compile(r"incomplete chunked read|complete message body")
_STATUS_OF_CLASS = {
    exceptions.ModelAuthenticationError: 401,
    exceptions.ModelPermissionDeniedError: 403,
    exceptions.ModelNotFoundError: 404,
    exceptions.ModelRateLimitError: 429,
    exceptions.ModelInvalidRequestError: 400,
    exceptions.ModelAPIError: 500,
}
_CHECK_KEY = "Check the key in OPENAI_API_KEY, or the one given to the model object."
_CHECK_URL = "Check OPENAI_BASE_URL, which usually ends in /v1."
_LONGEST_QUOTE = 400
NOT_AN_API = f"It answered with an HTML page or text, not an API. {_CHECK_URL}"


def diagnose(error: BaseException) -> Fault:
    if isinstance(error, Fault):
        return error
    if isinstance(error, ModelError):
        return Fault("fatal", str(error))
    # Clients share no base classes, so they are told apart by name, without importing each.
    names = " ".join(kind.__name__ for cause in _causes(error) for kind in type(cause).__mro__)
    said = _said(error)
    if isinstance(error, exceptions.ContextOverflowError):
        return Fault("too_long", f"The prompt is too long for the model: {said}")
    if isinstance(error, exceptions.ModelRefusalError) or "ContentFilter" in names:
        return Fault("filtered", f"The provider declined to answer: {said}", lost=True)
    if "LengthFinishReason" in names:
        message = "The reply was cut off at its token limit."
        return Fault("cut_off", message, needs_room=True, lost=True)
    if any("Event loop is closed" in str(cause) for cause in _causes(error)):
        return Fault("stale", "The model object was last used in another event loop.")
    if status := _status(error):
        return _of_status(status, said, error)
    if "ConnectError" in names or "ConnectTimeout" in names or "ConnectionRefused" in names:
        return Fault("busy", f"Cannot connect. Is the server running? {_CHECK_URL}")
    if "UnsupportedProtocol" in names or "InvalidURL" in names:
        return Fault("fatal", f"That is not an http:// or https:// address. {_CHECK_URL}")
    if "Timeout" in names:
        return Fault("timeout", "No whole reply came in time.", lost=True)
    return _of_broken_reply(error, names, said)


def _of_status(status: int, said: str, error: BaseException) -> Fault:
    told = f"HTTP {status}: {said}"
    whole = f"{error} {_body(error)}"
    if status == 402 or _NO_CREDIT.search(whole):
        return Fault("fatal", f"No quota or credit is left ({told}). Add credit to the account.")
    if status in (401, 403) or _BAD_KEY.search(whole):
        return Fault("fatal", f"The key was refused ({told}). {_CHECK_KEY}")
    if status in (404, 405) or status < 400 or (status < 429 and _NO_MODEL.search(whole)):
        cure = f"Check the model's name. {_CHECK_URL}"
        return Fault("fatal", f"There is no such model or API there ({told}). {cure}")
    if status == 413 or _TOO_LONG.search(whole):
        return Fault("too_long", f"The prompt is too long for the model ({told})")
    if status in (408, 409, 429) or status >= 500:
        message = f"The provider is busy or down ({told}). Try again later."
        return Fault("busy", message, retry_after=_retry_after(error))
    if _FILTERED.search(whole):
        return Fault("filtered", f"The provider declined to answer ({told})")
    param = getattr(error, "param", None)
    return Fault("rejected", f"The request was refused ({told}{f', in {param}' if param else ''})")


def _of_broken_reply(error: BaseException, names: str, said: str) -> Fault:
    unparsed = error.doc if isinstance(error, json.JSONDecodeError) else None
    if "Unexpected response type" in said or (unparsed or "").lstrip().startswith("<"):
        return Fault("fatal", NOT_AN_API)
    body_cut = any(_BODY_CUT.search(str(cause)) for cause in _causes(error))
    if body_cut or unparsed is not None or "IncompleteStream" in names or "No generation" in said:
        return Fault("cut_off", "The reply stopped before its end.", lost=True)
    if "Connection" in names or "TransportError" in names:
        return Fault("busy", "The connection broke. Check the server, and try again.", lost=True)
    if "choices" in said or (isinstance(error, IndexError) and "out of range" in said):
        return Fault("empty_reply", "The reply had no choices.", lost=True)
    if "APIError" in names:
        return Fault("cut_off", f"The reply ended in an error: {said}", lost=True)
    return Fault("error", f"{type(error).__name__}: {said}")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _body(error: BaseException) -> dict[str, Any]:
    """Return the provider's error object, which some providers send with HTTP 200."""
    candidates = [getattr(error, "body", None), *error.args[:1]]
    return next((body for body in candidates if isinstance(body, dict)), {})


def _said(error: BaseException) -> str:
    said = " ".join(str(_body(error).get("message") or error).split())
    return "an HTML page" if re.match(r"<(!doctype|html)", said, re.I) else said[:_LONGEST_QUOTE]


def _status(error: BaseException) -> int | None:
    response = getattr(error, "response", None)
    given = [getattr(source, "status_code", None) for source in (error, response)]
    given += [_body(error).get("code"), getattr(error, "code", None)]
    given += [status for kind, status in _STATUS_OF_CLASS.items() if isinstance(error, kind)]
    if isinstance(error, ValueError) and _body(error):
        given.append(500)
    return next((code for code in given if isinstance(code, int) and 300 <= code < 600), None)


def _retry_after(error: BaseException) -> float | None:
    headers = getattr(getattr(error, "response", None), "headers", {})
    try:
        if milliseconds := headers.get("retry-after-ms"):
            return float(milliseconds) / 1000
        value = headers.get("retry-after", "")
        if value[:1].isdigit():
            return float(value)
        return parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return None
