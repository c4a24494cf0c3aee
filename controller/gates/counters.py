"""From raw samples of counters to the requests between them. No request is counted twice."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from controller.gates.prometheus import Sample, Series
from controller.gates.warm_up import WarmPods


class Increase(NamedTuple):
    time: float  # of the scrape that showed it
    pod: str | None
    amount: float


class CounterReader:
    """One selector, for one revision."""

    def __init__(self, pods: WarmPods) -> None:
        self._pods = pods
        self._last: dict[tuple[str | None, int], Sample] = {}  # by pod, and by the hash of the labels

    def increases(self, found: Sequence[Series], beside: Sequence[Increase] = ()) -> list[Increase]:
        """What the series have gained since they were last read.

        A series for errors appears with the first error. So a new series counts from zero if it came in
        a scrape that counts for another, here or in `beside`. Any other first value may hold requests
        from before this attempt, and is only a starting point.
        """
        known = {None, *self._pods.names}
        self._last = {key: sample for key, sample in self._last.items() if key[0] in known}
        increases: list[Increase] = []
        first_values = []
        for series in found:
            pod = self._pods.named_by(series.metric)
            key = pod, hash(frozenset(series.metric.items()))
            samples = [sample for sample in series.values if math.isfinite(sample[1])]
            if samples and key not in self._last:
                self._last[key] = samples[0]
                first_values.append(Increase(samples[0][0], pod, samples[0][1]))
            increases += self._differences(key, samples)
        scrapes = {(each.time, each.pod) for each in (*increases, *beside)}
        return increases + [each for each in first_values if (each.time, each.pod) in scrapes]

    def _differences(self, key: tuple[str | None, int], samples: Sequence[Sample]) -> Iterator[Increase]:
        pod = key[0]
        warm_at = self._pods.warm_at(pod)
        for time, value in samples:
            last_time, last_value = self._last[key]
            if time > last_time:
                self._last[key] = time, value
                if last_time >= warm_at:
                    # A counter falls only when its process has restarted, and has begun again at zero.
                    yield Increase(time, pod, value - last_value if value >= last_value else value)
