"""One worker over many items, and a reduction of the results."""

from typing import Annotated, Any

from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer, Send

from ..models import Section
from ..nodes import BEGIN, FINISH, Brief, Scope, Team, TeamGraph
from ..nodes.builder import ITEMS, MemberLike, find_items, require_int
from ..nodes.patterns import (
    LONGEST_LABEL,
    Level,
    groups_to_reduce,
    make_level,
    next_level,
    origins_in,
    origins_of,
    reducer_brief,
)
from ..state import (
    APPEND_ONLY,
    Issue,
    Outcomes,
    TeamState,
    has_code,
    issue,
    issues_of,
    keeps_recipe,
)

# LangGraph's time for a step grows faster than its number of branches, so items go in waves. But
# each wave waits for its slowest item, which with a model costs more than LangGraph does.
WAVE, WAVE_WITH_MODEL = 64, 256
PROMPT_CHARACTERS = 48_000
_ONE_ITEM = Section.rule(
    "Your part", "The task covers several items, and others have the rest. Do it for yours alone."
)


class MapReduceState(TeamState):
    count: int | None
    wave: list[int]
    mapped: Outcomes
    level: Level | None
    reduced: Outcomes
    setbacks: Annotated[list[Issue], APPEND_ONLY]


@keeps_recipe
def map_reduce(
    worker: MemberLike,
    reduce: MemberLike | None = None,
    *,
    max_reduce_chars: int | None = None,
    name: str | None = None,
    checkpointer: Checkpointer = None,
    store: BaseStore | None = None,
) -> TeamGraph:
    """Give `worker` each of the input's `items`, and `reduce` the finished results in order.

    An agent reduces at most `max_reduce_chars` of results at a time (48,000 unless given), and
    then its own reductions. A function gets them all at once, unless that limit is given. An
    agent is also told which item each result came from.
    """
    team = Team("map_reduce", MapReduceState, name=name)
    team.input_shape = ITEMS
    worker = team.enrol_role(worker)
    reducer = team.enrol_role(reduce) if reduce else None
    size = PROMPT_CHARACTERS if reducer and reducer.reads_prompt else None
    if max_reduce_chars is not None:
        size = require_int("max_reduce_chars", max_reduce_chars, least=1)

    def sent_on(scope: Scope) -> Brief:
        brief = scope.brief
        return brief.plus(items=None) if find_items(brief) is brief.items else brief.without_input()

    async def dispatch(state: MapReduceState, scope: Scope) -> dict[str, Any]:
        items, done = find_items(scope.brief), len(state["mapped"])
        if items is None:
            return {"setbacks": [issue("bad_output", team.name, "It was given no list of items.")]}
        wave = max(WAVE_WITH_MODEL if worker.reads_prompt else WAVE, scope.settings.max_concurrency)
        if done < len(items) and has_code(issues_of(state["mapped"][-wave:]), "budget"):
            left = issue("budget", worker.name, f"{len(items) - done} items were not started.")
            return {"wave": [], "setbacks": [left]}
        end = min(done + wave, len(items))
        update = {"count": len(items), "wave": list(range(done, end))}
        if reducer and done == len(items):
            results = [o["result"] for o in state["mapped"] if o["result"] is not None]
            origins = origins_of(items, state["mapped"]) if reducer.reads_prompt else []
            level = make_level(results, size, origins=origins) if results or not items else None
            return update | {"level": level}
        return update

    async def work(sent: dict[str, int], scope: Scope) -> dict[str, Any]:
        at = sent["item"]
        item = (find_items(scope.brief) or [])[at]
        brief = sent_on(scope).plus(_ONE_ITEM).cached()
        brief = brief.plus(Section.of("Your item", item), input=item, item=at)
        return {"mapped": [await scope.ask(worker, brief)]}

    async def reduce_group(sent: dict[str, Any], scope: Scope) -> dict[str, Any]:
        assert reducer is not None
        brief = reducer_brief(sent_on(scope), find_items(scope.brief) or [], **sent)
        brief = scope.for_result(brief) if sent["last"] else brief
        return {"reduced": [await scope.ask(reducer, brief)]}

    async def regroup(state: Any, scope: Scope) -> dict[str, Any]:
        level, issues = next_level(state["level"], state["reduced"][state["level"]["reduced"] :])
        whole = len(state["level"]["groups"]) == 1
        result = state["reduced"][-1]["result"] if whole and not level else None
        return {"level": level, "setbacks": issues, "result": result}

    def onward(state: MapReduceState) -> list[Send] | str:
        if state["wave"]:
            return [Send("map", {"item": at}) for at in state["wave"]]
        if not state["level"]:
            return FINISH
        last = len(state["level"]["groups"]) == 1
        missing = [at for at, o in enumerate(state["mapped"]) if last and o["result"] is None]
        sent = {"missing": missing, "last": last}
        return [
            Send("reduce", sent | {"results": group, "origins": origins_in(state["level"], at)})
            for at, group in enumerate(groups_to_reduce(state["level"]))
        ]

    def conclude(state: MapReduceState) -> dict[str, Any]:
        issues = issues_of(state["mapped"]) + state["setbacks"]
        results = [outcome["result"] for outcome in state["mapped"]]
        if state["count"] is None or (results and all(result is None for result in results)):
            return {"result": None, "issues": issues}
        results += [None] * (state["count"] - len(results))
        return {"result": results if state["result"] is None else state["result"], "issues": issues}

    team.add_step("dispatch", dispatch)
    team.add_role("map", work, worker)
    team.add_edge(BEGIN, "dispatch")
    team.add_route("dispatch", onward, ["map", *(["reduce"] if reducer else []), FINISH])
    team.add_edge("map", "dispatch")
    team.expect([worker], 1, 1, "each_item", reads=0)
    if reducer:
        team.add_role("reduce", reduce_group, reducer)
        team.add_step("regroup", regroup)
        team.add_edge("reduce", "regroup")
        team.add_route("regroup", onward, ["reduce", FINISH])
        team.expect([reducer], 1, 1, group_characters=size, label_characters=LONGEST_LABEL)
    return team.build(conclude, checkpointer=checkpointer, store=store)
