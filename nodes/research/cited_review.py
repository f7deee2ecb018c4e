"""The review loop for answers that cite: its claims are checked, judged and marked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from ...knowledge import (
    Claim,
    Conflict,
    Entailment,
    Library,
    check_claims,
    find_conflicts,
    mark_unsupported,
)
from ...knowledge.extractive.conflicts import append_conflicting_quotes
from ...knowledge.extractive.relevance import headings_above
from ...knowledge.search.view import may_differ
from ...knowledge.text.citations import format_citations, without_citations
from ...knowledge.verify.claims import validate_entailment
from ...knowledge.verify.repair import repair_citations
from ...models import Section, bridge
from ...state import Issue, as_text, issue, text_of
from ..builder import Brief, Scope
from ..roles import DefaultRole, Review, ReviewLoop, approves
from ..runtime.templates import fill_template
from .evidence import with_headings
from .fact_checker import ASK_ABOUT_CLAIMS, cited_verdict_shape
from .planner import question_of
from .rulings import claim_issues, is_for_reviewer, parse_rulings, with_rulings
from .search_loop import SearchLoop, SearchState
from .writer import cited_example, evidence_section

_SHOW_BOTH = Section.rule(
    "Where sources disagree", "Say what each source says, with its number, and take no side."
)
_SCORES_KEPT = 512
_LONGEST_REPEATED = 300


class CitedState(SearchState):
    question: str | None
    """The task, with what a follow-up question borrows from the conversation."""
    rejected: list[Claim] | None
    accepted: list[Claim] | None
    """The reviewer's rulings on the claims that code left open."""
    conflicts: list[Conflict] | None


