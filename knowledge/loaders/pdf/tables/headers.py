"""Give each column of a table its whole name, from a header of several rows.

A name such as "Six months ended" is printed once over several columns. Which ones is shown by the
rule under it, by the way that the names below it repeat, or by where it is centred.
"""

from collections import Counter
from dataclasses import replace

from ..cells import HAS_YEAR, is_year, join_lines
from ..spans import Page, Row, Rule, Span
from .columns import nearest
from .table import Column

_HAIRLINE_GAP = 3.5

_Owners = dict[int, list[Span]]  # This maps a column to the spans of one row that name it.


def name_columns(head: list[Row], first: Row, columns: list[Column], page: Page) -> list[str]:
    names: list[list[str]] = [[] for _ in columns]
    below, lower = first, None
    if head:
        head = [
            *head[:-1],
            Row([name for span in head[-1].spans for name in _apart(span, columns)]),
        ]
    for row in reversed(head):
        owners = _directly_above(row, columns)
        # The lines of a neighbouring name can lie between a name and its rule.
        lowest = max(below.baseline - below.size * 0.6, row.baseline + row.size * 0.5)
        rules = page.rules_between(row.baseline - 1, lowest)
        rules = rules if lower is None else [*_chains(rules), *rules]
        groups = [span for span in row.spans if span not in owners.get(0, [])]
        groups = [span for span in groups if not _take_ruled(span, row, rules, columns, owners)]
        if lower is None:
            _take_years_under_groups(groups, head, columns, owners)
            _take_unnamed(groups, columns, owners, head)
        else:
            ruled = [s for s in groups if any(rule.start < s.centre < rule.end for rule in rules)]
            unwrapped = [s for s in groups if s in ruled or not _take_wrapped(s, lower, owners)]
            may_repeat = len(groups) < 2 or not any(_goes_on_below(span, lower) for span in groups)
            so_far = [" ".join(name) for name in names]
            if unwrapped and not (may_repeat and _take_repeats(groups, so_far, owners)):
                for span in unwrapped:
                    if _is_over_a_group(span, lower, span in ruled, names, owners):
                        _take_centred(span, columns, owners, lower)
        for at, spans in owners.items():
            names[at].insert(0, " ".join(span.text for span in spans))
        below, lower = row, (lower or {}) | owners
    return [join_lines(name) for name in names]


def _apart(span: Span, columns: list[Column]) -> list[Span]:
    """Divide names that are set flush right, and so wide that only a space is left between."""
    under = [column for column in columns[1:] if column.figures and column.overlap(span) > 0]
    if len(under) < 2 or abs(under[-1].right - span.right) > span.size * 0.4:
        return [span]
    width = (span.right - span.left) / len(span.text)
    for at, character in enumerate(span.text):
        end = span.left + at * width
        is_flush = character == " " and abs(end - under[-2].right) < span.size * 0.85
        if is_flush and min(at, len(span.text) - at - 1) >= 4:
            before = replace(span, text=span.text[:at], right=end, last_order=span.order + at - 1)
            after = replace(span, text=span.text[at + 1 :], left=end + width)
            return [*_apart(before, columns), replace(after, order=span.order + at + 1)]
    return [span]


def _take_years_under_groups(
    spans: list[Span], head: list[Row], columns: list[Column], owners: _Owners
) -> None:
    """Under the names Shares Amount Shares Amount, each of two years serves a pair."""
    if len(head) > 1 and len(spans) > 1 and all(map(is_year, spans)):
        above = [_directly_above(row, columns) for row in head[-4:-1]]
        names = [
            " ".join(span.text for row in above for span in row.get(at, []))
            for at in range(len(columns))
        ]
        _take_repeats(spans, names, owners)


def _directly_above(row: Row, columns: list[Column]) -> _Owners:
    owners: _Owners = {}
    for at, column in enumerate(columns):
        span = max(row.spans, key=column.overlap)
        share = column.overlap(span) / max(
            min(column.right - column.left, span.right - span.left), 1
        )
        # A name may overhang the labels, which are often wider than their column.
        if (share > 0.4 and at) or (share > 0 and nearest(span, columns) == at):
            owners[at] = [span]
    for span in row.spans:
        if not any(span in spans for spans in owners.values()):
            owners.setdefault(_closest_free(span, columns, owners), []).append(span)
    return owners


def _closest_free(span: Span, columns: list[Column], owners: _Owners) -> int:
    """Figures are set to the right, so a name between two columns is most likely the later's."""
    after = next((at for at, column in enumerate(columns) if column.centre > span.centre), None)
    is_text_before = after and after > 1 and not columns[after - 1].figures
    if after is None or after in owners or (is_text_before and after - 1 not in owners):
        before = len(columns) - 1 if after is None else max(after - 1, 0)
        return before if before not in owners else nearest(span, columns)
    is_near_before = after and columns[after - 1].overlap(span) > -span.size
    if is_near_before and after - 1 not in owners and nearest(span, columns) == after - 1:
        return after - 1
    return after


def _give(span: Span, places: range | list[int], owners: _Owners) -> None:
    for at in list(owners):
        owners[at] = [other for other in owners[at] if other is not span]
        if not owners[at]:
            del owners[at]
    for at in places:
        owners.setdefault(at, []).append(span)


def _chains(rules: list[Rule]) -> list[Rule]:
    """Join the pieces of a rule that is drawn cell by cell, with hardly a gap between."""
    chains: list[Rule] = []
    for rule in sorted(rules, key=lambda rule: rule.start):
        if chains and rule.start - chains[-1].end < _HAIRLINE_GAP:
            chains[-1] = chains[-1]._replace(end=max(chains[-1].end, rule.end))
        else:
            chains.append(rule)
    return chains


