"""Gathers the settings of one call of a graph, from each place where a caller can put them."""

from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.runtime import get_runtime

from ...knowledge.search.limits import Limits, joined
from ...state import Settings
from ...state.settings import BUDGET
from .document_limits import SETTING, limits_in_settings, limits_of_caller
from .run import Frame


def settings_of_call(
    ambient: RunnableConfig,
    bound: RunnableConfig,
    config: RunnableConfig,
    context: Any,
    outer: Frame | None,
) -> tuple[dict[str, Any], Limits]:
    """Return the settings that were given, and the limits on documents.

    `ambient` is the config of the graph around the call, and `bound` is the called graph's own.
    A later layer's setting replaces an earlier one's, but the limits of all layers hold.
    """
    around = [settings_in_config(ambient), _in_enclosing_context(ambient)]
    own = [settings_in_config(bound), settings_in_config(config)]
    if outer:
        # What is around this call is the outer run's already, except a limit that a graph adds.
        layers = [*own, _in_inner_context(context)]
    else:
        layers = [around[0], *own, around[1], Settings.given_in(context)]
    given = {name: value for layer in layers for name, value in layer.items()}
    limits = joined(outer.limits if outer else (), limits_of_caller(config))
    return given, joined(limits, limits_in_settings(*around, *layers))


def settings_in_config(config: RunnableConfig) -> dict[str, Any]:
    """Read limits from `config`, which is where LangGraph's older guides put settings."""
    given = {**config.get("configurable", {}), **config}
    return {name: given[name] for name in (*BUDGET, SETTING) if given.get(name) is not None}


def _in_inner_context(context: Any) -> dict[str, Any]:
    """Code inside a run may pass on the context of a user's graph, which has other fields."""
    return Settings.found_in(Settings.given_in(context) if type(context) is Settings else context)


def _in_enclosing_context(ambient: RunnableConfig) -> dict[str, Any]:
    runtime = get_runtime() if ambient.get("configurable") else None
    return Settings.found_in(runtime.context) if runtime else {}