@dataclass(kw_only=True)
class CitedReview(ReviewLoop):
    search_loop: SearchLoop
    instructions: str
    libraries: Sequence[Library]
    entailment: Entailment | None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.material = self._with_evidence
        # Each node checks the draft again, and the scores are the slow part of that.
        if scorer := validate_entailment(self.entailment):
            self.entailment = lru_cache(_SCORES_KEPT)(scorer)

    def for_writer(self, state: CitedState, scope: Scope) -> Brief:
        # After long evidence, a small model has forgotten what it was asked.
        task = text_of(scope.brief.task)
        again = [Section.of("Answer this", task)] if 0 < len(task) <= _LONGEST_REPEATED else []
        return self._with_evidence(state, scope).plus(*self.rules, *again, *self.closing)

    async def check(self, state: Any, scope: Scope) -> dict[str, Any]:
        asked = {"question": question_of(scope)}
        checked = await bridge.off_loop(lambda: self._checked(state | asked))
        # The evidence is as the writer saw it, unless a review has searched for more.
        is_known = state["conflicts"] is not None and not any(
            "search" in r for r in state["reviews"]
        )
        return (
            asked
            | checked
            | ({} if is_known else {"conflicts": await self.conflicts(state, scope)})
        )

    async def review(self, state: Any, scope: Scope) -> dict[str, Any]:
        claims = await bridge.off_loop(lambda: self._claims(state))
        open_claims = {n: claim for n, claim in enumerate(claims, 1) if is_for_reviewer(claim)}
        brief = self.for_review(state, scope, *([ASK_ABOUT_CLAIMS] if open_claims else []))
        if open_claims:
            listed = Section("Claims to judge", tuple(map(_to_judge, open_claims.items())))
            brief = brief.plus(listed, input=brief.input)
        shape = cited_verdict_shape(self.threshold, claims=len(open_claims))
        outcome = await scope.ask(self.reviewer, brief.plus(shape=shape))
        verdict = outcome["result"] or {}
        rulings: list[Claim] = []
        # With no model, the default reviewer reads nothing, so it settles no suspicion.
        if verdict and (scope.settings.model or not isinstance(self.reviewer, DefaultRole)):
            rulings = [*parse_rulings(verdict, approves(verdict, self.threshold), claims)]
        rejected = [ruling for ruling in rulings if not ruling["vouched_by"]]
        accepted = [ruling for ruling in rulings if ruling["vouched_by"]]
        update: dict[str, Any] = {
            "rejected": [*(state["rejected"] or ()), *rejected],
            "accepted": [*(state.get("accepted") or ()), *accepted],
            "objections": claim_issues(with_rulings(claims, rulings), state["draft"]["member"]),
        }
        update |= self.record(state | update, outcome)
        if "search" in verdict and not update["reviews"][0]["approved"]:
            update["reviews"][0]["search"] = verdict["search"]
            update["pending"] = self.search_loop.searches_for(verdict["search"])
        return update

    async def revise(self, state: Any, scope: Scope) -> dict[str, Any]:
        """A revision that is worse than its draft is dropped, and the draft is revised again."""
        latest = state["reviews"][-1]
        best = max(state["reviews"], key=lambda review: self.merit(state, review))
        if best is latest:
            return await self.revise_from(latest, state, scope)
        state = state | {"draft": state["draft"] | {"result": best["draft"]}}
        note = Section.of("An earlier revision was dropped for these faults", latest["comment"])
        return await self.revise_from(best, state, scope, note)

    def is_same(self, state: Any, draft: Any, review: Review) -> bool:
        return super().is_same(state, self._mended(state, draft), review)

    def merit(self, state: Any, review: Review) -> tuple[float, ...]:
        """Rank a draft. One with no sound claim comes last, however few faults it has."""
        claims = self._claims(state, review["draft"])
        is_of_use = any(claim["verdict"] != "unsupported" for claim in claims)
        return is_of_use, *super().merit(state, review)

    def conclude(self, state: Any) -> dict[str, Any]:
        ending = super().conclude(state)
        issues = self.search_loop.with_own_issues(ending["issues"], state)
        if ending["result"] is None:
            return ending | {"issues": issues}
        conflicts = state["conflicts"] or []
        answer = append_conflicting_quotes(ending["result"], conflicts, state["evidence"])
        claims = self._claims(state, answer)
        # A suspected claim that no review settled is reported as an issue too.
        told = {found["message"] for found in issues}
        unsettled = claim_issues(claims, state["draft"]["member"])
        issues += [found for found in unsettled if _is_new(found, told)]
        issues += [_as_issue(conflict, state) for conflict in conflicts]
        return _marked(answer, claims) | {"issues": issues}

    def amended(self, state: Any, answer: Any) -> dict[str, Any]:
        """A person's answer is checked like any other, and the person is its reviewer."""
        state = state | {"evidence": state["evidence"] or [], "rejected": None}
        text = self._mended(state, as_text(answer))
        claims = self._claims(state, text)
        claims = with_rulings(claims, [*parse_rulings({}, True, claims)])
        return _marked(text, claims) | {"issues": claim_issues(claims, "person")}

    async def conflicts(self, state: CitedState, scope: Scope) -> list[Conflict]:
        """Two editions, or the documents of two subjects, may differ without being in conflict."""
        question = question_of(scope)
        # A date among the headings would set apart any two dated documents, and not only editions.
        evidence: list[dict[str, Any]] = [
            {**p, "headings": max((headings_above(p, one) for one in self.libraries), default=())}
            for p in state["evidence"]
        ]
        return [
            conflict
            for conflict in await bridge.off_loop(lambda: find_conflicts(question, evidence))
            for sources in [[evidence[number - 1]["source"] for number in conflict["cites"]]]
            if not any(may_differ(library, *sources) for library in self.libraries)
        ]

    def _checked(self, state: Any) -> dict[str, Any]:
        draft = state["draft"] | {"result": self._mended(state, state["draft"]["result"])}
        # A claim that is only suspected becomes an objection only after the reviewer has seen it.
        claims: list[Claim] = [
            {**claim, "verdict": "unverified"} if claim["suspected"] else claim
            for claim in self._claims(state, draft["result"])
        ]
        return {"draft": draft, "objections": claim_issues(claims, draft["member"])}

    def _mended(self, state: Any, text: str) -> str:
        evidence = with_headings(state["evidence"], self.libraries)
        question = state.get("question")
        return repair_citations(text, evidence, question=question, entailment=self.entailment)

    def _claims(self, state: Any, text: str | None = None) -> list[Claim]:
        claims = check_claims(
            text or state["draft"]["result"],
            with_headings(state["evidence"], self.libraries),
            question=state.get("question"),
            entailment=self.entailment,
        )
        return with_rulings(claims, [*(state.get("accepted") or ()), *(state["rejected"] or ())])

    def _with_evidence(self, state: CitedState, scope: Scope) -> Brief:
        evidence, conflicts = state["evidence"], state["conflicts"] or []
        claims = self._claims(state) if state["draft"] else []
        needed = {number for citing in (*claims, *conflicts) for number in citing["cites"]}
        sections = [evidence_section(with_headings(evidence, self.libraries), needed)]
        if conflicts:
            reasons = tuple(conflict["reason"] for conflict in conflicts)
            sections += [Section("Sources that disagree", reasons), _SHOW_BOTH]
        if self.instructions:
            wanted = fill_template(self.instructions, scope.brief.vars, "research")
            told = f"The user asks this of the answer, over any other rule of style:\n{wanted}"
            sections.append(Section("Language and style", (told,), is_rule=True, is_users=True))
        brief = _without_old_citations(scope.brief).plus(*sections, evidence=evidence).cached()
        return brief.shared(*self.rules, example=cited_example(brief))


def _is_new(found: Issue, told: set[str]) -> bool:
    sentence = found["message"].partition("” ")[0]
    return not any(message.startswith(sentence) for message in told)


def _marked(answer: str, claims: list[Claim]) -> dict[str, Any]:
    return {"result": mark_unsupported(answer, claims), "claims": claims}


def _to_judge(numbered: tuple[int, Claim]) -> str:
    number, claim = numbered
    doubt = f"\nDoubt: {claim['reason']}" if claim["suspected"] else ""
    return (
        f"Claim {number}, against {format_citations(claim['cites'])} alone: {claim['claim']}{doubt}"
    )


def _as_issue(conflict: Conflict, state: CitedState) -> Issue:
    # Sources are given by name, since an enclosing graph may number them again.
    sides = [
        f"{state['evidence'][number - 1]['source']} says “{sentence}”"
        for number, sentence in zip(conflict["cites"], conflict["sentences"], strict=True)
    ]
    return issue("conflict", "check", f"Sources disagree: {', but '.join(sides)}")


def _without_old_citations(brief: Brief) -> Brief:
    """Beside new evidence, the numbers in earlier answers would stand for other passages."""
    earlier: Any = tuple(
        {**turn, "content": without_citations(text_of(turn["content"])) or turn["content"]}
        if turn["speaker"] == "assistant"
        else turn
        for turn in brief.prompt.earlier
    )
    return brief.plus(prompt=replace(brief.prompt, earlier=earlier))
