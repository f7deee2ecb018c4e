"""The settings of one run."""

import os
from collections.abc import Mapping, Sequence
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
    document_limit: DocumentLimitDict | None = Field(
        default=None, description="The only documents that the run may see, whatever its input."
    )
    escalate: bool = Field(
        default=False, description="Ask a person at a round cap, a tie or low confidence."
    )
    cache: bool = Field(default=False, description="Reuse replies that are kept on disk.")
    prices: dict[str, Price] = Field(
        default_factory=dict, description="Dollars for a million tokens, by model name."
    )
    rate_limiter: SkipJsonSchema[BaseRateLimiter | None] = Field(default=None, repr=False)
    deps: SkipJsonSchema[Any] = Field(default=None, repr=False)

    @field_validator("fallback_models", mode="before")
    @classmethod
    def _as_list(cls, given: Any) -> Any:
        return [given] if isinstance(given, str | Runnable) else given or []

    @classmethod
    def resolve(cls, *layers: Mapping[str, Any]) -> Self:
        """Later layers override earlier ones, and the environment fills in a missing model."""
        given = {name: value for layer in layers for name, value in layer.items()}
        if unknown := sorted(map(str, given.keys() - cls.model_fields.keys())):
            raise ValueError(
                f"Unknown setting {', '.join(unknown)}. "
                f"The settings are {', '.join(cls.model_fields)}."
            )
        given["model"] = given.get("model") or os.environ.get("ROLEGRAPH_MODEL") or None
        try:
            return cls(**given)
        except ValidationError as error:
            first = error.errors()[0]
            raise ValueError(f"Bad setting {first['loc'][0]}: {first['msg']}.") from None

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
        read = context.get if isinstance(context, Mapping) else lambda n: getattr(context, n, None)
        found = {name: value for name in cls.model_fields if (value := read(name)) is not None}
        return {name: value for name, value in found.items() if not cls._is_namesake(name, value)}

    @classmethod
    def _is_namesake(cls, name: str, value: Any) -> bool:
        """A field of an application that only shares a setting's name does not have its form."""
        if name not in _EVERYDAY_WORDS:
            return False
        try:
            cls.model_validate({name: value}, strict=name != "prices")
        except ValidationError:
            return True
        return False

    def storable(self) -> dict[str, Any]:
        """Return the settings that are plain data. Objects may hold keys, and are not stored."""
        stored = self.model_dump(exclude={"model", "fallback_models", "rate_limiter", "deps"})
        stored["fallback_models"] = [one for one in self.fallback_models if isinstance(one, str)]
        return stored | ({"model": self.model} if isinstance(self.model, str) else {})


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
    document_limit: DocumentLimitDict | None
    escalate: bool
    cache: bool
    prices: Mapping[str, Price | Mapping[str, float]]
    rate_limiter: BaseRateLimiter | None
    deps: Any


Context = Settings | SettingsDict | None
"""What `context=` takes."""
