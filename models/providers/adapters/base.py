"""How to drive any LangChain chat model, through the fields that most of them share."""

from collections.abc import Mapping
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableBinding

from ...errors import Fault
from ..options import RequestOptions
from ..quirks import Quirks
from ..wrappers import Bound

LIMIT_FIELDS = ("max_tokens", "max_output_tokens", "num_predict", "max_new_tokens")
"""The names that LangChain's chat models give to their limit on a reply's tokens."""


class Adapter:
    prefix = ""
    """The provider's name in `provider:model`."""
    class_name = ""
    key_variables: tuple[str, ...] = ()
    url_variables: tuple[str, ...] = ()
    other_variables: tuple[str, ...] = ()
    """What else the package reads from the environment to choose its endpoint."""
    default_url: str | None = None
    always_gives_reason = False
    """Whether every whole reply says why it ended, so that one that does not was cut off."""
    owned_by_loop = False
    """Whether a named model's async connections need a chat model for each event loop."""
    only_blocks = False
    """Whether the SDK has no async client."""
    takes_timeout = False
    """Whether a call takes the keyword `timeout`."""

    def connection(self, pool: Any) -> dict[str, Any]:
        """Return the keywords that make a model that is given by name."""
        return {}

    def url(self, chat: Any) -> str | None:
        url = getattr(chat, "base_url", None)
        return str(url) if url else None

    def key_variable(self, chat: Any) -> str | None:
        named = [*self.key_variables, *getattr(chat, "lc_secrets", {}).values()]
        return next(iter(named), None)

    def retries(self, chat: Any) -> bool:
        return getattr(chat, "max_retries", 0) != 0

    def is_hosted(self, chat: Any) -> bool:
        """Whether this is a provider's own API, which never drops part of a prompt in silence."""
        return False

    def caches_schema(self, chat: Any) -> bool:
        """Whether an enforced schema is part of the prefix that the provider caches."""
        return False

    def takes_cache_marks(self, chat: Any) -> bool:
        return False

    def with_own_marks(self, chat: Any, messages: list[BaseMessage]) -> list[BaseMessage]:
        """Turn the `cache_control` keys of the messages into what the provider takes."""
        return messages

    def reply_limit(self, model: Bound) -> int | None:
        limits = (model.setting(name) for name in ("max_completion_tokens", *LIMIT_FIELDS))
        return next((limit for limit in limits if isinstance(limit, int) and limit > 0), None)

    def thinking_budget(self, model: Bound) -> int:
        """Return the tokens that are set aside for thinking, which a reply limit must exceed."""
        return 0

    def prepare(self, model: Bound, options: RequestOptions, quirks: Quirks) -> Bound:
        """Return the model and the keywords that make it obey the options."""
        fields = getattr(type(model.chat), "model_fields", {})
        limits = [name for name in LIMIT_FIELDS if name in fields]
        changes: dict[str, Any] = dict.fromkeys(limits[:1], options.reply_limit)
        if "temperature" in fields:
            changes |= temperature_for(model, options, quirks)
        return with_tools(with_fields(model, changes), options)


def temperature_for(model: Bound, options: RequestOptions, quirks: Quirks) -> dict[str, Any]:
    """Return the change to the model's temperature, if any. `None` leaves the option out."""
    own = model.setting("temperature")
    wanted = own if options.temperature is None else options.temperature
    if wanted is not None and quirks.takes_temperature(wanted):
        options.used.add("temperature")
        options.temperature = wanted
    else:
        wanted = None
    return {} if wanted == own else {"temperature": wanted}


def schema_for(options: RequestOptions, quirks: Quirks, *, strict: bool = False) -> dict[str, Any]:
    """With `strict`, leave out a schema that strict mode would give another meaning."""
    shape = options.shape
    if not (shape and quirks.takes_schema(shape, with_tools=bool(options.tools))):
        return {}
    if strict and not shape.is_strict:
        return {}
    options.used.add("json_schema")
    return {"response_format": shape.response_format}


def with_fields(model: Bound, changes: Mapping[str, Any]) -> Bound:
    """Set fields on a copy, and drop the bound keywords that would override them."""
    keywords = {name: value for name, value in model.keywords.items() if name not in changes}
    differs = any(getattr(model.chat, name, None) != value for name, value in changes.items())
    return Bound(model.chat.model_copy(update=changes) if differs else model.chat, keywords)


def with_keywords(model: Bound, keywords: Mapping[str, Any]) -> Bound:
    return Bound(model.chat, {**model.keywords, **keywords})


def with_tools(model: Bound, options: RequestOptions) -> Bound:
    if not options.tools:
        return model
    try:
        armed = model.chat.bind_tools(options.tools)
    except (NotImplementedError, AttributeError):
        raise Fault("fatal", "It cannot call tools. Choose a model that can.") from None
    if isinstance(armed, RunnableBinding) and armed.bound is model.chat:
        return with_keywords(model, {k: v for k, v in armed.kwargs.items() if v is not None})
    return Bound(armed, model.keywords)


def budget_in(thinking: Any) -> int:
    """Read the `thinking` option of Claude, which every host of it takes in the same form."""
    return thinking.get("budget_tokens") or 0 if isinstance(thinking, Mapping) else 0
