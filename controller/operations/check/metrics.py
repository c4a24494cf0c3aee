"""Runs the queries of one metric gate for each revision, with the code that the controller uses."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from controller.errors import Failure
from controller.gates.compare import Reading, Tally, find_gap, read_counters
from controller.gates.metric import name_of, variables_for
from controller.gates.prometheus import Prometheus, QueryRefused, Series
from controller.gates.threshold import deciding_value, describe, margin
from controller.gates.warm_up import WarmPods
from controller.model import queries
from controller.model.deployment import Deployment
from controller.model.gates import Compare, Gate, Threshold
from controller.model.measurement import Counts
from controller.model.pod import Pod
from controller.model.replica_set import ReplicaSet
from controller.model.text import counted, duration, percent
from controller.operations.check.results import QueryCheck, Remarks, RevisionCheck, Role
from controller.operations.check.selectors import SelectorProbe
from controller.views.results import Requests

MINUTES = 3  # of samples; enough for three scrapes at Prometheus's default interval
_FIRST_SCRAPE = 90.0  # seconds in which Prometheus may not yet have found a new pod
_JITTER = 1.05  # of the time between two scrapes


class Subject(NamedTuple):
    """A revision to try the queries on."""

    rs: ReplicaSet
    role: Role
    pods: Sequence[Pod]
    service: str = ""

    @property
    def ready(self) -> list[Pod]:
        return [pod for pod in self.pods if pod.ready]


class MetricCheck(NamedTuple):
    prometheus: Prometheus
    deployment: Deployment
    gate: Gate
    now: float
    remarks: Remarks

    async def run(self, subjects: Sequence[Subject]) -> list[RevisionCheck]:
        check = self.gate.check
        if not any(subject.ready for subject in subjects):
            self.remarks.problems.append("no pod is ready, so its queries cannot be tried")
        if isinstance(check, Threshold) and not queries.variables_in(check.query) & queries.OF_A_REVISION:
            self.remarks.warnings.append(
                "`query` has none of $pods, $hash and $service, so it judges more than the new revision; "
                'unless that is meant, add pod=~"$pods"'
            )
        results: list[RevisionCheck] = []
        for subject in subjects:
            has_worked = any(each.requests or each.value is not None for each in results)
            results.append(await _Trial(self, subject, has_worked=has_worked).run())
        return results


class _Trial:
    """One gate and one revision. Warm-up is not left out, so that new pods have something to show."""

    def __init__(self, metric: MetricCheck, subject: Subject, *, has_worked: bool) -> None:
        self._prometheus, self._gate, self._remarks = metric.prometheus, metric.gate, metric.remarks
        self._subject, self._revision = subject, name_of(subject.rs)
        self._has_worked = has_worked  # for the stable revision
        self._end = metric.now - (metric.prometheus.endpoint.delay_seconds or 0)
        self._start = self._end - 60 * MINUTES
        self._pods = WarmPods(0)
        self._pods.update(subject.ready, metric.now, unread_since=self._start)
        self._ready_for = self._end - self._pods.warm_at()
        self._variables = variables_for(metric.deployment, subject.rs, self._pods.names, subject.service)
        self._probe = SelectorProbe(metric.prometheus, self._variables, self._end)
        self._result = RevisionCheck(subject.rs.revision, subject.role, len(subject.ready), "no data")

    async def run(self) -> RevisionCheck:
        check = self._gate.check
        assert isinstance(check, Compare | Threshold)
        if not self._subject.ready:
            return replace(self._result, message="nothing to ask about")
        try:
            return await (self._compare(check) if isinstance(check, Compare) else self._threshold(check))
        except QueryRefused as refusal:
            self._remarks.problems.append(f"Prometheus refused a query: {refusal.explanation or 'no reason'}")
            unanswered = (QueryCheck(field, self._fill(text), None, None) for field, text in _queries(check))
            return replace(self._result, message="refused", queries=tuple(unanswered))

    async def _compare(self, check: Compare) -> RevisionCheck:
        reading = await read_counters(self._prometheus, check, self._variables, self._start, self._end)
        asked = [(*query, series or []) for query, series in zip(_queries(check), reading, strict=False)]
        answers = tuple(self._answer(field, text, [s.metric for s in found]) for field, text, found in asked)
        if find_gap(check, reading, self._subject.rs):
            field, text = next((field, text) for field, text, found in asked if not found)
            await self._gave_nothing(field, text)
            return replace(self._result, queries=answers)
        if not reading.bad:
            await self._explain_empty_bad(check, reading.total)
        counts = Tally(self._pods).count(reading, lambda _time: 0).get(0, Counts())
        self._judge_pods(reading.total, answers[0])
        self._judge_counts(reading, counts)
        self._judge_interval(reading.total)
        numbers = f"{percent(counts.rate or 0)} bad, {counts.bad:,} of {counts.total:,} requests"
        return replace(
            self._result,
            message=f"{numbers if counts.total else 'no requests'} in the last {MINUTES} minutes",
            queries=answers,
            requests=Requests(*counts, counts.rate),
        )

    async def _threshold(self, check: Threshold) -> RevisionCheck:
        found = await self._prometheus.values(self._fill(check.query), self._end)
        answers = (self._answer("query", check.query, [labels for labels, _ in found]),)
        value = deciding_value(check, [number for _, number in found])
        if not found:
            await self._gave_nothing("query", check.query)
        elif value is None:
            self._no_data(f"`query` gave no number for {self._revision}, as when it divides by no requests")
        if value is None:
            return replace(self._result, queries=answers)
        message = f"{value:g} is {describe(check, value)}"
        if margin(check, value) < 0:
            self._remarks.warnings.append(f"on {self._revision}, {message}; a release like that fails")
        for selector in queries.selectors(check.query)[:1]:
            with suppress(Failure):  # The gate itself reads no raw samples, which may be too many.
                text = self._fill(str(selector))
                self._judge_interval(await self._prometheus.samples(text, self._start, self._end))
        return replace(self._result, message=message, queries=answers, value=value)

    def _fill(self, query: str) -> str:
        return queries.fill(query, self._variables)

    def _answer(self, field: str, query: str, series: Sequence[Mapping[str, str]]) -> QueryCheck:
        named = set(map(self._pods.named_by, series)) - {None}
        return QueryCheck(field, self._fill(query), len(series), len(named))

    async def _gave_nothing(self, field: str, query: str) -> None:
        words = f"`{field}` gave nothing for {self._revision}: {await self._probe.why_empty(query)}"
        if self._ready_for < _FIRST_SCRAPE and not await self._probe.has_any_series(query):
            words += ". Its pods have only just started, and may not be scraped yet"
        self._no_data(words)

    def _no_data(self, words: str) -> None:
        """A query that works for the stable revision is not to blame if pods have only just started."""
        is_early = self._has_worked and self._ready_for < _FIRST_SCRAPE
        (self._remarks.warnings if is_early else self._remarks.problems).append(words)

    async def _explain_empty_bad(self, check: Compare, total: Sequence[Series]) -> None:
        """The gate takes it for no bad request. With a wrong label, every release would pass."""
        subject = f"`bad` has no series for {self._revision}"
        elsewhere = await self._probe.on_other_pods(check.bad)
        # Those series may be of workloads that are scraped in another way.
        if elsewhere.missing_label and all(elsewhere.missing_label not in each.metric for each in total):
            self._remarks.problems.append(
                f"{subject}, and never will, so every release would pass: its series have no label "
                f"{elsewhere.missing_label}"
            )
        elif elsewhere.exists and not elsewhere.missing_label:
            self._remarks.notes.append(f"{subject}, but has for other pods, so it has had no bad request yet")
        else:
            self._remarks.warnings.append(
                f"{subject}, nor for any other pod: {await self._probe.why_empty(check.bad)}. Either there "
                "has been no bad request, or the selector is wrong and every release would pass"
            )

    def _judge_pods(self, total: Sequence[Series], answer: QueryCheck) -> None:
        prefix = self._subject.rs.pod_prefix  # A pod that has gone still has samples.
        unnamed = sum(not any(value.startswith(prefix) for value in each.metric.values()) for each in total)
        missing = self._result.ready_pods - (answer.pods or 0)
        if unnamed and "service" in self._gate.variables:
            self._remarks.notes.append(
                "a gateway's series name no pod, so only the first pod's warm-up is left out"
            )
        elif unnamed:
            self._remarks.warnings.append(
                f"{unnamed} of the {len(total)} series of `total` name no pod of {self._revision}, so "
                "warm-up cannot be left out of them, and they may be another workload's"
            )
        elif missing:
            self._remarks.warnings.append(
                f"`total` has no series for {counted(missing, 'ready pod')} of {self._revision}"
            )

    def _judge_counts(self, reading: Reading, counts: Counts) -> None:
        if reading.good is not None and _latest(reading.good) > _latest(reading.bad):
            self._remarks.problems.append(
                "`bad` is below zero, so every release would pass; write the count first, and subtract one "
                'bucket, such as le="0.5"'
            )
        elif not counts.total:
            self._remarks.warnings.append(
                f"{self._revision} has had no requests; without any, the gate is undecided until its timeout"
            )
        elif counts.bad == counts.total:
            self._remarks.warnings.append(
                f"every request of {self._revision} counts as bad; `bad` must select only a part of `total`"
            )

    def _judge_interval(self, found: Sequence[Series]) -> None:
        gaps = [later[0] - sample[0] for series in found for sample, later in pairwise(series.values)]
        if gaps and (scrape := median(gaps)) > self._gate.interval_seconds * _JITTER:
            self._remarks.warnings.append(
                f"its interval of {self._gate.interval} is shorter than the {duration(round(scrape))} "
                "between two scrapes, so some looks find no new data; raise it"
            )


def _queries(check: Compare | Threshold) -> list[tuple[str, str]]:
    """Each with the field that it is from, in the order of a `Reading`."""
    if isinstance(check, Threshold):
        return [("query", check.query)]
    return [("total", check.total), *(("bad", each) for each in queries.counters(check.bad))]


def _latest(found: Sequence[Series]) -> float:
    return sum(series.values[-1][1] for series in found if series.values)
