"""How a vote or a debate ends: by its majority, a judge's choice, or a combiner's new answer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ....models import Section, Shape
from ....state import Issue, Outcome, as_text, issue, issues_of
from ...builder import TEXT, Member, Scope, Team
from ...roles import combiner_brief
from .answers import key_of, strip_reasoning
from .ballots import AnswerGroup

_ASK = Section.rule("How to judge", "Choose the candidate that best does the task, by its number.")


class Adjudicator:
    """The `judge` that picks an answer or the `combine` that writes one, if the pattern has one."""

    def __init__(self, team: Team, judge: Any, combine: Any) -> None:
        if judge and combine:
            raise ValueError("Give a judge to pick an answer, or combine to write one, not both.")
        self.combines = bool(combine)
        self.member: Member | None = team.enrol_role(judge or combine) if judge or combine else None
        self._team_name = team.name

    def is_needed(self, contenders: Sequence[AnswerGroup]) -> bool:
        return self.member is not None and len(contenders) > (0 if self.combines else 1)

    async def rule(
        self, contenders: Sequence[AnswerGroup], ballots: Sequence[Outcome], scope: Scope
    ) -> Outcome:
        """Ask for a ruling. The answers are shown without names, to be judged on their merits."""
        assert self.member is not None
        if self.combines:
            answers = [ballot["result"] for ballot in ballots if ballot["result"] is not None]
            brief = scope.for_result(combiner_brief(scope.brief, answers))
            outcome = await scope.ask(self.member, brief)
            used = [ballot for ballot in ballots if ballot["result"] is not None]
        else:
            answers = [group.best["result"] for group in contenders]
            shown = [Section.of(f"Candidate {n}", answer) for n, answer in enumerate(answers, 1)]
            brief = scope.brief.plus(*shown, _ASK, input=answers, shape=_one_of(answers))
            outcome = await scope.ask(self.member, brief)
            used = [group.best for group in contenders if group.best["result"] == outcome["result"]]
        return {**outcome, "issues": issues_of([outcome, *used])}

    def ending(
        self, contenders: Sequence[AnswerGroup], ruling: Outcome | None
    ) -> tuple[Any, list[Issue]]:
        """Return the result and issues. With no ruling the first contender wins a tie."""
        if ruling and ruling["result"] is not None:
            return ruling["result"] if self.combines else strip_reasoning(ruling["result"]), ruling[
                "issues"
            ]
        issues = issues_of([contenders[0].best, *([ruling] if ruling else [])])
        if len(contenders) > 1:
            answers = "; ".join(
                as_text(strip_reasoning(c.best["result"]))[:200] for c in contenders[:10]
            )
            issues.append(issue("no_consensus", self._team_name, f"No agreement among: {answers}"))
        return strip_reasoning(contenders[0].best["result"]), issues


def _one_of(answers: list[Any]) -> Shape:
    by_key = {key_of(answer): answer for answer in answers}

    def chosen(given: Any) -> Any:
        if given in answers:
            return given
        number = given.get("choice") if isinstance(given, dict) else None
        if type(number) is int and 1 <= number <= len(answers):
            return answers[number - 1]
        if (key := key_of(given)) in by_key:
            return by_key[key]
        raise ValueError(f"It must be one of the candidates, or a choice from 1 to {len(answers)}.")

    number = {"type": "integer", "enum": list(range(1, len(answers) + 1))}
    shape = Shape.with_fields("choice", chosen, reason=TEXT, choice=number)

    def typed(text: str) -> Any:
        is_number = text.isdecimal() and key_of(text) not in by_key
        return {"choice": int(text)} if is_number else text

    return replace(shape, hint="Give a candidate, or its number.", typed=typed)
