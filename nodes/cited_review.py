"""The review loop for answers that cite: its claims are checked, judged and marked."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..knowledge import mark_unsupported
from ..knowledge.conflicts import find_conflicts
from ..knowledge.disputes import with_both_sides
from ..models import Section, bridge
from ..state import Issue, as_text, issue
from ..state.content import text_of
from .brief import Brief
from .checker import Claim, claims_in, objections_to
from .planner import standing_alone
from .review import ReviewLoop
from .reviewer import ASK_ABOUT_CLAIMS, cited_verdict_shape
from .scope import Scope
from .searching import Searching, SearchState
from .variables import filled
from .writer import evidence_section

_SHOW_BOTH = Section.rule(
    "Where sources disagree", "Say what each source says, with its number, and take no side."
)


class CitedState(SearchState):
    rejected: list[Claim] | None
    """Claims that code could not judge, and the reviewer found unsupported."""
    conflicts: list[dict[str, Any]] | None


@dataclass(kw_only=True)
class CitedReview(ReviewLoop):
    searching: Searching
    instructions: str

    def __post_init__(self) -> None:
        super().__post_init__()
        self.material = self._with_evidence

    async def for_writer(self, state: CitedState, scope: Scope) -> Brief:
        state = state | {"conflicts": await _conflicts(state, scope)}  # pyright: ignore
        return self._with_evidence(state, scope).plus(*self.rules, *self.closing)

    async def check(self, state: CitedState, scope: Scope) -> dict[str, Any]:
        return {"objections": _objections(state), "conflicts": await _conflicts(state, scope)}

    async def review(self, state: Any, scope: Scope) -> dict[str, Any]:
        doubted = {n: c for n, c in enumerate(_claims(state), 1) if c["verdict"] == "unverified"}
        brief = self.for_review(state, scope)
        if doubted:
            listed = Section("Claims to judge", tuple(map(_to_judge, doubted.items())))
            brief = brief.plus(listed, ASK_ABOUT_CLAIMS, input=brief.input)
        shape = cited_verdict_shape(self.threshold, claims=len(doubted))
        outcome = await scope.ask(self.reviewer, brief.plus(shape=shape))
        verdict = outcome["result"] or {}
        update: dict[str, Any] = {}
        if rejected := list(_rejected(doubted, verdict.get("claims", ()))):
            update["rejected"] = [*(state["rejected"] or ()), *rejected]
            update["objections"] = _objections(state | update)
        update |= self.record(state | update, outcome)
        if "search" in verdict and not update["reviews"][0]["approved"]:
            update["reviews"][0]["search"] = verdict["search"]
            update["pending"] = self.searching.searches_for(verdict["search"])
        return update

    def conclude(self, state: Any) -> dict[str, Any]:
        ending = super().conclude(state)
        issues = ending["issues"] + self.searching.issues(state)
        if ending["result"] is None:
            return ending | {"issues": issues}
        conflicts = state["conflicts"] or []
        answer = with_both_sides(ending["result"], conflicts, state["evidence"])
        issues += [_as_issue(conflict, state) for conflict in conflicts]
        return _marked(answer, _claims(state, answer)) | {"issues": issues}

    def amended(self, state: CitedState, answer: Any) -> dict[str, Any]:
        """A person's answer is checked like any other, but may overrule the reviewer."""
        claims = claims_in(as_text(answer), state["evidence"] or [])
        return _marked(as_text(answer), claims) | {"issues": objections_to(claims, "person")}

    def _with_evidence(self, state: CitedState, scope: Scope) -> Brief:
        evidence, conflicts = state["evidence"], state["conflicts"] or []
        claims = _claims(state) if state["draft"] else []
        needed = {number for citing in (*claims, *conflicts) for number in citing["cites"]}
        sections = [evidence_section(evidence, needed)]
        if conflicts:
            reasons = tuple(conflict["reason"] for conflict in conflicts)
            sections += [Section("Sources that disagree", reasons), _SHOW_BOTH]
        if self.instructions:
            wanted = filled(self.instructions, scope.brief.vars, "research")
            told = f"The user asks this of the answer, over any other rule of style:\n{wanted}"
            sections.append(Section("Language and style", (told,), is_rule=True, is_users=True))
        return scope.brief.plus(*sections, evidence=evidence)


def _claims(state: Any, text: str | None = None) -> list[Claim]:
    return claims_in(text or state["draft"]["result"], state["evidence"], state["rejected"] or ())


def _objections(state: Any) -> list[Issue]:
    return objections_to(_claims(state), state["draft"]["member"])


def _marked(answer: str, claims: list[Claim]) -> dict[str, Any]:
    return {"result": mark_unsupported(answer, claims), "claims": claims}


def _to_judge(numbered: tuple[int, Claim]) -> str:
    number, claim = numbered
    cited = "".join(f"[{cite}]" for cite in claim["cites"])
    return f"Claim {number}, against {cited} alone: {claim['claim']}"


def _rejected(doubted: dict[int, Claim], judgements: list[dict[str, Any]]) -> Iterator[Claim]:
    for number, claim in doubted.items():
        for judged in judgements:
            if not judged["supported"] and judged["claim"] in (number, str(number), claim["claim"]):
                why = judged.get("reason") or "The cited text does not say this."
                yield claim | {"verdict": "unsupported", "reason": f"The reviewer found: {why}"}


async def _conflicts(state: CitedState, scope: Scope) -> list[dict[str, Any]]:
    question = standing_alone(text_of(scope.brief.task), scope.brief.prompt.earlier)
    return await bridge.off_loop(lambda: find_conflicts(question, state["evidence"]))


def _as_issue(conflict: dict[str, Any], state: CitedState) -> Issue:
    # By name, since a graph around this one may number the sources again.
    sides = [
        f"{state['evidence'][number - 1]['source']} says “{sentence}”"
        for number, sentence in zip(conflict["cites"], conflict["sentences"], strict=True)
    ]
    return issue("conflict", "check", f"Sources disagree: {', but '.join(sides)}")