def _goes_on_below(span: Span, lower: _Owners) -> bool:
    under = (other for found in lower.values() for other in found)
    return any(0 < o.order - span.last_order <= 4 and o.left < span.centre < o.right for o in under)


def _take_ruled(
    span: Span, row: Row, rules: list[Rule], columns: list[Column], owners: _Owners
) -> bool:
    """Give a name the columns of the rule under it, if that rule is its own."""
    for _, start, end in rules:
        on_rule = [other for other in row.spans if start < other.centre < end]
        places = [at for at, column in enumerate(columns) if start < column.centre < end]
        is_underline = start > span.left - 1.5 and end < span.right + 1.5
        if on_rule == [span] and places and places[0] and not is_underline:
            _give(span, places, owners)
            return True
    return False


def _take_unnamed(
    spans: list[Span], columns: list[Column], owners: _Owners, head: list[Row]
) -> None:
    """Let a name of the last row cover two columns, such as an amount and its per cent."""
    higher = [_directly_above(row, columns) for row in head[:-1]]
    for span in spans:
        own = [at for at, found in owners.items() if span in found]
        for at in (own[0] - 1, own[-1] + 1) if len(own) == 1 else ():
            is_named_higher = any(at in row and row[at] != row.get(own[0]) for row in higher)
            if 0 < at < len(columns) and at not in owners and not is_named_higher:
                pair = columns[at], columns[own[0]]
                middle = (min(one.left for one in pair) + max(one.right for one in pair)) / 2
                if abs(middle - span.centre) < abs(pair[1].centre - span.centre):
                    owners[at] = [span]


def _take_wrapped(span: Span, lower: _Owners, owners: _Owners) -> bool:
    """Give a name's first line the columns of its next, which is centred or written after it."""
    under = [other for at, found in owners.items() if span in found for other in lower.get(at, [])]
    if len(set(under)) != 1:
        return False
    is_written_next = 0 < under[0].order - span.last_order <= 4
    is_centred = abs(span.centre - under[0].centre) < span.size * 0.3
    is_middle_of_group = is_centred and bool(
        HAS_YEAR.search(span.text) or HAS_YEAR.search(under[0].text)
    )
    if wraps := is_written_next or (is_centred and not is_middle_of_group):
        own = [at for at, found in lower.items() if under[0] in found]
        _give(span, [at for at in own if span in owners.get(at, [span])], owners)
    return wraps


def _take_repeats(spans: list[Span], names: list[str], owners: _Owners) -> bool:
    """Under "Domestic" and "Abroad", the names 2023 2022 2023 2022 show where each group starts."""
    starts = [at for at, name in enumerate(names) if at and name and name == names[1]]
    groups = [range(a, b) for a, b in zip(starts, [*starts[1:], len(names)], strict=False)]
    if len(groups) != len(spans) or len({len(group) for group in groups}) != 1:
        return False
    if len(groups) == 1 and not all(HAS_YEAR.search(name) and len(name) < 12 for name in names[1:]):
        return False
    if any(other not in spans for group in groups for at in group for other in owners.get(at, [])):
        return False  # Another name of this row has some of these columns.
    pairs = list(zip(spans, groups, strict=True))
    if not all(any(span in owners.get(at, []) for at in group) for span, group in pairs):
        return False
    for span, group in pairs:
        _give(span, group, owners)
    return True


def _is_over_a_group(
    span: Span, lower: _Owners, is_ruled: bool, names: list[list[str]], owners: _Owners
) -> bool:
    """The first line of a name that wraps is lined up with its second, with no rule between."""
    own = [at for at, found in owners.items() if span in found]
    under = [other for at in own for other in lower.get(at, [])]
    if not under or len({id(other) for other in under}) > 1:
        return bool(under)
    edges = (span.left - under[0].left, span.right - under[0].right, span.centre - under[0].centre)
    is_over_years = all(len(name) == 1 and HAS_YEAR.fullmatch(name[0]) for name in names[1:])
    return is_ruled or is_over_years or min(map(abs, edges)) > span.size


def _take_centred(span: Span, columns: list[Column], owners: _Owners, lower: _Owners) -> None:
    """Give a name the widest run of free columns that it is centred over."""
    own = [at for at, found in owners.items() if span in found]
    first, last = own[0], own[-1]
    while first > 1 and first - 1 not in owners:
        first -= 1
    while last + 1 < len(columns) and last + 1 not in owners:
        last += 1

    def off_centre(run: range) -> float:
        ends = [one for at in (run[0], run[-1]) for one in (columns[at], *lower.get(at, []))]
        return abs(
            (min(one.left for one in ends) + max(one.right for one in ends)) / 2 - span.centre
        )

    pitch = (columns[-1].right - columns[1].right) / max(len(columns) - 2, 1)
    runs = [range(a, b + 1) for a in range(first, own[0] + 1) for b in range(own[-1], last + 1)]
    centred = [run for run in runs if off_centre(run) < pitch * 0.3]
    # The names of one row mostly cover equally many columns.
    widths = Counter(one for found in owners.values() for one in found if one is not span)
    usual = [run for run in centred if len(run) > 1 and [*widths.values()].count(len(run)) > 1]
    if centred:
        _give(span, max(usual or centred, key=lambda run: (len(run), -off_centre(run))), owners)
