"""`rolegraph run`"""

from typing import Any

from .. import options
from ..execution import start
from ..settings import with_settings


@with_settings(recording=True)
def run(
    context: Any,
    target: options.Target,
    task: options.Task,
    variables: options.Variables = None,
    items: options.Items = None,
    id: options.Id = None,
    store: options.Store = None,
    as_json: options.AsJson = False,
) -> None:
    """Run a graph or an agent on a task."""
    input = options.input_of(task, variables, items)
    start(target, input, context, id, store, as_json)
