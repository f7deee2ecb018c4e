"""Turns whatever a model client raised into the kind of fault that it stands for.

The status and the provider's codes decide. Wording is read only where they leave a choice, since
one provider's words for a busy minute are another's for an empty account.
"""

import json
import re
from dataclasses import replace
from typing import Literal, NamedTuple

from langchain_core import exceptions

from ..errors import Fault, ModelError
from .quirks import RESPONSES_API
from .rate_limits import wait_asked
from .refusals import Refusal, causes

Cause = Literal[
    "no_credit", "daily_quota", "bad_key", "no_model", "too_long", "filtered", "busy", "rejected"
]

_CODES: dict[Cause, set[str]] = {
    "no_credit": {
        "insufficient_quota",
        "exceeded_current_quota_error",
        "billing_error",
        "billing_hard_limit_reached",
        "billing_not_active",
        "arrearage",
    },
    "bad_key": {"invalid_api_key", "api_key_invalid", "expiredtokenexception"},
    "no_model": {"model_not_found", "deploymentnotfound", "model_decommissioned"},
    "too_long": {"context_length_exceeded", "exceed_context_size_error", "request_too_large"},
    "filtered": {"content_filter", "content_policy_violation", "data_inspection_failed"},
    "busy": {"throttlingexception", "modelnotreadyexception", "modelerrorexception"},
}
_NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|balance|credit|funds)|credit balance|free allocated quota"
    r"|(out of|no|not enough) (more )?(credit|quota)|余额不足",
    re.IGNORECASE,
)
_OVER_QUOTA = re.compile(r"exceeded your current quota", re.IGNORECASE)
_FOR_A_MINUTE = re.compile(
    r"per[ _-]?(min|sec)|\b[RT]P[MS]\b|#token-limit|rate.limit|(?<!free )allocated quota", re.I
)
_NEVER_FITS = re.compile(r"request too large", re.IGNORECASE)
_WORDINGS: dict[Cause, re.Pattern[str]] = {
    "no_credit": _NO_CREDIT,
    "bad_key": re.compile(r"api[ _]key (is )?not valid|(invalid|incorrect)[ _]api[ _]key", re.I),
    "too_long": re.compile(
        r"context[ _](length|size|window|limit)|(prompt|input) is too long|too many (input )?tokens"
        r"|input token count|request too large|reduce the length|`inputs` tokens"
        r"|range of input length|longer than the maximum model length",
        re.IGNORECASE,
    ),
    "no_model": re.compile(
        r"(invalid|unknown) model|not a valid model|model identifier is invalid"
        r"|model\b.{0,80}(not found|not exist)|on-demand throughput",
        re.IGNORECASE,
    ),
    "filtered": re.compile(
        r"content[_ ](filter|policy|management)|requires moderation|(input|prompt) was flagged",
        re.IGNORECASE,
    ),
}
_NO_TOOLS = re.compile(r"does(n.t| not) support tool|support tool use|auto-tool-choice", re.I)
_BODY_CUT = re.compile(r"incomplete chunked read|complete message body|missing message_?[sS]top")
_NO_CONNECTION = re.compile(
    r"Connect(or)?Error|ConnectTimeout|ConnectionRefused|EndpointConnection"
)
_LONGEST_QUOTE = 400


class Cures(NamedTuple):
    """The environment variables that hold a provider's key and its address."""

    key_variable: str | None = "OPENAI_API_KEY"
    url_variable: str | None = "OPENAI_BASE_URL"

    @property
    def key(self) -> str:
        if not self.key_variable:
            return "Check the provider's key."
        return f"Check the key in {self.key_variable}, or the one given to the model object."

    @property
    def url(self) -> str:
        if self.url_variable == "OPENAI_BASE_URL":
            return "Check OPENAI_BASE_URL, which usually ends in /v1."
        return f"Check {self.url_variable or 'the address'}."

    @property
    def not_an_api(self) -> str:
        return f"It answered with an HTML page or text, not an API. {self.url}"


OPENAI_CURES = Cures()


def diagnose(error: BaseException, cures: Cures = OPENAI_CURES) -> Fault:
    if isinstance(error, Fault):
        return error
    if isinstance(error, ModelError):
        return Fault("fatal", str(error))
    if any("Event loop is closed" in str(cause) for cause in causes(error)):
        return Fault("stale", "The model object was last used in another event loop.")
    refusal = Refusal.of(error)
    is_overflow = isinstance(error, exceptions.ContextOverflowError)
    if refusal.status:
        cause = _cause_of(refusal, refusal.status)
        # LangChain chooses this class by wording, which also matches some rate limits.
        cause = "too_long" if is_overflow and cause == "rejected" else cause
        fault = _fault_for(cause, refusal, cures)
        return replace(fault, status=refusal.status, param=refusal.param)
    if is_overflow or refusal.codes & _CODES["too_long"]:
        return Fault("too_long", f"The prompt is too long for the model: {_quote(refusal)}")
    return _of_no_status(error, refusal, cures)


def _cause_of(refusal: Refusal, status: int) -> Cause:
    coded: Cause | None = next((c for c, codes in _CODES.items() if codes & refusal.codes), None)
    worded: list[Cause] = [c for c, words in _WORDINGS.items() if words.search(refusal.message)]
    if status == 429:
        return _cause_of_429(refusal, coded)
    if coded:
        return coded
    if status == 403:
        # OpenRouter answers so to a prompt that its moderation flagged.
        metadata = refusal.body.get("metadata")
        if "filtered" in worded or (isinstance(metadata, dict) and metadata.get("reasons")):
            return "filtered"
        return "no_credit" if "no_credit" in worded else "bad_key"
    if status in (400, 404) and RESPONSES_API.search(refusal.message):
        return "rejected"
    if status in (404, 405) or status < 400:
        return "no_model"
    if status in (401, 402, 413):
        return "bad_key" if status == 401 else "no_credit" if status == 402 else "too_long"
    if status in (408, 409) or status > 500:
        return "busy"
    if status == 500:
        # Local servers and gateways give this status to faults of the request too.
        return worded[0] if worded and worded[0] in ("too_long", "no_credit", "bad_key") else "busy"
    if refusal.param not in (None, "model"):
        worded = [cause for cause in worded if cause != "no_model"]
    return worded[0] if worded else "rejected"


