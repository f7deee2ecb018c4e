"""Asks one model until it gives a usable reply, or until asking again cannot help."""

import random
from collections import Counter
from dataclasses import replace
from typing import Any, NoReturn

from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.runnables import RunnableConfig

from ...state.content import abridged
from .. import bridge
from ..errors import Fault
from ..prompt import Section
from ..providers.client import Model, ModelSpec, Options, price_list_of
from ..providers.quirks import room_beside_prompt
from ..shapes import CORRECT_IT, Shape
from .exchange import Call, Reply
from .replies import answer_in, copies, raise_if_echo, raise_if_prompt_was_dropped, with_whole_calls
from .request import Requester
from .session import Account
from .streaming import Flight

DEFAULT_REPLY_LIMIT = 4_096
MOST_ROOM = 16_384
MOST_REQUESTS = 5
"""For bad replies over all of an agent's models, and for each model that is busy."""
_TRIES = {"empty_reply": 3, "cut_off": 3, "bad_output": 2}
_FIRST_BACKOFF = 0.5
_LONGEST_WAIT = 120


class Attempts:
    """The requests to one model. Each fault is either mended for the next request, or raised."""

    def __init__(
        self, call: Call, spec: ModelSpec, model: Model, account: Account, reply: Reply
    ) -> None:
        self._call = call
        self._model = model
        self._account = account
        self._reply = reply
        self._requester = Requester(model, price_list_of(spec, account.settings), account)
        self._faults: Counter[str] = Counter()
        self._limit = call.reply_limit or model.own_limit or DEFAULT_REPLY_LIMIT
        self._schema_is_suspect = False
        self._may_stream = True
        self._prompt = call.prompt
        if call.shape:
            asked = Section.rule("How to reply", call.shape.instruction)
            self._prompt = replace(call.prompt, sections=(*call.prompt.sections, asked))
        self._answered_before = account.answered[model.key]
        self._too_long: int | None = None
        if ceiling := account.prompt_ceilings.get(model.key):
            self._shorten(ceiling)

    @property
    def _schema(self) -> Shape | None:
        """Many servers enforce a schema in a way that rules tool calls out, so it comes late."""
        may_call_tools = self._call.tools and not self._faults["bad_output"]
        return None if self._schema_is_suspect or may_call_tools else self._call.shape

    async def until_usable(self, config: RunnableConfig) -> Any:
        self._reply.model = self._model.name
        try:
            while True:
                self._limit = min(self._limit, self._model.quirks.reply_ceiling or self._limit)
                timeout = self._account.settings.call_timeout
                call = self._call
                options = Options(
                    self._limit,
                    call.temperature,
                    self._schema,
                    timeout,
                    self._may_stream,
                    call.tools,
                )
                flight = Flight(config, has_tools=bool(call.tools))
                try:
                    return await self._ask(options, flight)
                except Fault as fault:
                    flight.discard(fault.kind)
                    self._faults[fault.kind] += 1
                    await self._mend(fault, options, flight)
        finally:
            self._reply.spent = self._reply.spent.plus(self._requester.spent)

    async def _ask(self, options: Options, flight: Flight) -> Any:
        quirks, shape = self._model.quirks, self._call.shape
        options.used |= {"system_role"} - quirks.refused
        messages = self._prompt.messages(system_role="system_role" in options.used)
        message = await self._requester.send(messages, options, flight)
        if shape and self._schema_is_suspect:
            # It worked without the schema, so the schema was what the endpoint refused.
            quirks.refused_schemas.add(shape.instruction)
        if self._model.may_drop_prompt:
            raise_if_prompt_was_dropped(message, messages)
        if self._too_long and isinstance(self._prompt.task, str):
            self._account.prompt_ceilings[self._model.key] = int(self._too_long * 0.8)
        answer = answer_in(message, options.reply_limit, may_call_tools=bool(options.tools))
        if options.tools and (message.tool_calls or message.invalid_tool_calls):
            calls = with_whole_calls(message, answer, flight.streamed_arguments)
            flight.discard("tool_call")
            return calls
        try:
            value = shape.read(answer) if shape else answer
        except Fault as fault:
            correction = HumanMessage(f"{fault}\n{CORRECT_IT}")
            since = (*self._prompt.since, AIMessage(abridged(answer, 2_000)), correction)
            self._prompt = replace(self._prompt, since=since)
            raise
        raise_if_echo(answer, self._prompt.patterns_rules)
        if (
            self._prompt.example
            and not self._call.shape
            and copies(answer, self._prompt.example[1])
        ):
            self._prompt = replace(self._prompt, example=())
            raise Fault("empty_reply", "The reply copied the example in its prompt.")
        if answer != message.text.strip():
            flight.discard("reasoning", replacement=answer)
        return value

    async def _mend(self, fault: Fault, options: Options, flight: Flight) -> None:
        match fault.kind:
            case "busy":
                await self._back_off(fault, options)
            case "stale" if self._faults["stale"] < MOST_REQUESTS:
                pass
            case "rejected":
                self._do_without(fault, options)
            case "too_long":
                self._make_fit(fault, options)
            case "empty_reply" | "cut_off" | "bad_output":
                self._ask_again(fault, options, flight)
            case "timeout":
                message = f"No whole reply came within call_timeout={options.timeout:g} seconds."
                raise Fault("timeout", message)
            case _:
                raise fault

    async def _back_off(self, fault: Fault, options: Options) -> None:
        # Some servers answer 500 to an option that they lack.
        if "response_format" in fault.message and self._learn(fault, options):
            return
        tries = self._faults["busy"]
        asked = max(fault.retry_after or 0, 0)
        if asked > _LONGEST_WAIT:
            self._give_up(f"{fault} It asks for a wait of {asked:.0f} seconds.")
        if tries >= MOST_REQUESTS or self._model.retries_itself:
            # A server that fails on this request while it answers others is not down.
            serving = self._account.answered[self._model.key] > self._answered_before
            if serving and "HTTP 500" in fault.message:
                raise Fault("error", fault.message)
            self._give_up(fault.message)
        backoff = _FIRST_BACKOFF * 2 ** (tries - 1)
        jitter = random.uniform(0, backoff / 2)
        wait = (backoff / 2 if fault.retry_after is None else asked) + jitter
        self._reply.notes.append(f"{fault} Waited {wait:.1f} seconds.")
        await bridge.sleep(wait)

    def _give_up(self, message: str) -> NoReturn:
        outage = Fault("fatal", message)
        self._account.out_of_service[self._model.key] = outage
        raise outage

    def _learn(self, fault: Fault, options: Options) -> bool:
        learnt = self._model.quirks.learn(fault.message, options.used, self._schema, self._limit)
        if learnt:
            self._reply.notes.append(f"The endpoint refused {learnt}. Asked again without it.")
        return learnt is not None

    def _do_without(self, fault: Fault, options: Options) -> None:
        if self._faults["rejected"] < MOST_REQUESTS:
            if self._learn(fault, options):
                return
            if "json_schema" in options.used:
                self._schema_is_suspect = True
                return
        raise Fault("error", fault.message)

    def _make_fit(self, fault: Fault, options: Options) -> None:
        self._reply.bad_replies += 1
        if self._reply.bad_replies >= MOST_REQUESTS:
            raise fault
        if (room := room_beside_prompt(fault.message)) and room < options.reply_limit:
            self._limit = room
            return
        size = self._too_long = self._prompt.size()
        last_try = self._reply.bad_replies == MOST_REQUESTS - 1
        if not self._shorten(0 if last_try else size // (1 + self._faults["too_long"])):
            raise fault
        self._reply.notes.append(fault.message)

    def _shorten(self, size: int) -> bool:
        before = self._prompt.size()
        self._prompt = self._prompt.within(size)
        if (after := self._prompt.size()) < before:
            self._reply.notes.append(
                f"Shortened the prompt from {before:,} to {after:,} characters, by dropping "
                "old turns, the weakest evidence or parts of tools' results."
            )
        return after < before

    def _ask_again(self, fault: Fault, options: Options, flight: Flight) -> None:
        self._reply.bad_replies += 1
        if fault.needs_room and options.reply_limit < self._limit:
            message = f"The budget left room for only {options.reply_limit} tokens. {fault}"
            raise Fault("budget", message)
        shape = self._call.shape
        if (
            self._faults[fault.kind] >= _TRIES[fault.kind]
            or self._reply.bad_replies >= MOST_REQUESTS
            or (fault.kind == "bad_output" and shape and not shape.corrected)
        ):
            raise fault
        if fault.needs_room:
            most = self._model.quirks.reply_ceiling or max(MOST_ROOM, self._limit)
            if self._limit >= most:
                raise fault
            self._limit = min(most, max(4 * self._limit, DEFAULT_REPLY_LIMIT))
        elif fault.lost and not flight.streamed:
            # Nothing came that was a stream. A plain request shows what the server does send.
            self._may_stream = False
        self._reply.notes.append(f"{fault} Asked again.")
