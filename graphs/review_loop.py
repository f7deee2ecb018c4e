"""A writer, a reviewer, and revisions until the draft is approved or the cap is reached."""

from typing import Any

from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer

from ..nodes import BEGIN, FINISH, Scope, Team, TeamGraph
from ..nodes.builder import MemberLike, Reviewer
from ..nodes.roles import ReviewLoop, Reviews, ReviewState
from ..state import TeamOutput, keeps_recipe


class ReviewedOutput(TeamOutput):
    """`reviews` has each draft with its verdict."""

    reviews: Reviews


@keeps_recipe
def review_loop(
    writer: MemberLike,
    reviewer: Reviewer,
    *,
    reviser: MemberLike | None = None,
    max_rounds: int = 2,
    threshold: float = 7,
    name: str | None = None,
    checkpointer: Checkpointer = None,
    store: BaseStore | None = None,
) -> TeamGraph[ReviewedOutput]:
    """Revise a draft until the reviewer approves it or scores it at `threshold` or more.

    `max_rounds` counts revisions, and each is reviewed. The writer revises unless there is a
    `reviser`. At the cap the result is the best draft, `partial`.
    """
    team = Team("review_loop", ReviewState, ReviewedOutput, name=name)
    writer, reviewer = team.enrol_role(writer), team.enrol_role(reviewer)
    reviser = team.enrol_role(reviser) if reviser else writer
    loop = ReviewLoop(reviewer, reviser, max_rounds, threshold)
    team.input_shape = writer.input_shape

    async def write(state: ReviewState, scope: Scope) -> dict[str, Any]:
        brief = scope.brief.cached().plus(shape=scope.shape)
        return loop.first_draft(await scope.ask(writer, brief))

    write_node = team.add_role(writer.name, write, writer)
    review = team.add_role(reviewer.name, loop.review, reviewer)
    revise = team.add_role("revise" if reviser is writer else reviser.name, loop.revise, reviser)

    team.add_edge(BEGIN, write_node)
    team.add_route(write_node, loop.after_draft, {"review": review, "finish": FINISH})
    team.add_route(review, loop.after_review, {"revise": revise, "finish": FINISH})
    team.add_route(revise, loop.after_draft, {"review": review, "finish": FINISH})

    team.expect([writer], 1, 1)
    team.expect([reviewer], 1, max_rounds + 1, reads=1)
    team.expect([reviser], 0, max_rounds, reads=2)
    return team.build(loop.conclude, checkpointer=checkpointer, store=store)
