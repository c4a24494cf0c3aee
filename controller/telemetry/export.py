"""OTLP export, as the OTEL_* variables ask. The exporters are imported only if it is on."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from opentelemetry.sdk.metrics import Histogram, ObservableCounter
from opentelemetry.sdk.metrics.export import AggregationTemporality, PeriodicExportingMetricReader

from controller.telemetry.meter import MeterReader
from controller.telemetry.metrics import Metrics

if TYPE_CHECKING:
    from controller.telemetry.traces import Tracer

log = logging.getLogger(__name__)

# The most seconds that a dead collector can add to a shutdown. The Lease is released by then.
_LAST_EXPORT = 2.0


@contextmanager
def exporting(metrics: Metrics) -> Iterator["Tracer | None"]:
    """Yields a tracer if traces are wanted. No setting is an error: the controller runs without export."""
    logging.getLogger("opentelemetry.util.re").addFilter(_withhold_header)
    tracer, shutdowns = None, []
    if _is_wanted("TRACES", {"none"}):
        with _warning_on_failure("traces"):
            from controller.telemetry.traces import Tracer

            tracer = Tracer(metrics.resource)
            shutdowns.append(tracer.shutdown)
    if _is_wanted("METRICS", {"none", "prometheus"}):
        with _warning_on_failure("metrics"):
            shutdowns.append(_export_metrics(metrics))
    try:
        yield tracer
    finally:
        _shut_down(shutdowns)


@contextmanager
def _warning_on_failure(signal: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The SDK and its plugins raise many types.
        log.warning("not exporting %s: %s; check the OTEL_* variables", signal, error)


class _OtlpReader(MeterReader, PeriodicExportingMetricReader):
    pass


def _export_metrics(metrics: Metrics) -> Callable[[], None]:
    """Export from a thread, until the returned function is called."""
    from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter

    kinds: list[type] = [ObservableCounter, Histogram]
    cumulative = dict.fromkeys(kinds, AggregationTemporality.CUMULATIVE)
    reader = _OtlpReader(OTLPMetricExporter(preferred_temporality=cumulative))
    metrics.add_reader(reader)
    return reader.shutdown


def _is_wanted(signal: str, others: set[str]) -> bool:
    if _setting("OTEL_SDK_DISABLED").lower() == "true":
        return False
    variable = f"OTEL_{signal}_EXPORTER"
    named = {name.strip() for name in _setting(variable).lower().split(",")} - {""}
    if unknown := named - others - {"otlp"}:
        choices = " or ".join(["otlp", *sorted(others)])
        log.warning("ignoring %s in %s: use %s", ", ".join(map(repr, sorted(unknown))), variable, choices)
        named -= unknown
    endpoint_variable, endpoint = _otlp_setting(signal, "ENDPOINT")
    if not ("otlp" in named if named else endpoint):
        return False
    variable, protocol = _otlp_setting(signal, "PROTOCOL")
    if protocol.lower() == "grpc":  # The endpoint is then a gRPC port, where every export would fail.
        problem = f"{variable} cannot be grpc; use http/protobuf, usually on port 4318"
    elif endpoint and not _is_http_url(endpoint):
        problem = f"{endpoint_variable} is not a URL; write it like http://collector:4318"
    else:
        if protocol.lower() not in ("", "http/protobuf"):
            log.warning("ignoring %r in %s: %s go as http/protobuf", protocol, variable, signal.lower())
        return True
    log.warning("not exporting %s: %s", signal.lower(), problem)
    return False


def _otlp_setting(signal: str, name: str) -> tuple[str, str]:
    specific, general = f"OTEL_EXPORTER_OTLP_{signal}_{name}", f"OTEL_EXPORTER_OTLP_{name}"
    variable = specific if _setting(specific) else general
    return variable, _setting(variable)


def _setting(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _is_http_url(text: str) -> bool:
    try:
        url = urlsplit(text)
        return url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        return False


def _withhold_header(record: logging.LogRecord) -> bool:
    """The SDK quotes a header that it cannot read, and most of them are tokens."""
    record.msg, record.args = "ignoring an OTLP header that is not written as name=value", ()
    return True


def _shut_down(shutdowns: list[Callable[[], None]]) -> None:
    threads = [threading.Thread(target=shutdown, daemon=True) for shutdown in shutdowns]
    deadline = time.monotonic() + _LAST_EXPORT
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(max(0.0, deadline - time.monotonic()))
