"""Asks one model until it gives a usable reply, or until asking again cannot help."""

from collections import Counter
from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.runnables import RunnableConfig

from ...state import abridged
from ..errors import Fault
from ..prompt import Section
from ..providers.client import ORIGIN, ModelClient
from ..providers.options import RequestOptions
from ..providers.quirks import Quirks, is_only_a_bound, room_for_reply
from ..shapes import CORRECT_IT, Shape
from ..usage import tokens
from ..usage.prices import PriceList
from .backoff import LONGEST_WAIT, Backoff
from .dropped_prompts import PromptDropped, count_of, raise_if_prompt_was_dropped
from .records import DEFAULT_REPLY_LIMIT, ModelCall, ModelReply
from .replies import copies_example, extract_answer, raise_if_echo
from .request import Sender
from .request_log import RequestLog
from .session import ModelSession
from .streaming import StreamWatcher
from .tool_calls import CALL_IT_AGAIN, read_tool_calls

MOST_ROOM = 16_384
MOST_REQUESTS = 5
"""This caps the bad replies of all of an agent's models together, and the refusals by each."""
_TRIES = {"empty_reply": 3, "cut_off": 3, "bad_output": 2}
_SHORT_REPLY = 1_024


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
        kept = reply.exchanges if session.settings.trace_prompts else None
        self._log = RequestLog(call, model.name, kept)
        self._sender = Sender(model, prices, session, self._log)
        self._faults: Counter[str] = Counter()
        self._backoff = Backoff(has_fallback=has_fallback)
        self._quirks = model.quirks
        self._has_misfit = False
        self._may_stream = True
        self._prompt = call.prompt
        if call.shape:
            asked = Section.rule("How to reply", call.shape.instruction)
            self._prompt = self._prompt.with_standing_rule(asked)
        if call.tools:
            self._prompt = self._prompt.for_tool_loop()
        self._answered_before = self._sender.health.answered
        self._prompt_ceiling: int | None = None
        self._too_many_tokens: int | None = None
        if ceiling := session.prompt_ceilings.get(model.key):
            self._shorten(ceiling)
        self._limit = call.reply_limit or self._first_limit()

    def _first_limit(self) -> int:
        usual, own = DEFAULT_REPLY_LIMIT + self._model.thinking_budget, self._model.reply_limit
        if not (own and own > usual and self._session.budget.caps_tokens):
            return own or usual
        # Each call reserves its whole limit, so a huge one would leave no room for any other call.
        return max(usual, self._sender.fair_reply_limit(self._prompt.messages(), own))

    @property
    def _schema(self) -> Shape | None:
        """A schema that would rule out tools or spoil a shared prefix waits for a bad reply."""
        spoils_prefix = self._prompt.is_shared and self._model.caches_schema
        can_wait = (self._call.tools or spoils_prefix) and not self._has_misfit
        return None if can_wait else self._call.shape

    async def run(self, config: RunnableConfig) -> Any:
        """Return a usable reply's value, or raise the `Fault` that retrying did not cure."""
        call, timeout = self._call, self._session.settings.call_timeout
        self._reply.model = self._model.name
        try:
            while True:
                self._limit = min(self._limit, self._quirks.reply_ceiling or self._limit)
                options = RequestOptions(
                    self._limit,
                    call.temperature,
                    self._schema,
                    timeout,
                    self._may_stream,
                    call.tools,
                )
                sent = self._model.messages(self._prompt, options, self._quirks)
                watcher = StreamWatcher(config, self._model.redact, has_tools=bool(call.tools))
                try:
                    message = await self._sender.send(sent, options, self._quirks, watcher)
                    self._confirm(message, sent)
                    return self._read(message, sent, options, watcher)
                except Fault as fault:
                    self._log.failed(fault)
                    watcher.discard(fault.kind)
                    self._faults[fault.kind] += 1
                    await self._recover(fault, options, watcher)
                    self._log.retrying()
        finally:
            self._reply.spent = self._reply.spent.plus(self._sender.spent)

    def _confirm(self, message: AIMessage, sent: list[Any]) -> None:
        """The model took the request, so what was guessed from its refusals holds for others."""
        if self._quirks is not self._model.quirks:
            self._model.quirks.adopt(self._quirks)
        if not self._model.is_hosted:
            raise_if_prompt_was_dropped(message, sent)
        if self._prompt_ceiling and isinstance(self._prompt.task, str):
            self._session.prompt_ceilings[self._model.key] = self._prompt_ceiling
        # Without this, each later turn of a long conversation would be refused once first.
        if self._too_many_tokens and len(self._prompt.history) < len(self._call.prompt.history):
            ceiling = max(int(self._too_many_tokens * 0.8), self._tokens_in(sent))
            self._model.quirks.prompt_ceilings[self._call.reply_limit] = ceiling

    def _tokens_in(self, messages: list[Any]) -> int:
        return tokens.typical(messages, self._call.schemas_as_text)

    def _read(
        self, message: AIMessage, sent: list[Any], options: RequestOptions, watcher: StreamWatcher
    ) -> Any:
        shape = self._call.shape
        answer = extract_answer(
            message,
            options.reply_limit,
            may_call_tools=bool(options.tools),
            needs_reason=self._model.always_gives_reason,
            asked_about_tags="think>" in message.text and any("think>" in m.text for m in sent),
        )
        if options.tools and (calls := self._tool_calls(message, answer, watcher)):
            counted = {} if self._model.is_hosted else count_of(message, sent)
            calls.response_metadata = calls.response_metadata | counted | {ORIGIN: self._model.name}
            watcher.discard("tool_call")
            return calls
        try:
            value = shape.read(answer) if shape else answer
        except Fault as fault:
            self._has_misfit = True
            self._correct(answer, f"{fault}\n{CORRECT_IT}")
            raise
        raise_if_echo(answer, self._prompt.builtin_rules)
        if self._prompt.example and not shape and copies_example(answer, self._prompt.example[1]):
            self._prompt = replace(self._prompt, example=())
            raise Fault("empty_reply", "The reply copied the example in its prompt.")
        if answer != message.text.strip():
            watcher.discard("reasoning", replacement=answer)
        return value

    def _tool_calls(
        self, message: AIMessage, answer: str, watcher: StreamWatcher
    ) -> AIMessage | None:
        try:
            return read_tool_calls(message, answer, watcher.tool_calls.calls, self._call.tools)
        except Fault as fault:
            if answer and not (message.tool_calls or message.invalid_tool_calls):
                self._correct(answer, f"{fault}\n{CALL_IT_AGAIN}")
            raise

    def _correct(self, answer: str, correction: str) -> None:
        shown = (AIMessage(abridged(answer, 2_000)), HumanMessage(correction))
        self._prompt = replace(self._prompt, since=(*self._prompt.since, *shown))

    async def _recover(self, fault: Fault, options: RequestOptions, watcher: StreamWatcher) -> None:
        match fault.kind:
            case "busy":
                await self._back_off(fault, options)
            case "stale" if self._faults["stale"] < MOST_REQUESTS:
                pass
            case "rejected":
                if self._faults["rejected"] >= MOST_REQUESTS or not self._learn(fault, options):
                    raise Fault("error", fault.message)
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
        is_about_schema = "json_schema" in options.used and "response_format" in fault.message
        if is_about_schema and self._learn(fault, options):
            return
        if (asked := fault.retry_after or 0) > LONGEST_WAIT:
            raise Fault("fatal", f"{fault} It asks for a wait of {asked:.0f} seconds.")
        is_known_down = self._has_fallback and self._sender.health.outage is not None
        only_once = self._model.retries_itself or is_known_down
        if (wait := self._backoff.wait_after(fault, only_once=only_once)) is None:
            is_this_request = self._serves_others and fault.status == 500
            raise Fault("error" if is_this_request else "fatal", fault.message)
        self._reply.notes.append(f"{fault} Waited {wait:.1f} seconds.")
        self._log.waiting(wait)
        await self._session.sleep(wait)

    @property
    def _serves_others(self) -> bool:
        """A server that fails on this request while it answers others is not down."""
        return self._sender.health.answered > self._answered_before

    def _learn(self, fault: Fault, options: RequestOptions) -> bool:
        """A guess is kept from other calls until a request that rests on it is taken."""
        guess = Quirks()
        guess.adopt(self._quirks)
        if learnt := guess.learn(fault, options):
            self._quirks = guess
            self._reply.notes.append(f"The endpoint refused {learnt}. Asked again without it.")
        return learnt is not None

    def _fit_context_window(self, fault: Fault, options: RequestOptions) -> None:
        self._reply.bad_replies += 1
        if self._reply.bad_replies >= MOST_REQUESTS:
            raise fault
        self._too_many_tokens = None
        if (room := room_for_reply(fault.message)) and room < options.reply_limit:
            self._limit = room
            return
        size, refused = self._prompt.size(), self._tokens_in(self._prompt.messages())
        last_try = self._reply.bad_replies == MOST_REQUESTS - 1
        is_shorter = self._shorten(0 if last_try else size // (1 + self._faults["too_long"]))
        # The reply limit alone may be what fills the window, and the complaint does not tell.
        lowers_limit = is_only_a_bound(fault.message) and options.reply_limit > _SHORT_REPLY
        if lowers_limit and (last_try or not is_shorter):
            self._limit = max(options.reply_limit // 4, _SHORT_REPLY)
        elif is_shorter:
            self._too_many_tokens = refused
        else:
            raise fault
        if is_shorter:
            is_silent = isinstance(fault, PromptDropped)
            self._prompt_ceiling = self._prompt.size() if is_silent else int(size * 0.8)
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
            most = self._quirks.reply_ceiling or self._most_room()
            if self._limit >= most:
                raise fault
            self._limit = min(most, max(4 * self._limit, DEFAULT_REPLY_LIMIT))
        elif fault.lost and not watcher.streamed:
            # The server sent no stream at all, so a plain request will show what it does send.
            self._may_stream = False
        self._reply.notes.append(f"{fault} Asked again.")

    def _most_room(self) -> int:
        usual = MOST_ROOM + self._model.thinking_budget
        return max(usual, self._limit, self._model.reply_limit or 0)
