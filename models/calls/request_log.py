"""Tells the log of each request, and keeps it word for word if the run asks for that."""

import logging
import time
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from ...state import as_text
from ..errors import Fault
from ..providers.options import RequestOptions
from ..usage.budget import Spend
from .exchanges import plain_and_keyless, reply_data, request_data
from .records import ModelCall

log = logging.getLogger("rolegraph.models")
log.addHandler(logging.NullHandler())


class RequestLog:
    """Only DEBUG shows a fault's message, since it can quote the prompt or the reply."""

    def __init__(self, call: ModelCall, model: str, kept: list[dict[str, Any]] | None) -> None:
        self._call = call
        self._model = model
        self._kept = kept
        self._exchange: dict[str, Any] = {}
        self._started = 0.0

    @property
    def _wants_text(self) -> bool:
        return self._kept is not None or log.isEnabledFor(logging.DEBUG)

    def sending(self) -> None:
        self._exchange, self._started = {"model": self._model}, time.perf_counter()

    def sent(
        self,
        messages: Sequence[BaseMessage],
        options: RequestOptions,
        reply: AIMessage | None,
        spent: Spend,
    ) -> None:
        if self._wants_text:
            self._note("request", request_data(messages, options))
            self._note("reply", reply and reply_data(reply))
        if self._kept is not None:
            self._kept.append(self._exchange)
        if reply:
            log.info(
                "%s: %s replied in %.2f s, with %d tokens in and %d out",
                *(self._call.member, self._model, time.perf_counter() - self._started),
                *(spent.input_tokens, spent.output_tokens),
            )

    def failed(self, fault: Fault) -> None:
        status = f", HTTP {fault.status}" if fault.status else ""
        log.warning("%s: %s failed (%s%s)", self._call.member, self._model, fault.kind, status)
        if self._wants_text:
            self._note("fault", fault.message)
        self._exchange = {}

    def waiting(self, seconds: float) -> None:
        log.info("%s: waiting %.1f s for %s", self._call.member, seconds, self._model)

    def retrying(self) -> None:
        log.info("%s: asking %s again", self._call.member, self._model)

    def _note(self, part: str, value: Any) -> None:
        self._exchange[part] = value = plain_and_keyless(value, self._call.models)
        if value and log.isEnabledFor(logging.DEBUG):
            log.debug("%s: %s of %s: %s", self._call.member, part, self._model, as_text(value))
