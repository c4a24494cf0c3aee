"""What `run` makes of --listen and of the OTEL_* variables."""

import os
import socket

import pytest

from controller.errors import BadInput
from controller.telemetry.endpoints import Address
from controller.telemetry.export import exporting
from controller.telemetry.metrics import Metrics


@pytest.fixture
def otel(monkeypatch):
    """Sets OTEL_* variables, on top of an endpoint of our own at which nothing listens."""
    for name in [name for name in os.environ if name.startswith("OTEL_")]:
        monkeypatch.delenv(name)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{reserved.getsockname()[1]}")
        monkeypatch.setenv("OTEL_METRICS_EXPORTER", "prometheus")
        yield lambda name, value: monkeypatch.setenv(f"OTEL_{name}", value)


@pytest.mark.parametrize("text", [":8080", "127.0.0.1:0", "[::1]:80", "localhost:65535"])
def test_an_address_reads_back_as_it_was_written(text):
    assert str(Address.parse(text)) == text


@pytest.mark.parametrize("text", ["", "8080", "host", ":65536", "::1:80", "a..b:80", "http://a:80", ":8\n"])
def test_anything_else_is_no_address(text):
    with pytest.raises(ValueError, match="write it like"):
        Address.parse(text)


@pytest.mark.parametrize(
    ("name", "value"),
    [("SDK_DISABLED", "TRUE"), ("TRACES_EXPORTER", "none"), ("EXPORTER_OTLP_ENDPOINT", "")],
)
def test_tracing_can_be_turned_off(otel, name, value):
    otel(name, value)
    with exporting(Metrics()) as tracer:
        assert tracer is None


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TRACES_EXPORTER", "zipkin"),
        ("EXPORTER_OTLP_PROTOCOL", "grpc"),
        ("EXPORTER_OTLP_TRACES_ENDPOINT", "no url"),
        ("BSP_MAX_QUEUE_SIZE", "-1"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(otel, name, value):
    otel(name, value)
    with pytest.raises(BadInput, match="OTEL_"), exporting(Metrics()):
        pass


def test_a_ratio_sampler_keeps_or_drops_a_trace_as_a_whole(otel):
    otel("TRACES_SAMPLER", "parentbased_traceidratio")
    otel("TRACES_SAMPLER_ARG", "0.5")
    otel("EXPORTER_OTLP_TIMEOUT", "0.01")

    def kept():
        with exporting(Metrics()) as tracer:
            for number in range(40):
                with tracer.span("step", {}, trace_name=str(number), inside=True) as span:
                    yield span.is_recording()

    by_one_process = list(kept())
    assert 10 < sum(by_one_process) < 30
    assert list(kept()) == by_one_process
