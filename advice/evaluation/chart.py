"""Quality against cost, as SVG."""

from collections.abc import Sequence
from html import escape
from typing import Any

_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 600, 20, 300
_TICKS = (0, 0.25, 0.5, 0.75, 1)
_LINE = 15


def quality_against_cost(rows: Sequence[dict[str, Any]]) -> str:
    priced = all(row["cost"] is not None for row in rows) and any(row["cost"] for row in rows)
    measure, title = (
        ("cost", "US dollars for a case") if priced else ("tokens", "tokens for a case")
    )
    reach = 1.3 * max(row[measure] for row in rows) or 1

    def x(spent: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * spent / reach, 1)

    def y(quality: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * quality, 1)

    parts = ['<rect width="640" height="350" fill="white"/>']
    for tick in _TICKS:
        spent = f"{tick * reach:.2g}" if priced else f"{tick * reach:,.0f}"
        parts += [
            f'<path d="M{_LEFT} {y(tick)}H{_RIGHT}" stroke="#ddd"/>',
            f'<text x="{_LEFT - 8}" y="{y(tick) + 4}" text-anchor="end">{tick:g}</text>',
            f'<text x="{x(tick * reach)}" y="{_BOTTOM + 18}" text-anchor="middle">{spent}</text>',
        ]
    parts += [
        f'<text x="330" y="340" text-anchor="middle">{title}</text>',
        '<text transform="translate(16 160) rotate(-90)" text-anchor="middle">quality, with '
        "95% interval</text>",
        f'<path d="M{_LEFT} {y(rows[0]["quality"]["mean"])}H{_RIGHT}" stroke="#555" '
        'stroke-dasharray="4"/>',
    ]
    labels: list[tuple[float, float]] = []
    for row in rows:
        at, quality = x(row[measure]), row["quality"]
        colour, height = "#1a56b0" if row["difference"] else "#555", y(quality["mean"]) - 6
        while any(abs(at - left) < 90 and abs(height - top) < _LINE for left, top in labels):
            height += _LINE
        labels.append((at, height))
        parts += [
            f'<path d="M{at} {y(quality["low"])}V{y(quality["high"])}" stroke="{colour}" '
            'stroke-width="2"/>',
            f'<circle cx="{at}" cy="{y(quality["mean"])}" r="5" fill="{colour}"/>',
            f'<text x="{at + 8}" y="{height}" fill="{colour}">{escape(row["team"])}</text>',
        ]
    size = 'width="640" height="350" viewBox="0 0 640 350" font-family="sans-serif" font-size="13"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(parts)}</svg>'
