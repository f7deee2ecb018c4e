"""How a graph was made, which stays the same when the code inside its factory changes."""

from collections.abc import Callable, Iterator
from functools import wraps
from inspect import BoundArguments, signature
from typing import Any, NamedTuple, ParamSpec, TypeVar, cast

_Arguments = ParamSpec("_Arguments")
_Graph = TypeVar("_Graph")


class Recipe(NamedTuple):
    factory: str
    arguments: BoundArguments


def keeps_recipe(factory: Callable[_Arguments, _Graph]) -> Callable[_Arguments, _Graph]:
    """Make a factory note its arguments on each graph, so that `compare` can know it again."""

    @wraps(factory)
    def make(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Graph:
        members = [_readable_again(value) for value in args]
        options = {name: _readable_again(value) for name, value in kwargs.items()}
        graph = cast(Any, factory)(*members, **options)
        arguments = signature(factory).bind(*members, **options)
        graph.builder.recipe = Recipe(factory.__name__, arguments)
        return graph

    return make


def recipe_of(builder: Any) -> Recipe | None:
    return getattr(builder, "recipe", None)


def _readable_again(value: Any) -> Any:
    return list(value) if isinstance(value, Iterator) and not callable(value) else value
