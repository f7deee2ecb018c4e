"""What a comparison found, with how sure it is."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist, fmean
from typing import Any

from .chart import quality_against_cost

SINGLE = "single"
_Z = NormalDist().inv_cdf(0.975)


class Comparison:
    """The result of `compare`. `rows` sums up each team, and `runs` has every run."""

    def __init__(self, runs: list[dict[str, Any]]) -> None:
        self.runs = runs
        by_team: dict[str, list[dict[str, Any]]] = {}
        for run in runs:
            by_team.setdefault(run["team"], []).append(run)
        self.rows = [_row(name, own, by_team[SINGLE]) for name, own in by_team.items()]

    def svg(self) -> str:
        """Draw quality against cost, or against tokens where a price is unknown."""
        return quality_against_cost(self.rows)

    def __str__(self) -> str:
        table = [
            ("team", "quality (95%)", "against single (95%)", "calls", "tokens", "cost", "seconds")
        ]
        for row in self.rows:
            gain = row["difference"]
            table.append(
                (
                    row["team"],
                    "{mean:.2f} ({low:.2f} to {high:.2f})".format(**row["quality"]),
                    "{mean:+.2f} ({low:+.2f} to {high:+.2f})".format(**gain) if gain else "",
                    f"{row['calls']:.1f}",
                    f"{row['tokens']:,.0f}",
                    "unknown" if row["cost"] is None else f"${row['cost']:.5f}",
                    f"{row['seconds']:.1f}",
                )
            )
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table]
        note = f"Means over {self.rows[0]['cases']} cases. A run with no result scores 0."
        return "\n".join([*lines, "", *(row["verdict"] for row in self.rows[1:]), note])

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"image/svg+xml": self.svg(), "text/plain": str(self)}


def _row(name: str, runs: list[dict[str, Any]], single: list[dict[str, Any]]) -> dict[str, Any]:
    costs = [run["usage"]["cost"] for run in runs]
    row = {
        "team": name,
        "cases": len(runs),
        "failed": sum(run["result"] is None for run in runs),
        "quality": _wilson([run["score"] for run in runs]),
        "difference": None,
        "calls": fmean(run["usage"]["calls"] for run in runs),
        "tokens": _tokens(runs),
        "cost": None if None in costs else fmean(costs),
        "seconds": fmean(run["seconds"] for run in runs),
        "verdict": None,
    }
    if name != SINGLE:
        gain = _paired(
            [own["score"] - other["score"] for own, other in zip(runs, single, strict=True)]
        )
        row |= {"difference": gain, "verdict": _verdict(name, gain, _tokens(runs), _tokens(single))}
    return row


def _tokens(runs: Sequence[dict[str, Any]]) -> float:
    return fmean(run["usage"]["input_tokens"] + run["usage"]["output_tokens"] for run in runs)


def _wilson(scores: Sequence[float]) -> dict[str, float]:
    """Return Wilson's interval. It suits right or wrong, and is wide for scores in between."""
    count, mean = len(scores), fmean(scores)
    shrink = 1 + _Z**2 / count
    middle = (mean + _Z**2 / (2 * count)) / shrink
    reach = _Z * sqrt(mean * (1 - mean) / count + _Z**2 / (4 * count**2)) / shrink
    return {"mean": mean, "low": max(middle - reach, 0), "high": min(middle + reach, 1)}


def _paired(gains: Sequence[float]) -> dict[str, float]:
    """Return Agresti and Min's interval, whose pseudo-counts keep a few cases from seeming sure."""
    count = len(gains) + 2
    middle = sum(gains) / count
    variance = (sum(gain**2 for gain in gains) + 1) / count - middle**2
    reach, mean = _Z * sqrt(variance / count), fmean(gains)
    return {
        "mean": mean,
        "low": max(min(middle - reach, mean), -1),
        "high": min(max(middle + reach, mean), 1),
    }


def _verdict(name: str, gain: dict[str, float], tokens: float, single_tokens: float) -> str:
    price = f", for {tokens / single_tokens:.1f} times the tokens" if single_tokens else ""
    if gain["low"] > 0:
        return f"{name} is better than one agent{price}."
    if gain["high"] < 0:
        return f"{name} is worse than one agent{price}."
    chance = " Its lead could be chance, and more cases would tell." if gain["mean"] > 0 else ""
    return f"{name} is no better than one agent on these cases{price}.{chance}"
