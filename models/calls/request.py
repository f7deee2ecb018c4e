"""One request to a model: wait for a slot, reserve from the budget, send, and settle."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from uuid import uuid4

from langchain_core.messages import AIMessage, BaseMessage
from langgraph.errors import GraphBubbleUp

from ...state import as_text
from .. import bridge
from ..errors import Fault, ModelError
from ..providers.client import ModelClient
from ..providers.hangup import current_hangup
from ..providers.options import RequestOptions
from ..providers.quirks import Quirks
from ..providers.specs import model_prices
from ..usage import tokens
from ..usage.budget import Spend
from ..usage.measuring import measure_spend
from ..usage.prices import CacheWrites, PriceList
from .backoff import LONGEST_WAIT
from .health import health_of
from .request_log import RequestLog
from .session import ModelSession
from .streaming import StreamWatcher

_LEAST_HOLD = 0.25
_WORTH_DISCOUNTING = 200


class Sender:
    """Sends the requests of one call to one model, and adds up what they cost."""

    def __init__(
        self, model: ModelClient, prices: PriceList | None, session: ModelSession, log: RequestLog
    ) -> None:
        self._log = log
        self.spent = Spend()
        self._model = model
        self._prices = prices
        self._session = session
        self.health = health_of(model)

    def fair_reply_limit(self, messages: Sequence[BaseMessage], wanted: int) -> int:
        """Return how much of a limit leaves the budget room for the run's other calls."""
        return self._session.budget.fair_share(tokens.at_most(messages), wanted, self._most_price)

    async def send(
        self,
        messages: list[BaseMessage],
        options: RequestOptions,
        quirks: Quirks,
        watcher: StreamWatcher,
    ) -> AIMessage:
        """Lowers `options.reply_limit` to what the budget allows. A failure raises a `Fault`."""
        session = self._session
        async with self._turn():
            if session.fatal_error:
                raise ModelError(session.fatal_error)
            if outage := session.outages.get(self._model.key):
                raise Fault(outage.kind, outage.message)
            if rate := session.settings.rate_limiter:
                await bridge.either(rate.acquire, rate.aacquire)
            reserved = await self._reserve(messages, options)
            options.reply_limit = reserved.output_tokens
            options.timeout = min(options.timeout, max(session.budget.seconds_left, 0.001))
            request_id = uuid4().hex if session.record else ""
            spent: Spend | None = None
            reply: AIMessage | None = None
            self._log.sending()
            try:
                if session.record:
                    await session.record(request_id, False, self._if_lost(reserved, messages))
                reply = await self._invoke(messages, options, quirks, watcher)
                spent = measure_spend(reply, messages, self._prices_of(reply))
                self.health.note_answer()
                return reply
            except (GraphBubbleUp, bridge.Cancelled):
                raise
            except Exception as error:
                fault = self._model.diagnose(error)
                if fault.kind == "fatal":
                    session.outages[self._model.key] = fault
                elif fault.kind == "busy":
                    session.failed_requests.append(fault.message)
                    # This is done before the slot is free, or the next request would slip past.
                    self._hold_others_back(fault)
                spent = self._spent_on_failure(error, fault, messages, watcher.streamed)
                # The client's exception can quote the key.
                raise fault from None
            finally:
                settled = spent or self._if_lost(reserved, messages)
                self.spent = self.spent.plus(settled)
                session.budget.settle(reserved, settled)
                self._log.sent(messages, options, reply, settled)
                if session.record and spent:
                    await session.record(request_id, True, spent)

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        """Take one of the run's slots. A rate limit is waited out without one, for other models."""
        while True:
            async with self._session.limiter:
                if not (wait := self.health.wait_before_sending()):
                    yield
                    return
            await self._session.sleep(wait)

    def _hold_others_back(self, fault: Fault) -> None:
        asked = _LEAST_HOLD if fault.retry_after is None else fault.retry_after
        if fault.status == 429 and asked <= LONGEST_WAIT:
            self.health.hold(asked)

    async def _invoke(
        self,
        messages: list[BaseMessage],
        options: RequestOptions,
        quirks: Quirks,
        watcher: StreamWatcher,
    ) -> AIMessage:
        """A client's own timeout restarts with each byte, so the deadline is kept here."""
        chat, sent, keywords = await self._model.prepare(messages, options, quirks)
        config = watcher.config
        # LangChain would run a client that only blocks in the loop's executor, of few threads.
        if not (bridge.blocking() or self._model.only_blocks):
            async with asyncio.timeout(options.timeout):
                return await chat.ainvoke(sent, config, **keywords)
        token = current_hangup.set(watcher.hangup)
        reply = bridge.in_thread(partial(chat.invoke, sent, config, **keywords))
        current_hangup.reset(token)
        try:
            return await bridge.wait(reply, options.timeout)
        finally:
            if not reply.done():
                watcher.hangup.request()

    async def _reserve(self, messages: Sequence[BaseMessage], options: RequestOptions) -> Spend:
        budget = self._session.budget
        most = tokens.at_most(messages, as_text(options.tools) if options.tools else "")
        try:
            return await budget.reserve(most, options.reply_limit, self._most_price)
        except Fault:
            # One token for each byte is a safe bound, but a small budget then refuses any prose.
            if (discount := tokens.prose_discount(messages)) < _WORTH_DISCOUNTING:
                raise
            return await budget.reserve(most - discount, options.reply_limit, self._most_price)

    def _price(self, read: int, written: int) -> float | None:
        return self._prices(read, written, 0) if self._prices else None

    def _most_price(self, read: int, written: int) -> float | None:
        """A prompt that is written to the provider's cache can cost more than one that is not."""
        if not (self._prices and self._model.takes_cache_marks):
            return self._price(read, written)
        stored = self._prices(read, written, 0, CacheWrites(read))
        return max(stored, self._prices(read, written, 0))

    def _prices_of(self, reply: AIMessage) -> PriceList | None:
        stand_in = self._model.stand_in_for(reply)
        return model_prices(stand_in, self._session.settings) if stand_in else self._prices

    def _spent_on_failure(
        self, error: Exception, fault: Fault, messages: Sequence[BaseMessage], streamed: bool
    ) -> Spend | None:
        """Return what a failed request cost, or `None` if that cannot be known."""
        # OpenAI's SDK raises on JSON that was cut off, and attaches the reply to the error.
        if usage := getattr(getattr(error, "completion", None), "usage", None):
            read, written = usage.prompt_tokens, usage.completion_tokens
            return Spend.of_request(read, written, self._price(read, written))
        if not (fault.lost or streamed):
            return Spend(calls=1)
        if fault.kind == "empty_reply":
            return measure_spend(AIMessage(""), messages, self._prices)
        return None

    def _if_lost(self, reserved: Spend, messages: Sequence[BaseMessage]) -> Spend:
        """A lost request counts as its worst case under a cap, and otherwise as its prompt."""
        if self._session.budget.caps_tokens:
            read, written = reserved.input_tokens, reserved.output_tokens
        else:
            read, written = tokens.typical(messages), 0
        return Spend.of_request(read, written, self._price(read, written))
