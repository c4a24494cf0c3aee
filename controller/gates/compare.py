"""The `compare` gate: each window's requests, of the new revision and the stable one, go to the judge."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from controller.gates.counters import Counter
from controller.gates.judge import Judge
from controller.gates.meter import NoData, Reach
from controller.gates.metric import MetricMeter, gave_nothing, name_of, variables_for
from controller.gates.prometheus import Prometheus, Series
from controller.gates.warm_up import WarmPods
from controller.model import queries
from controller.model.gates import Compare
from controller.model.measurement import HISTORY, Counts, GateRun, Measurement, Verdict
from controller.model.replica_set import ReplicaSet
from controller.model.text import percent
from controller.model.timestamp import Timestamp

# A new leader catches up in reads that double up to this many windows. A read that fails starts at one.
_MOST_WINDOWS = 32


class Reading(NamedTuple):
    """The series of one revision. `good` is what `bad` subtracts, if it is a difference."""

    total: list[Series]
    bad: list[Series]
    good: list[Series] | None = None


async def read_counters(
    prometheus: Prometheus, check: Compare, variables: queries.Variables, start: float, end: float
) -> Reading:
    selectors = (check.total, *queries.counters(check.bad))
    return Reading(
        *[await prometheus.samples(queries.fill(each, variables), start, end) for each in selectors]
    )


def find_gap(check: Compare, reading: Reading, rs: ReplicaSet) -> NoData | None:
    """A missing `bad` is no error yet. A missing bucket, though, would make every request a slow one."""
    if not reading.total:
        return gave_nothing("total", check.total, rs)
    if reading.good is not None and not (reading.bad and reading.good):
        return gave_nothing("bad", queries.counters(check.bad)[bool(reading.bad)], rs)
    return None


class Tally:
    """Turns the readings of one revision into counts."""

    def __init__(self, pods: WarmPods) -> None:
        self._total, self._bad, self._good = Counter(pods), Counter(pods), Counter(pods)
        self.newest: float | None = None  # the last scrape that counted

    def count(self, reading: Reading, window_of: Callable[[float], int]) -> dict[int, Counts]:
        total = self._total.increases(reading.total)
        totals: defaultdict[int, float] = defaultdict(float)
        bad: defaultdict[int, float] = defaultdict(float)
        for sums, sign, increases in (
            (totals, 1, total),
            (bad, 1, self._bad.increases(reading.bad, total)),
            (bad, -1, self._good.increases(reading.good or (), total)),
        ):
            for each in increases:
                sums[window_of(each.time)] += sign * each.amount
        self.newest = max((each.time for each in total), default=self.newest)
        return {window: _counts(bad[window], total) for window, total in totals.items()}


def _counts(bad: float, total: float) -> Counts:
    whole = round(min(max(total, 0), 2**48))  # The sums must stay within the integers of JSON.
    return Counts(round(min(max(bad, 0), whole)), whole)


class CompareMeter(MetricMeter):
    def __init__(self, reach: Reach, run: GateRun, check: Compare) -> None:
        super().__init__(reach, run, check.endpoint)
        self._check = check
        self._judge = Judge(
            tolerance=check.tolerance, negligible=check.negligible_share, false_alarms=run.false_alarms
        )
        self._new, self._stable = Tally(self.new_pods), Tally(self.stable_pods)
        self._stride = 1

    async def read(self, run: GateRun, prometheus: Prometheus, last_window: int) -> None:
        stride, self._stride = self._stride, 1
        windows = range(self.windows_read + 1, min(last_window, self.windows_read + stride) + 1)
        start, end = self.end_of(windows[0] - 1), self.end_of(windows[-1])
        readings = []
        for rs, pods in ((run.new, self.new_pods), (run.stable, self.stable_pods)):
            variables = variables_for(run.deployment.metadata.namespace, run.deployment.name, rs, pods.names)
            readings.append(await read_counters(prometheus, self._check, variables, start, end))
        self._stride, self.windows_read = min(2 * stride, _MOST_WINDOWS), windows[-1]

        no_new, no_stable = map(find_gap, (self._check,) * 2, readings, (run.new, run.stable))
        if no_new:
            if self.windows_read == last_window:
                raise no_new
            return
        # Many pods have many samples, and counting them must not hold up the event loop.
        await asyncio.to_thread(self._weigh, run, windows, readings[0], None if no_stable else readings[1])
        if no_stable and self._judge.verdict is Verdict.UNDECIDED and not self._judge.stable.total:
            self.found = replace(self.found, trouble=str(no_stable))

    def _weigh(self, run: GateRun, windows: Sequence[int], new: Reading, stable: Reading | None) -> None:
        def window_of(time: float) -> int:
            return min(max(self.window_of(time), windows[0]), windows[-1])

        judge, rates = self._judge, []
        stable_counts = self._stable.count(stable, window_of) if stable else {}
        new_counts = self._new.count(new, window_of)
        for window in windows:
            counts = new_counts.get(window, Counts())
            judge.add(counts, stable_counts.get(window, Counts()))
            rates += [] if counts.rate is None else [round(counts.rate, 6)]
        self.found = Measurement(
            verdict=judge.verdict,
            summary=self._describe(run),
            until=Timestamp(self._new.newest) if self._new.newest else None,
            samples=self.found.samples + len(new_counts),
            toward_pass=round(judge.toward_pass, 2),
            toward_fail=round(judge.toward_fail, 2),
            history=(*self.found.history, *rates)[-HISTORY:],
            new=judge.new,
            stable=judge.stable,
        )

    def _describe(self, run: GateRun) -> str:
        judge, check = self._judge, self._check
        is_failed = judge.verdict is Verdict.FAILED
        new, stable = judge.suspect if is_failed else (judge.new, judge.stable)
        numbers = f"{_share(new, run.new)}, against {_share(stable, run.stable)}"
        if is_failed:
            lately = "" if new == judge.new else "lately "
            return f"{lately}{numbers}; that is over {check.tolerance:g} times the rate"
        if judge.verdict is Verdict.PASSED and judge.is_negligible:
            return f"{numbers}; under {check.negligible} is negligible"
        return numbers


def _share(counts: Counts, rs: ReplicaSet) -> str:
    if counts.rate is None:
        return f"no requests on {name_of(rs)}"
    return f"{percent(counts.rate)} bad on {name_of(rs)} ({counts.bad:,} of {counts.total:,})"
