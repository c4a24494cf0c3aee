"""From samples to medians, ratios against the targets, and a table."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from bench.contenders import CONTENDERS, OURS, SHIPPED, TUNED

Results = dict[str, dict[str, dict[str, list[float]]]]
"""Workload, then who was measured, then the figure, then a sample for each run."""

_SHIPPED, _TUNED, _BOTH = (SHIPPED.name,), (TUNED.name,), (SHIPPED.name, TUNED.name)


class Row(NamedTuple):
    title: str
    workload: str
    figure: str
    against: tuple[str, ...] = ()  # Of several, the best counts.
    at_most: float | None = None

    def samples(self, results: Results, who: str) -> list[float]:
        return results.get(self.workload, {}).get(who, {}).get(self.figure, [])

    def ratio(self, results: Results) -> float | None:
        ours, *theirs = (self.samples(results, who) for who in (OURS.name, *self.against))
        if not ours or not theirs or not all(theirs) or not (best := min(map(median, theirs))):
            return None
        return median(ours) / best


ROWS = (
    Row("One rollout: writes", "single", "writes", _SHIPPED, 1 / 3),
    Row("One rollout: time, s", "single", "seconds", _BOTH, 1),
    Row("Scattered readiness: writes", "scattered", "writes", _TUNED, 0.6),
    Row("Fleet: writes for each", "fleet", "writes", _BOTH, 1),
    Row("Fleet: time, s", "fleet", "seconds", _TUNED, 0.8),
    Row("Fleet: CPU for each, ms", "fleet", "cpu_ms", _TUNED, 0.5),
    Row("Wide fleet: time, s", "wide-fleet", "seconds", _TUNED, 0.8),
    Row("Large cluster: memory, MB", "cold-start", "megabytes", _BOTH, 0.4),
    Row("Cold start: CPU, s", "cold-start", "cpu_seconds", _BOTH, 0.25),
    Row("Cold start: first write, s", "cold-start", "first_write_seconds", _TUNED, 1),
    *(
        Row(f"Rejected writes for each: {workload}", workload, "rejected")
        for workload in ("single", "scattered", "fleet", "wide-fleet")
    ),
    *(
        Row(f"Delay {when}: {percentile}, ms", workload, f"{figure}_{percentile}_ms")
        for when, workload, figure in (
            ("alone", "latency", "alone"),
            ("beside a fleet", "latency", "busy"),
            ("after a start", "cold-start", "started"),
        )
        for percentile in ("p50", "p99")
    ),
)


def markdown(results: Results) -> str:
    tables = [
        _comparison(results),
        *(_plain(results, workload) for workload in ("growth", "crash-loop", "hashes")),
    ]
    return "\n\n".join("\n".join(f"| {' | '.join(row)} |" for row in _ruled(list(table))) for table in tables)


def _comparison(results: Results) -> Iterator[list[str]]:
    yield ["Work", *(contender.name for contender in CONTENDERS), "Ratio", "Target"]
    for row in ROWS:
        if row.workload in results:
            cells = [_spread(row.samples(results, contender.name)) for contender in CONTENDERS]
            yield [row.title, *cells, *_verdict(row, row.ratio(results))]


def _verdict(row: Row, ratio: float | None) -> tuple[str, str]:
    if ratio is None or row.at_most is None:
        return "", ""
    base = "the better" if len(row.against) > 1 else row.against[0].partition(", ")[2]
    return f"{ratio:.2f}", f"{row.at_most:.2g} of {base}: {'met' if ratio <= row.at_most else '**missed**'}"


def _plain(results: Results, workload: str) -> Iterator[list[str]]:
    measured = results.get(workload, {})
    figures = list(dict.fromkeys(figure for each in measured.values() for figure in each))
    yield [workload.title(), *(figure.replace("_", " ") for figure in figures)]
    for who, samples in measured.items():
        yield [who, *(_spread(samples.get(figure, [])) for figure in figures)]


def _ruled(table: list[list[str]]) -> list[list[str]]:
    header, *rows = table
    return [header, ["---"] * len(header), *rows] if rows else []


def _spread(samples: list[float]) -> str:
    """The median, and the lowest and highest if they differ."""
    if not samples:
        return ""
    low, middle, high = map(_rounded, (min(samples), median(samples), max(samples)))
    return middle if low == high else f"{middle} ({low} to {high})"


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
