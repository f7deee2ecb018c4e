"""The reviser, who mends what a review named."""

from ...knowledge import Library
from ...models import Section
from ...state.content import text_of
from ..members.function import StepContext
from ..roles.default_role import DefaultRole
from ..runtime.member import Refusal
from .writer import CitingAgent, quoted

ASK_FOR_REVISION = Section.rule(
    "How to revise",
    "Mend each thing that the review names, and keep the rest of the draft as it is. "
    "Reply with the whole revised draft and nothing else.",
)


def default_reviser(library: Library | None) -> DefaultRole:
    def quote_again(_: str, step: StepContext) -> str | Refusal:
        review = step.review or {}
        # As questions of their own, so that what each search found is quoted.
        searched = [f"{query}?" for query in review.get("search", ())]
        wanted = [text_of(step.task), review.get("comment", ""), *searched]
        return quoted("\n".join(wanted), step, library)

    agent = CitingAgent("reviser", "You correct cited answers, using the user's documents alone.")
    return DefaultRole(agent, quote_again)