def _cause_of_429(refusal: Refusal, coded: Cause | None) -> Cause:
    """The same status serves a busy minute, a spent day, an empty account and a huge prompt."""
    violations = [v for detail in refusal.details for v in detail.get("violations", ())]
    if any("PerDay" in str(violation) for violation in violations):
        return "daily_quota"
    said = refusal.message
    if coded == "busy" or violations:
        return "busy"
    if _NEVER_FITS.search(said):
        return "too_long"
    # DashScope gives OpenAI's code for an empty account to its limit on tokens per minute.
    if _FOR_A_MINUTE.search(said) or wait_asked(replace(refusal, status=None)):
        return "busy"
    if coded == "no_credit" or _NO_CREDIT.search(said):
        return "no_credit"
    is_googles = "resource_exhausted" in refusal.codes
    is_for_good = _OVER_QUOTA.search(said) and not is_googles and wait_asked(refusal) is None
    return "no_credit" if is_for_good else "busy"


def _fault_for(cause: Cause, refusal: Refusal, cures: Cures) -> Fault:
    told = f"HTTP {refusal.status}: {_quote(refusal)}"
    match cause:
        case "no_credit":
            cure = "Add credit to the account."
            return Fault("fatal", f"No quota or credit is left ({told}). {cure}")
        case "daily_quota":
            cure = "Wait until it is renewed, or raise it."
            return Fault("fatal", f"The day's quota is used up ({told}). {cure}")
        case "bad_key":
            return Fault("fatal", f"The key was refused ({told}). {cures.key}")
        case "no_model":
            cure = f"Check the model's name. {cures.url}"
            return Fault("fatal", f"There is no such model or API there ({told}). {cure}")
        case "too_long":
            return Fault("too_long", f"The prompt is too long for the model ({told})")
        case "filtered":
            return Fault("filtered", f"The provider declined to answer ({told})")
        case "busy":
            is_limit = refusal.status == 429
            state = "A rate limit was reached" if is_limit else "The provider is busy or down"
            message = f"{state} ({told}). Try again later."
            return Fault("busy", message, retry_after=wait_asked(refusal))
        case "rejected":
            where = f", in {refusal.param}" if refusal.param else ""
            cure = ". Choose a model that can call tools." if _NO_TOOLS.search(told) else ""
            return Fault("rejected", f"The request was refused ({told}{where}){cure}")


def _of_no_status(error: BaseException, refusal: Refusal, cures: Cures) -> Fault:
    # Clients share no base classes, so they are told apart by name, without importing each.
    names = " ".join(kind.__name__ for cause in causes(error) for kind in type(cause).__mro__)
    said = _quote(refusal)
    is_filtered = "ContentFilter" in names or "content filter being triggered" in said
    if is_filtered or isinstance(error, exceptions.ModelRefusalError):
        return Fault("filtered", f"The provider declined to answer: {said}", lost=True)
    if "LengthFinishReason" in names:
        message = "The reply was cut off at its token limit."
        return Fault("cut_off", message, needs_room=True, lost=True)
    is_keyless = any("resolve authentication" in str(cause) for cause in causes(error))
    if is_keyless or "CredentialsError" in names or "TokenRetrievalError" in names:
        return Fault("fatal", f"There is no usable key ({said}). {cures.key}")
    if _NO_CONNECTION.search(names) or "Failed to connect" in said:
        return Fault("busy", f"Cannot connect. Is the server running? {cures.url}")
    if "UnsupportedProtocol" in names or "InvalidURL" in names:
        return Fault("fatal", f"That is not an http:// or https:// address. {cures.url}")
    if "Timeout" in names:
        return Fault("timeout", "No whole reply came in time.", lost=True)
    return _of_broken_reply(error, names, said, cures)


def _of_broken_reply(error: BaseException, names: str, said: str, cures: Cures) -> Fault:
    unparsed = next((c.doc for c in causes(error) if isinstance(c, json.JSONDecodeError)), None)
    is_text = re.search(r"Unexpected response type|'str' object has no attr|No 'output' key", said)
    if is_text or (unparsed or "").lstrip().startswith("<"):
        return Fault("fatal", cures.not_an_api)
    body_cut = any(_BODY_CUT.search(str(cause)) for cause in causes(error))
    if body_cut or unparsed is not None or "IncompleteStream" in names or "No generation" in said:
        return Fault("cut_off", "The reply stopped before its end.", lost=True)
    if re.search(r"Connection|TransportError|ProtocolError|ServerDisconnected", names):
        return Fault("busy", "The connection broke. Check the server, and try again.", lost=True)
    if "choices" in said or (isinstance(error, IndexError) and "out of range" in said):
        return Fault("empty_reply", "The reply had no choices.", lost=True)
    if re.search(r"APIError|ResponseError|EventStreamError", names):
        return Fault("cut_off", f"The reply ended in an error: {said}", lost=True)
    return Fault("error", f"{type(error).__name__}: {said}")


def _quote(refusal: Refusal) -> str:
    is_page = re.match(r"<(!doctype|html)", refusal.message, re.IGNORECASE)
    return "an HTML page" if is_page else refusal.message[:_LONGEST_QUOTE]
