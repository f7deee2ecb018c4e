"""Asks one model until it gives a usable reply, or until asking again cannot help."""

import random
from collections import Counter
from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.runnables import RunnableConfig

from ...state import abridged
from ..errors import Fault
from ..prompt import Section
from ..providers.client import ModelClient, RequestOptions
from ..providers.quirks import room_for_reply
from ..shapes import CORRECT_IT, Shape
from ..usage.prices import PriceList
from .records import ModelCall, ModelReply
from .replies import (
    copies_example,
    extract_answer,
    raise_if_echo,
    raise_if_prompt_was_dropped,
    validate_tool_calls,
)
from .request import LONGEST_WAIT, Sender
from .session import ModelSession
from .streaming import StreamWatcher

DEFAULT_REPLY_LIMIT = 4_096
MOST_ROOM = 16_384
MOST_REQUESTS = 5
"""This caps the bad replies of all of an agent's models together, and the tries at a busy one."""
_TRIES = {"empty_reply": 3, "cut_off": 3, "bad_output": 2}
_FIRST_BACKOFF = 0.5


class RetryLoop:
    """Sends requests to one model. After each fault it changes the next request, or gives up."""

    def __init__(
        self,
        call: ModelCall,
        model: ModelClient,
        prices: PriceList | None,
        session: ModelSession,
        reply: ModelReply,
        *,
        has_fallback: bool,
    ) -> None:
        self._has_fallback = has_fallback
        self._call = call
        self._model = model
        self._session = session
        self._reply = reply
        self._sender = Sender(model, prices, session)
        self._faults: Counter[str] = Counter()
        self._limit = call.reply_limit or model.reply_limit or DEFAULT_REPLY_LIMIT
        self._schema_is_suspect = False
        self._may_stream = True
        self._prompt = call.prompt
        if call.shape:
            asked = Section.rule("How to reply", call.shape.instruction)
            self._prompt = self._prompt.with_standing_rule(asked)
        if call.tools:
            self._prompt = self._prompt.for_tool_loop()
        self._answered_before = self._sender.health.answered
        self._too_long: int | None = None
        if ceiling := session.prompt_ceilings.get(model.key):
            self._shorten(ceiling)

    @property
    def _schema(self) -> Shape | None:
        """An enforced schema often rules out tool calls, so with tools it waits for a bad reply."""
        may_call_tools = self._call.tools and not self._faults["bad_output"]
        return None if self._schema_is_suspect or may_call_tools else self._call.shape

    async def run(self, config: RunnableConfig) -> Any:
        """Return a usable reply's value, or raise the `Fault` that retrying did not cure."""
        call, quirks, timeout = self._call, self._model.quirks, self._session.settings.call_timeout
        self._reply.model = self._model.name
        try:
            while True:
                self._limit = min(self._limit, quirks.reply_ceiling or self._limit)
                options = RequestOptions(
                    self._limit,
                    call.temperature,
                    self._schema,
                    timeout,
                    self._may_stream,
                    call.tools,
                )
                options.used |= {"system_role"} - quirks.refused
                sent = self._prompt.messages(system_role="system_role" in options.used)
                watcher = StreamWatcher(config, self._model.redact, has_tools=bool(call.tools))
                try:
                    message = await self._sender.send(sent, options, watcher)
                    return self._read(message, sent, options, watcher)
                except Fault as fault:
                    watcher.discard(fault.kind)
                    self._faults[fault.kind] += 1
                    await self._recover(fault, options, watcher)
        finally:
            self._reply.spent = self._reply.spent.plus(self._sender.spent)

    def _read(
        self, message: AIMessage, sent: list[Any], options: RequestOptions, watcher: StreamWatcher
    ) -> Any:
        quirks, shape = self._model.quirks, self._call.shape
        if shape and self._schema_is_suspect:
            # It worked without the schema, so the schema was what the endpoint refused.
            quirks.refused_schemas.add(shape.instruction)
        if not self._model.is_openai:
            raise_if_prompt_was_dropped(message, sent)
        if self._too_long and isinstance(self._prompt.task, str):
            self._session.prompt_ceilings[self._model.key] = int(self._too_long * 0.8)
        answer = extract_answer(message, options.reply_limit, may_call_tools=bool(options.tools))
        if options.tools and (message.tool_calls or message.invalid_tool_calls):
            calls = validate_tool_calls(message, answer, watcher.streamed_arguments)
            watcher.discard("tool_call")
            return calls
        try:
            value = shape.read(answer) if shape else answer
        except Fault as fault:
            correction = HumanMessage(f"{fault}\n{CORRECT_IT}")
            since = (*self._prompt.since, AIMessage(abridged(answer, 2_000)), correction)
            self._prompt = replace(self._prompt, since=since)
            raise
        raise_if_echo(answer, self._prompt.builtin_rules)
        if self._prompt.example and not shape and copies_example(answer, self._prompt.example[1]):
            self._prompt = replace(self._prompt, example=())
            raise Fault("empty_reply", "The reply copied the example in its prompt.")
        if answer != message.text.strip():
            watcher.discard("reasoning", replacement=answer)
        return value

    async def _recover(self, fault: Fault, options: RequestOptions, watcher: StreamWatcher) -> None:
        match fault.kind:
            case "busy":
                await self._back_off(fault, options)
            case "stale" if self._faults["stale"] < MOST_REQUESTS:
                pass
            case "rejected":
                self._drop_refused_option(fault, options)
            case "too_long":
                self._fit_context_window(fault, options)
            case "empty_reply" | "cut_off" | "bad_output":
                self._ask_again(fault, options, watcher)
            case "timeout" if self._session.budget.seconds_left <= 0:
                raise self._session.budget.out_of_time()
            case "timeout":
                message = f"No whole reply came within call_timeout={options.timeout:g} seconds."
                if not self._serves_others:
                    self._sender.health.note_outage(message)
                raise Fault("timeout", message)
            case _:
                raise fault

    async def _back_off(self, fault: Fault, options: RequestOptions) -> None:
        # Some servers answer 500 to an option that they lack.
        if "response_format" in fault.message and self._learn(fault, options):
            return
        tries = self._faults["busy"]
        asked = max(fault.retry_after or 0, 0)
        if asked > LONGEST_WAIT:
            raise Fault("fatal", f"{fault} It asks for a wait of {asked:.0f} seconds.")
        is_known_down = self._has_fallback and self._sender.health.outage is not None
        if tries >= MOST_REQUESTS or self._model.retries_itself or is_known_down:
            is_this_request = self._serves_others and "HTTP 500" in fault.message
            raise Fault("error" if is_this_request else "fatal", fault.message)
        backoff = _FIRST_BACKOFF * 2 ** (tries - 1)
        jitter = random.uniform(0, backoff / 2)
        wait = (backoff / 2 if fault.retry_after is None else asked) + jitter
        self._reply.notes.append(f"{fault} Waited {wait:.1f} seconds.")
        await self._session.sleep(wait)

    @property
    def _serves_others(self) -> bool:
        """A server that fails on this request while it answers others is not down."""
        return self._sender.health.answered > self._answered_before

    def _learn(self, fault: Fault, options: RequestOptions) -> bool:
        learnt = self._model.quirks.learn(fault.message, options.used, self._schema, self._limit)
        if learnt:
            self._reply.notes.append(f"The endpoint refused {learnt}. Asked again without it.")
        return learnt is not None

    def _drop_refused_option(self, fault: Fault, options: RequestOptions) -> None:
        if self._faults["rejected"] < MOST_REQUESTS:
            if self._learn(fault, options):
                return
            if "json_schema" in options.used:
                self._schema_is_suspect = True
                return
        raise Fault("error", fault.message)

    def _fit_context_window(self, fault: Fault, options: RequestOptions) -> None:
        self._reply.bad_replies += 1
        if self._reply.bad_replies >= MOST_REQUESTS:
            raise fault
        if (room := room_for_reply(fault.message)) and room < options.reply_limit:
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

    def _ask_again(self, fault: Fault, options: RequestOptions, watcher: StreamWatcher) -> None:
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
        elif fault.lost and not watcher.streamed:
            # The server sent no stream at all, so a plain request will show what it does send.
            self._may_stream = False
        self._reply.notes.append(f"{fault} Asked again.")
