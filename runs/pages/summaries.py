"""What a run's steps add up to: its drafts, its votes and its spending."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from functools import reduce
from html import escape
from itertools import pairwise
from typing import Any

from ...models.usage.budget import Spend
from ...nodes.patterns.voting.answers import final_answer
from ...nodes.patterns.voting.ballots import group_answers
from ...state import abridged, as_text
from ...state.records import full_name
from .markup import LONGEST_TEXT, MOST_ROWS, first_few, gist, item_of, money, table
from .words import Words

_WORD = re.compile(r"[A-Za-z0-9]+|\s+|.", re.DOTALL)
_SHOWN_GRAPHS = 3


def drafts(trace: Sequence[Any], say: Words) -> str:
    """Show each draft that a reviewer saw, at whatever depth the loop ran."""
    parts = []
    for graph, reviews in _by_graph(trace, "review").items():
        texts = [as_text(review["draft"]) for review in reviews]
        pairs = zip(reviews, pairwise([texts[0], *texts]), strict=True)
        rounds = (
            f'<h4 class="draft">{say("Draft {number}", number=number)}</h4>'
            f'<div class="verbatim" dir="auto">{_changes(before, draft)}</div>'
            + _verdict(review, say)
            for number, (review, (before, draft)) in enumerate(pairs, 1)
        )
        parts.append(f"<h3>{escape(graph)}</h3>{''.join(rounds)}")
    return first_few(parts, _SHOWN_GRAPHS, say)


def votes(trace: Sequence[Any], say: Words) -> str:
    parts = []
    for graph, steps in _by_graph(trace, "vote").items():
        ballots: Any = [{"member": s["member"], "result": s["output"], "issues": []} for s in steps]
        rows = [
            (
                abridged(as_text(final_answer(group.best["result"])), 300),
                len(group.ballots),
                ", ".join(dict.fromkeys(b["member"] for b in group.ballots)),
            )
            for group in group_answers(ballots, None)
        ]
        if abstained := [ballot["member"] for ballot in ballots if ballot["result"] is None]:
            rows.append((say("(abstained)"), len(abstained), ", ".join(dict.fromkeys(abstained))))
        header = [*map(say, ("Answer", "Ballots", "Voters"))]
        parts.append(f"<h3>{escape(graph)}</h3>{table(graph, header, rows[:MOST_ROWS], 'votes')}")
    return first_few(parts, _SHOWN_GRAPHS, say)


def spending(trace: Sequence[Any], usage: Mapping[str, Any], say: Words) -> str:
    if not usage["calls"]:
        return ""
    by_member: dict[str, list[Any]] = {}
    for step in trace:
        by_member.setdefault(full_name(step), []).append(step)
    totals = [
        (name, len(steps), reduce(Spend.plus, map(Spend.of_usage, steps)).usage())
        for name, steps in by_member.items()
        if any(step["calls"] for step in steps)
    ]
    totals.sort(key=lambda total: -total[2]["input_tokens"] - total[2]["output_tokens"])
    rows = [
        (
            name,
            money(u["cost"], say),
            *(f"{n:,}" for n in (u["calls"], u["input_tokens"], u["output_tokens"], steps)),
        )
        for name, steps, u in [*totals[:MOST_ROWS], (say("The whole run"), len(trace), usage)]
    ]
    header = [*map(say, ("Member", "Cost", "Calls", "Tokens in", "Tokens out", "Steps"))]
    return table(say("Spending"), header, rows, "spending")


def _by_graph(trace: Sequence[Any], role: str) -> dict[str, list[Any]]:
    groups: dict[str, list[Any]] = {}
    for step in trace:
        for served in step.get("served", ()):
            if served["role"] == role:
                groups.setdefault("/".join(served["path"]) + item_of(step), []).append(served)
    return groups


def _verdict(review: Mapping[str, Any], say: Words) -> str:
    said = review["output"] if isinstance(review["output"], dict) else {}
    marks = [say("approved" if said["approved"] else "not approved")] if "approved" in said else []
    if said.get("score") is not None:
        marks.append(say("score {score}", score=said["score"]))
    known = ("approved", "score", "comment")
    others = {key: value for key, value in said.items() if key not in known}
    comment = abridged(f"{gist(said.get('comment'))} {gist(others)}".strip(), LONGEST_TEXT)
    who = " · ".join([review["member"], *marks])
    return f'<p class="review"><b>{escape(who)}</b> <span dir="auto">{escape(comment)}</span></p>'


def _changes(before: str, after: str) -> str:
    old, new = (_WORD.findall(abridged(text, LONGEST_TEXT)) for text in (before, after))
    parts = []
    for kind, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        gone, come = escape("".join(old[old_from:old_to])), escape("".join(new[new_from:new_to]))
        parts.append(
            come
            if kind == "equal"
            else f"<del>{gone}</del>" * bool(gone) + f"<ins>{come}</ins>" * bool(come)
        )
    return "".join(parts)
