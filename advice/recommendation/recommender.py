"""Which pattern suits a task, from the answers to a few questions."""

from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from ...knowledge.text.languages import detect_language
from ...nodes import Agent
from ...state import Context, Settings
from .batches import names_a_batch
from .starters import STARTERS


class Answers(BaseModel):
    """What decides the pattern."""

    documents: bool = Field(
        default=False, description="Does the answer rest on the user's own documents?"
    )
    conversation: bool = Field(
        default=False, description="Is it a conversation with a user over several turns?"
    )
    side_by_side: bool = Field(
        default=False, description="Does it have separate parts that can be done at once?"
    )
    steps: Literal["one", "known", "unknown"] = Field(
        default="one",
        description="Is it one step, several known in advance, or several not yet known?",
    )
    second_opinion: Literal["none", "review", "vote", "debate"] = Field(
        default="none",
        description="Does it need none, a review of a draft, a vote on a short answer, or a "
        "debate of views?",
    )
    many_items: bool = Field(
        default=False,
        description="Is the same job done for each of many items that the user supplies?",
    )


ASKED = [name for name in Answers.model_fields if name != "many_items"]
"""The questions that a person or a model must answer. Code reads the other from the task."""


_ADVISER = Agent(
    "adviser",
    "Answer questions about the task that follows, and do not do it. Most tasks are one step, and "
    "need no second opinion: say otherwise only when the task clearly calls for it.",
    output=Answers,
)
_OPINIONS = {"review": "review_loop", "vote": "vote", "debate": "debate"}


def recommend(task: str, context: Context = None, **answers: Any) -> dict[str, Any]:
    """Recommend a pattern, or one agent, for a task.

    Give `documents`, `conversation`, `many_items`, `side_by_side`, `steps` and `second_opinion` as
    keywords. The run's model, if there is one, answers those that you leave out, and `many_items`
    is also read from the task's words. Returns `pattern`, `reason`, `code` to start from, the
    `answers` behind it, and the names of those that were `assumed`.
    """
    if not (isinstance(task, str) and task.strip()):
        raise ValueError("The task is empty. Say what the team is to do.")
    given = {name: value for name, value in answers.items() if value is not None}
    if unknown := given.keys() - Answers.model_fields.keys():
        raise TypeError(
            f"There is no question {min(unknown)!r}. They are {', '.join(Answers.model_fields)}."
        )
    if isinstance(given.get("second_opinion"), bool):
        given["second_opinion"] = "review" if given["second_opinion"] else "none"
    try:
        decided = Answers(**given)
    except ValidationError as error:
        raise ValueError(
            f"Bad answer for {error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}."
        ) from None
    assumed = [name for name in ASKED if name not in given]
    if assumed and Settings.resolve(Settings.given_in(context)).model:
        run = _ADVISER.invoke({"task": task}, context=context)
        if run["result"] is None:
            raise ValueError(
                f"The model gave no answers, so give them yourself. {run['issues'][0]['message']}"
            )
        decided, assumed = Answers(**run["result"] | given), []
    if "many_items" not in given:
        decided.many_items = (decided.many_items or names_a_batch(task)) and _allows_batch(given)

    chinese = detect_language(task) == "zh"
    pattern = _pattern_for(decided)
    reason = STARTERS[pattern].reason(chinese)
    if assumed and not given and not decided.many_items:
        reason = _NOTHING_KNOWN[chinese].format(", ".join(assumed))
    opinion = _OPINIONS.get(decided.second_opinion)
    wrapper = opinion if pattern in ("pipeline", "parallel", "orchestrate", "map_reduce") else None
    if wrapper:
        reason += _WRAPPED[chinese].format(wrapper)
    code = STARTERS[pattern].code(task, STARTERS[wrapper] if wrapper else None)
    return {
        "pattern": pattern,
        "reason": reason,
        "code": code,
        "answers": decided.model_dump(),
        "assumed": assumed,
    }


_NOTHING_KNOWN = (
    "No model is set and no question was answered ({}), so this is only where to start: one agent.",
    "未设置模型，也没有回答任何问题（{}），因此只能给出起点：先用一个智能体。",
)
_WRAPPED = (" For the second opinion, it is nested in {}.", "为获得第二意见，再把它嵌入 {}。")


def _allows_batch(given: dict[str, Any]) -> bool:
    """What the user has said of the task outweighs what was read from its words."""
    points_elsewhere = _pattern_for(Answers(**given)) in (
        "research",
        "swarm",
        "orchestrate",
        "pipeline",
    )
    return not (points_elsewhere or given.get("conversation") or given.get("side_by_side") is False)


def _pattern_for(answers: Answers) -> str:
    if answers.many_items:
        return "map_reduce"
    if answers.documents:
        return "research"
    if answers.conversation:
        return "single" if answers.steps == "one" and not answers.side_by_side else "swarm"
    if answers.steps == "unknown":
        return "orchestrate"
    if answers.side_by_side:
        return "parallel"
    if answers.steps == "known":
        return "pipeline"
    return _OPINIONS.get(answers.second_opinion, "single")
