"""Metrics and spans for gates. See docs/reference/telemetry.md."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from controller.errors import Failure
from controller.gates.meter import GateMeter
from controller.model.deployment import Key
from controller.model.gates import GateKind
from controller.model.measurement import GateRun, GateStatus, Measurement, Verdict
from controller.model.resources import Resource
from controller.reconcile.release_gauges import KIND_NAMES
from controller.reconcile.tracker import TrackedRollout
from controller.telemetry.meter import Gauge, Labels
from controller.telemetry.metrics import Metrics

MAX_NAMED_GATES = 500
# A release may be held for days. After this many looks, only one with another result gets a span.
SPANS_OF_A_RUN = 100

INCONCLUSIVE = "inconclusive"
_DATA, _NO_DATA, _ERROR = "data", "no_data", "error"

Attributes = dict[str, str | int | float]
# Adds a span that ends now to the trace of a Deployment's release: its name, attributes, start and error.
AddSpan = Callable[[Key, str, Attributes, float, str | None], None]


class GateInstruments:
    def __init__(self, metrics: Metrics, add_span: AddSpan) -> None:
        self._metrics, self._add_span = metrics, add_span
        # A series that starts at 1 hides its first increase.
        looks = product(GateKind, (_DATA, _NO_DATA, _ERROR))
        verdicts = product(GateKind, (Verdict.PASSED, Verdict.FAILED, INCONCLUSIVE), ("true", "false"))
        metrics.gate_looks.totals.update(dict.fromkeys(looks, 0))
        metrics.gate_verdicts.totals.update(dict.fromkeys(verdicts, 0))

    def observing(self, new_meter: Callable[[GateRun], GateMeter]) -> Callable[[GateRun], GateMeter]:
        return lambda run: _ObservedMeter(new_meter(run), self._metrics, self._add_span)

    def recorded(self, key: Key, before: Sequence[GateStatus], after: Sequence[GateStatus]) -> None:
        """Verdicts are counted from the record. Only it has timeouts, and a new leader counts none again."""
        known = {(each.id, each.dry_run, verdict_of(each, each.measurement)) for each in before}
        for status in after:
            verdict, found = verdict_of(status, status.measurement), status.measurement
            if verdict != Verdict.UNDECIDED and (status.id, status.dry_run, verdict) not in known:
                self._metrics.gate_verdicts.increment(status.kind, verdict, str(status.dry_run).lower())
                attributes = _attributes(status.name, status.kind, status.dry_run, found)
                error = None if verdict == Verdict.PASSED else found.trouble or found.summary or verdict
                attributes["rollwright.gate.verdict"] = verdict
                self._add_span(key, "gate-verdict", attributes, time.time(), error)


def verdict_of(status: GateStatus, found: Measurement) -> str:
    return INCONCLUSIVE if status.timed_out and found.verdict is Verdict.UNDECIDED else found.verdict.value


class _ObservedMeter(GateMeter):
    def __init__(self, meter: GateMeter, metrics: Metrics, add_span: AddSpan) -> None:
        self._meter, self._metrics, self._add_span = meter, metrics, add_span
        self._looks = 0
        self._last: tuple[str, Verdict | None] | None = None

    async def look(self, run: GateRun, now: float) -> Measurement:
        began = time.time()
        try:
            found = await self._meter.look(run, now)
        except Failure as failure:
            self._looked(run, began, _NO_DATA, str(failure))
            raise
        except Exception as error:
            self._looked(run, began, _ERROR, type(error).__name__)  # Its text may quote a reply.
            raise
        self._looked(run, began, _NO_DATA if found.trouble else _DATA, found.trouble or None, found)
        return found

    def wait(self, run: GateRun, now: float) -> float:
        return self._meter.wait(run, now)

    async def clean_up(self, run: GateRun) -> None:
        await self._meter.clean_up(run)

    def _looked(
        self, run: GateRun, began: float, result: str, error: str | None, found: Measurement | None = None
    ) -> None:
        gate, before = run.gate, self._last
        self._metrics.gate_looks.increment(gate.kind, result)
        self._looks, self._last = self._looks + 1, (result, found.verdict if found else None)
        if self._looks <= SPANS_OF_A_RUN or self._last != before:
            attributes = _attributes(gate.name, gate.kind, gate.dry_run, found)
            attributes |= {"rollwright.step": run.step, "rollwright.result": result}
            self._add_span(run.deployment.key, "gate-look", attributes, began, error)


def _attributes(name: str, kind: GateKind, dry_run: bool, found: Measurement | None) -> Attributes:
    fields: dict[str, str | int | float | None] = {"name": name, "kind": kind.value, "dry_run": dry_run}
    if found:
        fields |= {"verdict": found.verdict.value, "summary": found.summary, "value": found.value}
        if kind.is_metric:
            fields |= {"toward_pass": found.toward_pass, "toward_fail": found.toward_fail}
        for revision, counts in (("new", found.new), ("stable", found.stable)):
            if counts:
                fields |= {f"{revision}.{each}": getattr(counts, each) for each in ("bad", "total", "rate")}
    return {f"rollwright.gate.{key}": value for key, value in fields.items() if value is not None}


class _Running(NamedTuple):
    labels: Labels
    status: GateStatus
    found: Measurement


_Series = Iterator[tuple[Labels, float | None]]


def connect_gate_gauges(
    metrics: Metrics,
    rollouts: Callable[[], Mapping[Key, TrackedRollout]],
    served: Callable[[], Sequence[Resource]],
    measurements: Mapping[str, Measurement],
) -> None:
    """`measurements` changes while another thread reads these gauges, so it is never iterated over."""

    def ranked() -> list[_Running]:
        kinds = served()
        running = [
            _Running((key.namespace, key.name, KIND_NAMES[key.resource], status.name), status, found)
            for key, rollout in rollouts().items()
            for status in rollout.release.gates
            if key.resource in kinds and (found := measurements.get(status.id))
        ]
        # Those without data come first, since an alert goes by them. Ties go by name.
        return sorted(running, key=lambda each: (not each.found.trouble, each.labels))

    def connect(gauge: Gauge, series: Callable[[GateStatus, Measurement], _Series]) -> None:
        gauge.read = lambda: {
            (*labels, *more): value
            for labels, status, found in ranked()[:MAX_NAMED_GATES]
            for more, value in series(status, found)
            if value is not None
        }

    def verdict(status: GateStatus, found: Measurement) -> _Series:
        yield (status.kind, verdict_of(status, found), str(status.dry_run).lower()), 1

    def no_data(status: GateStatus, found: Measurement) -> _Series:
        yield (str(status.dry_run).lower(),), bool(found.trouble)

    def value(_status: GateStatus, found: Measurement) -> _Series:
        yield (), found.value

    def evidence(status: GateStatus, found: Measurement) -> _Series:
        if status.kind.is_metric:
            yield from ((("pass",), found.toward_pass), (("fail",), found.toward_fail))

    def of_counts(field: str) -> Callable[[GateStatus, Measurement], _Series]:
        return lambda _status, found: (
            ((revision,), getattr(counts, field))
            for revision, counts in (("new", found.new), ("stable", found.stable))
            if counts
        )

    connect(metrics.gate_verdict, verdict)
    connect(metrics.gate_no_data, no_data)
    connect(metrics.gate_value, value)
    connect(metrics.gate_evidence, evidence)
    connect(metrics.gate_requests, of_counts("total"))
    connect(metrics.gate_bad_requests, of_counts("bad"))
    connect(metrics.gate_bad_ratio, of_counts("rate"))
    metrics.gates_omitted.read = lambda: {(): max(0, len(ranked()) - MAX_NAMED_GATES)}
