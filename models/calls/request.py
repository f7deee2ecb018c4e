"""One request to a model: wait for a slot, reserve, send, settle."""

from collections.abc import Sequence
from uuid import uuid4

from langchain_core.messages import AIMessage, BaseMessage
from langgraph.errors import GraphBubbleUp

from ...state import as_text
from .. import bridge
from ..errors import Fault, ModelError
from ..providers.client import Model, Options
from ..providers.diagnosis import diagnose
from ..usage import tokens
from ..usage.budget import Tally
from ..usage.prices import PriceList
from .session import Account
from .streaming import Flight

_WORTH_SPARING = 200


class Requester:
    """Sends the requests of one call to one model, and adds up what they cost."""

    def __init__(self, model: Model, prices: PriceList | None, account: Account) -> None:
        self.spent = Tally()
        self._model = model
        self._prices = prices
        self._account = account

    async def send(
        self, messages: Sequence[BaseMessage], options: Options, flight: Flight
    ) -> AIMessage:
        """Lowers `options.reply_limit` to what the budget allows. Raises only `Fault`s."""
        account = self._account
        async with account.limiter:
            if account.ended_by:
                raise ModelError(account.ended_by)
            if known := account.out_of_service.get(self._model.key):
                raise Fault(known.kind, known.message)
            if rate := account.settings.rate_limiter:
                await bridge.either(rate.acquire, rate.aacquire)
            share = await self._reserve(messages, options)
            options.reply_limit = share.output_tokens
            request_id = uuid4().hex if account.record else ""
            spent: Tally | None = None
            try:
                if account.record:
                    await account.record(request_id, False, self._if_lost(share, messages))
                chat, keywords = await self._model.prepare(options)
                reply = await flight.send(chat, messages, keywords, options.timeout)
                spent = spending_of(reply, messages, self._prices)
                account.answered[self._model.key] += 1
            except (GraphBubbleUp, bridge.Cancelled):
                raise
            except Exception as error:
                fault = diagnose(error)
                fault.message = self._model.redacted(fault.message)
                if fault.kind == "fatal":
                    account.out_of_service[self._model.key] = fault
                if not (fault.lost or flight.streamed):
                    spent = Tally(calls=1)
                elif fault.kind == "empty_reply":
                    spent = spending_of(AIMessage(""), messages, self._prices)
                # The client's exception can quote the key.
                raise fault from None
            finally:
                settled = spent or self._if_lost(share, messages)
                self.spent = self.spent.plus(settled)
                account.meter.settle(share, settled)
                if account.record and spent:
                    await account.record(request_id, True, spent)
        return reply

    async def _reserve(self, messages: Sequence[BaseMessage], options: Options) -> Tally:
        meter = self._account.meter
        most = tokens.at_most(messages, as_text(options.tools) if options.tools else "")
        try:
            return await meter.reserve(most, options.reply_limit, self._price)
        except Fault:
            # A token for each byte is certain, but would keep a page of prose from a small budget.
            if (spared := tokens.spared_by_prose(messages)) < _WORTH_SPARING:
                raise
            return await meter.reserve(most - spared, options.reply_limit, self._price)

    def _price(self, read: int, written: int) -> float | None:
        return self._prices(read, written, 0) if self._prices else None

    def _if_lost(self, share: Tally, messages: Sequence[BaseMessage]) -> Tally:
        """The worst case where a cap depends on it, and otherwise the prompt alone."""
        if self._account.meter.caps_tokens:
            read, written = share.input_tokens, share.output_tokens
        else:
            read, written = tokens.typical(messages), 0
        return Tally.of_request(read, written, self._price(read, written))


def spending_of(reply: AIMessage, sent: Sequence[BaseMessage], prices: PriceList | None) -> Tally:
    """As the provider reports it, or estimated where it reports nothing."""
    reported = reply.usage_metadata or {}
    read = reported.get("input_tokens") or tokens.typical(sent)
    written = reported.get("output_tokens", 0)
    if not reported.get("total_tokens"):
        written = tokens.typical_in_reply(reply)
    cached = reported.get("input_token_details", {}).get("cache_read") or 0
    return Tally.of_request(read, written, prices(read, written, cached) if prices else None)
