"""Counters, gauges and histograms on OpenTelemetry, and their text for Prometheus."""

import os
import socket
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from typing import Any

from opentelemetry import metrics as api
from opentelemetry.exporter.prometheus import PrometheusMetricReader
from opentelemetry.sdk.metrics import AlwaysOffExemplarFilter, MeterProvider
from opentelemetry.sdk.metrics import export as otel
from opentelemetry.sdk.metrics.view import ExplicitBucketHistogramAggregation, View
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest

Labels = tuple[str, ...]
Readings = Mapping[Labels, float]

_SCOPE = "rollwright"
_BATCH = 256


@dataclass
class Gauge:
    """`read` is called at each scrape or export, from another thread."""

    read: Callable[[], Readings] = dict


class TransientGauge(Gauge):
    """A gauge whose label values come and go. The readers add its points, and the SDK never sees them.

    The SDK keeps every label set for ever, and after 2,000 merges all new ones into one overflow series.
    """

    def __init__(self, name: str, meaning: str, labels: Labels) -> None:
        super().__init__()
        self._name = name
        self._meaning = meaning
        self._labels = labels

    def add_series(self, metrics: dict[str, otel.Metric]) -> None:
        now = time.time_ns()
        points = [
            otel.NumberDataPoint(_attributes(self._labels, key), 0, now, float(value))
            for key, value in self.read().items()
        ]
        if points:
            metrics[self._name] = otel.Metric(
                self._name, self._meaning, _unit(self._name), otel.Gauge(points)
            )


class Counter:
    """Read like a gauge. The SDK's own counter would cost 11 microseconds for each increase."""

    def __init__(self, labels: Labels) -> None:
        self.totals: dict[Labels, float] = {} if labels else {(): 0}

    def increment(self, *labels: str) -> None:
        self.totals[labels] = self.totals.get(labels, 0) + 1


class Histogram:
    def __init__(self, meter: api.Meter, name: str, meaning: str, buckets: Sequence[float], labels: Labels):
        self._instrument = meter.create_histogram(
            name, "s", meaning, explicit_bucket_boundaries_advisory=buckets
        )
        self._name = name
        self._meaning = meaning
        self._buckets = buckets
        self._labels = labels
        self._started = time.time_ns()
        self._pending: deque[tuple[float, Labels]] = deque()
        self._declared: list[dict[str, str]] = [] if labels else [{}]

    def record(self, seconds: float, *labels: str) -> None:
        """Values go to the SDK in batches. One at a time, they would add 6% to the CPU of a rollout."""
        self._pending.append((seconds, labels))
        if len(self._pending) >= _BATCH:
            self.flush()

    def flush(self) -> None:
        with suppress(IndexError):  # Another thread may be flushing too.
            while True:
                seconds, labels = self._pending.popleft()
                self._instrument.record(seconds, _attributes(self._labels, labels))

    def start_at_zero(self, *labels: str) -> None:
        self._declared.append(_attributes(self._labels, labels))

    def add_empty_series(self, metrics: dict[str, otel.Metric]) -> None:
        """The SDK has no series before its first value, so Prometheus would miss the first increase."""
        points: list[Any] = list(metrics[self._name].data.data_points) if self._name in metrics else []
        recorded, zeros = [point.attributes for point in points], [0] * (len(self._buckets) + 1)
        points += [
            otel.HistogramDataPoint(
                series, self._started, time.time_ns(), 0, 0, zeros, self._buckets, None, None
            )
            for series in self._declared
            if series not in recorded
        ]
        if points:
            data = otel.Histogram(points, otel.AggregationTemporality.CUMULATIVE)
            metrics[self._name] = otel.Metric(self._name, self._meaning, "s", data)


class MeterReader(otel.MetricReader):
    """Mix it into a reader, to add what the SDK lacks: pending values, empty series and transient gauges."""

    histograms: Sequence[Histogram] = ()
    gauges: Sequence[TransientGauge] = ()

    def collect(self, timeout_millis: float = 10_000) -> None:  # type: ignore[misc]
        for histogram in self.histograms:
            histogram.flush()
        super().collect(timeout_millis)

    def _receive_metrics(self, metrics_data: otel.MetricsData, *args: Any, **kwargs: Any) -> None:
        [collected] = metrics_data.resource_metrics
        [ours] = [each for each in collected.scope_metrics if each.scope.name == _SCOPE]
        metrics = {metric.name: metric for metric in ours.metrics}
        for histogram in self.histograms:
            histogram.add_empty_series(metrics)
        for gauge in self.gauges:
            gauge.add_series(metrics)
        complete = replace(collected, scope_metrics=[replace(ours, metrics=list(metrics.values()))])
        super()._receive_metrics(otel.MetricsData([complete]), *args, **kwargs)  # type: ignore[safe-super]


