"""`rolegraph run`"""

from . import options
from .execution import start
from .terminal import plain_errors


def run(
    target: options.Target,
    task: options.Task,
    variables: options.Variables = None,
    items: options.Items = None,
    model: options.Model = None,
    max_calls: options.MaxCalls = None,
    max_total_tokens: options.MaxTotalTokens = None,
    max_cost: options.MaxCost = None,
    max_concurrency: options.MaxConcurrency = None,
    call_timeout: options.CallTimeout = None,
    prices: options.Prices = None,
    escalate: options.Escalate = None,
    cache: options.Cache = None,
    id: options.Id = None,
    store: options.Store = None,
    as_json: options.AsJson = False,
) -> None:
    """Run a graph or an agent on a task."""
    arguments = dict(locals())
    with plain_errors():
        input = options.input_of(task, variables, items)
    start(target, input, arguments)
