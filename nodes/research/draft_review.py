"""Check a draft by code, and have a reviewer settle what code only suspects or cannot judge."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from typing_extensions import TypedDict

from ...knowledge import Claim, Entailment, Library, check_draft
from ...knowledge.drafts.checking import as_evidence, with_citations
from ...knowledge.drafts.leads import find_leads
from ...knowledge.verify.claims import validate_entailment
from ...models import Section, bridge
from ...state import Issue, Outcome, TeamState, issues_of, text_of
from ..builder import Brief, Scope, Team
from ..roles import DefaultRole
from ..runtime.member import Member
from . import draft_reviewer as reviewing
from .evidence import MAX_EVIDENCE, size_of, with_headings
from .rulings import claim_issues, is_for_reviewer
from .writer import evidence_section

_ROUNDS = 2  # The reviewer may ask once for more passages.
_CLAIMS_AT_ONCE = 12
_OPENING, _BEFORE = 400, 1500  # A long draft is shown only in part, in characters.


class OpenClaim(TypedDict):
    """A claim that waits for a ruling."""

    at: int
    queries: list[str]
    """What the reviewer asked to search for."""
    passages: list[int]
    """The numbers of the evidence to show with it."""


class DraftState(TeamState):
    cited: str | None
    open_claims: list[OpenClaim]
    reviews: int
    unreviewed: list[Issue]
    """The issues of reviews that failed, whose claims keep the verdicts of code."""


class DraftReview:
    def __init__(
        self, team: Team[Any], library: Library, reviewer: Any, entailment: Entailment | None
    ) -> None:
        if not isinstance(library, Library):
            raise TypeError(f"library must be a Library, not {type(library).__name__}.")
        team.libraries = [library]
        self.reviewer = team.enrol_role(reviewer or reviewing.default_draft_reviewer())
        self._library, self._entailment = library, validate_entailment(entailment)

    async def check(self, state: Any, scope: Scope) -> dict[str, Any]:
        draft = text_of(scope.brief.task)
        checked = await bridge.off_loop(
            lambda: check_draft(draft, self._library, entailment=self._entailment)
        )
        is_reviewed = bool(scope.settings.model) or not isinstance(self.reviewer, DefaultRole)
        waiting = [
            OpenClaim(at=at, queries=[], passages=claim["cites"])
            for at, claim in enumerate(checked["claims"])
            if is_reviewed and is_for_reviewer(claim) and not claim["vouched_by"]
        ]
        found = {key: checked[key] for key in ("claims", "evidence", "offsets")}
        return found | {"cited": checked["result"], "open_claims": waiting}

    async def search(self, state: Any, scope: Scope) -> dict[str, Any]:
        """Code cites only the passage with a claim's figure, and a claim often says more."""
        draft, offsets = text_of(scope.brief.task), state["offsets"]
        queries = {offsets[one["at"]]: one["queries"] for one in state["open_claims"]}
        leads = await bridge.off_loop(lambda: find_leads(draft, self._library, queries))
        evidence, waiting = [*state["evidence"]], list[OpenClaim]()
        numbers = {_identity(passage): n for n, passage in enumerate(evidence, 1)}
        for one in state["open_claims"]:
            found = [*map(as_evidence, leads[offsets[one["at"]]])]
            for passage in found:
                if numbers.setdefault(_identity(passage), len(evidence) + 1) > len(evidence):
                    evidence.append(passage)
            shown = {*one["passages"], *(numbers[_identity(passage)] for passage in found)}
            waiting += [{**one, "passages": sorted(shown)}] if shown else []
        return {"evidence": evidence, "open_claims": waiting}

    async def review(self, state: Any, scope: Scope) -> dict[str, Any]:
        claims: list[Claim] = [*state["claims"]]
        reviewer, may_search = self.reviewer, state["reviews"] + 1 < _ROUNDS
        evidence = with_headings(state["evidence"], [self._library])
        batches = [*_batches(state["open_claims"], evidence)]
        briefs = [_brief(scope, state, evidence, batch, may_search) for batch in batches]
        outcomes: list[Outcome] = await scope.join(
            [scope.start(reviewer.name, partial(_ask, reviewer, b), asks=reviewer) for b in briefs]
        )
        waiting: list[OpenClaim] = []
        for batch, outcome in zip(batches, outcomes, strict=True):
            for number, one in enumerate(batch, 1):
                at = one["at"]
                ruling = reviewing.ruling_on(claims[at], number, outcome["result"] or {})
                if ruling and may_search and (queries := reviewing.searches_of(ruling)):
                    cited = {*_shown(batch)}.intersection(ruling.get("cites") or ())
                    passages = sorted({*claims[at]["cites"], *cited})
                    waiting.append({"at": at, "queries": queries, "passages": passages})
                elif ruling:
                    claims[at] = reviewing.as_ruled(claims[at], ruling, _shown(batch))
        return {
            "claims": claims,
            "cited": with_citations(text_of(scope.brief.task), state["offsets"], claims),
            "open_claims": waiting,
            "reviews": state["reviews"] + 1,
            "unreviewed": state["unreviewed"] + issues_of(outcomes),
        }

    def conclude(self, state: Any) -> dict[str, Any]:
        faulty = [claim for claim in state["claims"] if claim["verdict"] == "unsupported"]
        issues = claim_issues(faulty, "check") if faulty else []
        return {"result": state["cited"], "issues": issues + state["unreviewed"]}


async def _ask(reviewer: Member, brief: Brief, scope: Scope) -> Outcome:
    return await scope.ask(reviewer, brief)


def _identity(passage: dict[str, Any]) -> tuple[str, str, str]:
    return passage["source"], passage["location"], passage["text"]


def _shown(batch: Sequence[OpenClaim]) -> list[int]:
    return sorted({number for one in batch for number in one["passages"]})


def _batches(claims: Sequence[OpenClaim], evidence: Sequence[Any]) -> Iterator[list[OpenClaim]]:
    """Group the claims, so that each group's evidence fits in a prompt."""
    batch: list[OpenClaim] = []
    for claim in claims:
        is_full = size_of(evidence[n - 1] for n in _shown([*batch, claim])) > MAX_EVIDENCE
        if batch and (is_full or len(batch) == _CLAIMS_AT_ONCE):
            yield batch
            batch = []
        batch.append(claim)
    yield from [batch] * bool(batch)


def _brief(
    scope: Scope, checked: Any, evidence: Sequence[Any], batch: list[OpenClaim], may_search: bool
) -> Brief:
    draft = text_of(scope.brief.task)
    claims = [checked["claims"][one["at"]] for one in batch]
    quoted = evidence_section(evidence).parts
    start = checked["offsets"][batch[0]["at"]] - _BEFORE
    end = checked["offsets"][batch[-1]["at"]] + len(claims[-1]["claim"])
    shown = draft[:end] if start <= _OPENING else f"{draft[:_OPENING]}\n…\n{draft[start:end]}"
    prompt = replace(scope.brief.prompt, task=reviewing.TASK)
    return scope.brief.plus(task=reviewing.TASK, prompt=prompt).plus(
        reviewing.HOW_TO_REVIEW,
        *[reviewing.MAY_SEARCH] * may_search,
        Section("Evidence", tuple(quoted[number - 1] for number in _shown(batch))),
        Section.of("Draft", shown),
        reviewing.claims_section(claims),
        shape=reviewing.rulings_shape(len(claims), may_search=may_search),
        role="review",
    )