class _PrometheusReader(MeterReader, PrometheusMetricReader):
    pass


class Meter:
    def __init__(self) -> None:
        self.resource = _describe_this_process()
        self._provider = _enabled_provider(self.resource)
        self._meter = self._provider.get_meter(_SCOPE)
        self._histograms: list[Histogram] = []
        self._transient_gauges: list[TransientGauge] = []
        self._registry = CollectorRegistry()
        self._scraping = threading.Lock()
        self.add_reader(
            _PrometheusReader(disable_target_info=True, scope_info_enabled=False, registry=self._registry)
        )
        process = ProcessCollector(registry=None)
        for family in process.collect():
            read = partial(_process_reading, process, family.name)
            self._observe(family.type, family.name, family.documentation, (), read)

    def add_reader(self, reader: MeterReader) -> None:
        """It sees the histograms' values from this call on."""
        reader.histograms, reader.gauges = self._histograms, self._transient_gauges
        self._provider.add_metric_reader(reader)

    def prometheus_text(self) -> bytes:
        with self._scraping:  # The exporter mixes up scrapes that overlap.
            return generate_latest(self._registry)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        """Prometheus sees the name with `_total`."""
        counter = Counter(labels)
        self._observe("counter", f"rollwright_{name}", meaning, labels, counter.totals.copy)
        return counter

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        gauge = Gauge()
        self._observe("gauge", f"rollwright_{name}", meaning, labels, lambda: gauge.read())
        return gauge

    def _transient_gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        self._transient_gauges.append(TransientGauge(f"rollwright_{name}", meaning, labels))
        return self._transient_gauges[-1]

    def _histogram(self, name: str, meaning: str, buckets: Sequence[float], *labels: str) -> Histogram:
        self._histograms.append(Histogram(self._meter, f"rollwright_{name}", meaning, buckets, labels))
        return self._histograms[-1]

    def _observe(
        self, kind: str, name: str, meaning: str, labels: Labels, read: Callable[[], Readings]
    ) -> None:
        def observe(_: api.CallbackOptions) -> list[api.Observation]:
            return [api.Observation(float(value), _attributes(labels, key)) for key, value in read().items()]

        meter = self._meter
        create: Any = meter.create_observable_counter if kind == "counter" else meter.create_observable_gauge
        create(name, [observe], _unit(name), meaning)


def _unit(name: str) -> str:
    return {"seconds": "s", "bytes": "By"}.get(name.rpartition("_")[2], "")


def _attributes(names: Labels, values: Labels) -> dict[str, str]:
    return dict(zip(names, map(str, values), strict=True))


def _process_reading(process: ProcessCollector, name: str) -> Readings:
    values = [family.samples[0].value for family in process.collect() if family.name == name]
    return {(): values[0]} if values else {}


def _describe_this_process() -> Resource:
    defaults = {
        "service.name": "rollwright",
        "service.version": version("rollwright"),
        "service.instance.id": f"{socket.gethostname()}-{os.getpid()}",
    }
    return Resource.create(defaults).merge(OTELResourceDetector().detect())


def _enabled_provider(resource: Resource) -> MeterProvider:
    # The view keeps our buckets, whichever aggregation the OTEL_* variables prefer.
    buckets = ExplicitBucketHistogramAggregation(record_min_max=False)
    views = [View(instrument_type=api.Histogram, aggregation=buckets)]
    # OTEL_SDK_DISABLED stops the export, but must not empty /metrics.
    disabled = os.environ.pop("OTEL_SDK_DISABLED", None)
    provider = MeterProvider((), resource, AlwaysOffExemplarFilter(), shutdown_on_exit=False, views=views)
    if disabled is not None:
        os.environ["OTEL_SDK_DISABLED"] = disabled
    return provider
