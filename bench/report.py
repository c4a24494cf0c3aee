"""From samples to medians, ratios against the targets, and a table."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from bench.contenders import CONTENDERS, OURS, SHIPPED, TUNED
from bench.waiting import GAVE_UP

Results = dict[str, dict[str, dict[str, list[float]]]]
"""Workload, then who was measured, then the figure, then a sample for each run."""

_SHIPPED, _TUNED, _BOTH = (SHIPPED.name,), (TUNED.name,), (SHIPPED.name, TUNED.name)


class Row(NamedTuple):
    title: str
    workload: str
    figure: str
    against: tuple[str, ...] = ()  # Of several, the best counts. With none, the target is no ratio.
    at_most: float | None = None

    def samples(self, results: Results, who: str) -> list[float]:
        return results.get(self.workload, {}).get(who, {}).get(self.figure, [])

    def is_lower_bound(self, results: Results, who: str) -> bool:
        """Whether the median is of a run that was given up."""
        gave_up = self._replace(figure=self.figure + GAVE_UP).samples(results, who)
        return bool(gave_up) and median(gave_up) > 0

    def cell(self, results: Results, who: str) -> str:
        samples = self.samples(results, who)
        return f"over {rounded(median(samples))}" if self.is_lower_bound(results, who) else _spread(samples)


ROWS = (
    Row("One rollout: writes", "single", "writes", _SHIPPED, 1 / 3),
    Row("One rollout: time, s", "single", "seconds", _BOTH, 1),
    Row("Scattered readiness: writes", "scattered", "writes", _TUNED, 0.6),
    Row("Fleet: writes for each", "fleet", "writes", _BOTH, 1),
    Row("Fleet: time, s", "fleet", "seconds", _TUNED, 0.7),
    Row("Fleet: CPU for each, ms", "fleet", "cpu_ms", _TUNED, 0.5),
    Row("Wide fleet: time, s", "wide-fleet", "seconds", _TUNED, 0.9),
    Row("Wide fleet: writes for each", "wide-fleet", "writes", at_most=6),
    Row("Large cluster: memory, MB", "cold-start", "megabytes", _BOTH, 0.4),
    Row("Cold start: CPU, s", "cold-start", "cpu_seconds", _BOTH, 0.25),
    Row("Cold start: first write, s", "cold-start", "first_write_seconds", _TUNED, 1),
    Row("Many with history: takeover, s", "growth", "takeover_seconds", at_most=1),
    Row("Many with history: first write, s", "growth", "first_write_seconds", at_most=5),
    Row("Many with history: memory, MB", "growth", "megabytes", at_most=200),
    Row("Many with history: CPU, s", "growth", "cpu_seconds"),
    Row("Fewer with history: first write, s", "growth", "fewer_first_write_seconds"),
    Row("Fewer with history: memory, MB", "growth", "fewer_megabytes"),
    Row("Fewer with history: CPU, s", "growth", "fewer_cpu_seconds"),
    Row("Hanging webhook: a rollout without it, s", "bad-neighbour", "alone_seconds"),
    Row("Hanging webhook: a rollout beside it, s", "bad-neighbour", "beside_seconds"),
    Row("Hanging webhook: times as long", "bad-neighbour", "slowdown", at_most=1.5),
    *(
        Row(f"Rejected writes for each: {workload}", workload, "rejected")
        for workload in ("single", "scattered", "fleet", "wide-fleet")
    ),
    Row("Delay alone: p50, ms", "latency", "alone_p50_ms"),
    Row("Delay alone: p99, ms", "latency", "alone_p99_ms"),
    Row("Delay beside a fleet: p50, ms", "latency", "busy_p50_ms"),
    Row("Delay beside a fleet: p99, ms", "latency", "busy_p99_ms", _TUNED, 0.5),
    Row("Delay after a start: p50, ms", "cold-start", "started_p50_ms"),
    Row("Delay after a start: p99, ms", "cold-start", "started_p99_ms"),
)


def markdown(results: Results) -> str:
    tables = [
        _comparison(results),
        *(
            _plain(results, workload)
            for workload in ("crash-loop", "shared-config", "unused-config", "hashes")
        ),
    ]
    return "\n\n".join("\n".join(f"| {' | '.join(row)} |" for row in _ruled(list(table))) for table in tables)


def _comparison(results: Results) -> Iterator[list[str]]:
    yield ["Work", *(contender.name for contender in CONTENDERS), "Ratio", "Target"]
    for row in ROWS:
        if row.workload in results:
            cells = [row.cell(results, contender.name) for contender in CONTENDERS]
            yield [row.title, *cells, *_verdict(row, results)]


def _verdict(row: Row, results: Results) -> tuple[str, str]:
    """The ratio, and the target."""
    ours = row.samples(results, OURS.name)
    if not ours or row.at_most is None:
        return "", ""
    if not row.against:
        return "", f"{row.at_most:g}: {_met(median(ours) <= row.at_most)}"
    theirs = {who: median(samples) for who in row.against if (samples := row.samples(results, who))}
    if not theirs or not all(theirs.values()):
        return "", ""
    best = min(theirs, key=theirs.__getitem__)
    ratio, base = median(ours) / theirs[best], "the better" if len(theirs) > 1 else best.partition(", ")[2]
    under = "under " if row.is_lower_bound(results, best) else ""
    return f"{under}{ratio:.2f}", f"{row.at_most:.2g} of {base}: {_met(ratio <= row.at_most)}"


def _met(met: bool) -> str:
    return "met" if met else "**missed**"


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
    low, middle, high = map(rounded, (min(samples), median(samples), max(samples)))
    return middle if low == high else f"{middle} ({low} to {high})"


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
