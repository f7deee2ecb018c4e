"""The settings of one run."""

import os
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from typing import Annotated, Any, Self

from langchain_core.rate_limiters import BaseRateLimiter
from langchain_core.runnables import Runnable
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    WithJsonSchema,
    field_validator,
    with_config,
)
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import TypedDict

BUDGET = ("max_calls", "max_total_tokens", "max_cost")
LIMITS = (*BUDGET, "run_timeout")
_EVERYDAY_WORDS = ("model", "prices", "cache", "escalate", "rate_limiter")
_OBJECTS = {"model", "fallback_models", "rate_limiter", "deps"}

stand_in_name: ContextVar[str | None] = ContextVar("rolegraph_stand_in_name", default=None)
"""While models are overridden or replayed, this names the model of a run that is given none."""


class Price(BaseModel):
    """US dollars for a million tokens. The cache's prices are by default that of `input`."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cache_read: float | None = Field(default=None, ge=0)
    cache_write: float | None = Field(default=None, ge=0)


@with_config(ConfigDict(extra="forbid"))
class DocumentLimitDict(TypedDict, total=False):
    """The only documents that a run may see: those that `sources` names and `where` matches."""

    sources: list[str]
    where: dict[str, Any]


class Settings(BaseModel):
    """What `context=` takes. It holds for the outermost graph and all that is nested in it."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        arbitrary_types_allowed=True,
        # A key passed by mistake must not come back in the error.
        hide_input_in_errors=True,
    )

    model: Annotated[str | Runnable | None, WithJsonSchema({"type": "string"})] = Field(
        default=None, description="For agents that name none. By default ROLEGRAPH_MODEL."
    )
    fallback_models: list[Annotated[str | Runnable, WithJsonSchema({"type": "string"})]] = Field(
        default_factory=list, description="Models to try in turn, for agents that name none."
    )
    max_calls: int | None = Field(default=None, ge=0, description="Most requests to models.")
    max_total_tokens: int | None = Field(
        default=None, ge=0, description="Most tokens, input and output together."
    )
    max_cost: float | None = Field(default=None, ge=0, description="Most US dollars.")
    max_concurrency: int = Field(default=16, ge=1, description="Model calls in flight.")
    call_timeout: float = Field(default=300, gt=0, description="Seconds for one model call.")
    run_timeout: float | None = Field(default=None, gt=0, description="Seconds for the whole run.")
    max_history_tokens: int | None = Field(
        default=None, ge=0, description="Most tokens of earlier turns in one prompt."
    )
    document_limit: DocumentLimitDict | None = Field(
        default=None, description="The only documents that the run may see, whatever its input."
    )
    escalate: bool = Field(
        default=False, description="Ask a person at a round cap, a tie or low confidence."
    )
    cache: bool = Field(default=False, description="Reuse replies that are kept on disk.")
    trace_prompts: bool = Field(
        default=False, description="Keep each request and reply in the trace, word for word."
    )
    prices: dict[str, Price] = Field(
        default_factory=dict, description="Dollars for a million tokens, by model name."
    )
    rate_limiter: SkipJsonSchema[BaseRateLimiter | None] = Field(default=None, repr=False)
    deps: SkipJsonSchema[Any] = Field(default=None, repr=False)

    @field_validator("fallback_models", mode="before")
    @classmethod
    def _as_list(cls, given: Any) -> Any:
        return [given] if isinstance(given, str | Runnable) else given or []

    @field_validator("document_limit")
    @classmethod
    def _limits_something(cls, limit: DocumentLimitDict | None) -> DocumentLimitDict | None:
        """A value that a host failed to look up must not open every document."""
        if limit is None:
            return None
        if not limit or limit.get("where") == {}:
            raise ValueError('It limits nothing. Give "sources" or "where" a value')
        if unset := [key for key, value in limit.get("where", {}).items() if value is None]:
            raise ValueError(f"where has no value for {unset[0]!r}")
        if not all(source.strip() for source in limit.get("sources", ())):
            raise ValueError("sources holds an empty name")
        return limit

    @classmethod
    def resolve(cls, *layers: Mapping[str, Any]) -> Self:
        """Later layers override earlier ones, and the environment fills in a missing model."""
        given = {name: value for layer in layers for name, value in layer.items()}
        if unknown := sorted(map(str, given.keys() - cls.model_fields.keys())):
            raise ValueError(
                f"Unknown setting {', '.join(unknown)}. "
                f"The settings are {', '.join(cls.model_fields)}."
            )
        default = stand_in_name.get() or os.environ.get("ROLEGRAPH_MODEL") or None
        given["model"] = given.get("model") or default
        try:
            return cls(**given)
        except ValidationError as error:
            first = error.errors()[0]
            name, *inside = first["loc"]
            where = f" at {inside[-1]!r}" if inside and name not in _OBJECTS else ""
            problem = first["msg"].removeprefix("Value error, ")
            raise ValueError(f"Bad setting {name}{where}: {problem}.") from None

    @classmethod
    def given_in(cls, context: Any) -> dict[str, Any]:
        """Return the settings that a caller passed as `context=`."""
        if isinstance(context, Settings):
            return {name: getattr(context, name) for name in context.model_fields_set}
        if context is None or isinstance(context, Mapping):
            return dict(context or {})
        raise TypeError(f"context must be a dict or Settings, not {type(context).__name__}.")

    @classmethod
    def found_in(cls, context: Any) -> dict[str, Any]:
        """Pick the known settings out of the context of a user's graph, and ignore the rest."""
        found = {name: _field_of(context, name) for name in cls.model_fields}
        return {
            name: value
            for name, value in found.items()
            if value is not None and not cls._is_namesake(name, value)
        }

    @classmethod
    def _is_namesake(cls, name: str, value: Any) -> bool:
        """Check for an application's own field, which has a setting's name but not its form.

        A limit is never taken for one, so that a mistake in it is an error.
        """
        if name not in _EVERYDAY_WORDS:
            return False
        if name == "prices":
            return not (isinstance(value, Mapping) and any(map(_is_like_price, value.values())))
        try:
            cls.model_validate({name: value}, strict=True)
        except ValidationError:
            return True
        return False

    def storable(self) -> dict[str, Any]:
        """Return the settings that are plain data. Objects may hold keys, and are not stored."""
        stored = self.model_dump(exclude=_OBJECTS)
        stored["fallback_models"] = [one for one in self.fallback_models if isinstance(one, str)]
        return stored | ({"model": self.model} if isinstance(self.model, str) else {})


def _field_of(context: Any, name: str) -> Any:
    if isinstance(context, Mapping):
        return context.get(name)
    # A default would hide the AttributeError of a property that fails to work out a limit.
    is_limit = name not in _EVERYDAY_WORDS and hasattr(type(context), name)
    return getattr(context, name) if is_limit else getattr(context, name, None)


def _is_like_price(given: Any) -> bool:
    if not isinstance(given, Mapping):
        return isinstance(given, Price)
    return {"input", "output"} <= given.keys() or set() < given.keys() <= Price.model_fields.keys()


class SettingsDict(TypedDict, total=False):
    """`Settings` as a plain dict, so that a type checker can check `context={...}`."""

    model: str | Runnable | None
    fallback_models: Sequence[str | Runnable] | str | Runnable
    max_calls: int | None
    max_total_tokens: int | None
    max_cost: float | None
    max_concurrency: int
    call_timeout: float
    run_timeout: float | None
    max_history_tokens: int | None
    document_limit: DocumentLimitDict | None
    escalate: bool
    cache: bool
    trace_prompts: bool
    prices: Mapping[str, Price | Mapping[str, float]]
    rate_limiter: BaseRateLimiter | None
    deps: Any


Context = Settings | SettingsDict | None
"""What `context=` takes."""
